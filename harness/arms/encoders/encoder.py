"""A sentence encoder as a value: a name and a digest, which a fit can store and pickle."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from harness.arms.store import Array, Stored

DEFAULT = "Xenova/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Encoder(Stored):
    name: str
    digest: str

    @classmethod
    def named(cls, name: str) -> Encoder | None:
        return None if name == "none" else cls(DEFAULT, "")

    def vectors(self, texts: Sequence[str]) -> Array:
        """A float32 row of length 1 for each text, the same alone or in any batch."""
        tokenizer, session = _model()
        found = np.zeros((len(texts), 384), np.float32)
        for at, text in enumerate(texts):
            ids = np.array([tokenizer.encode(text).ids])
            feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            mean = session.run(None, feed)[0][0].mean(0)
            found[at] = mean / np.linalg.norm(mean)
        return found


@cache
def _model():  # type: ignore[no-untyped-def]
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(DEFAULT, "tokenizer.json"))
    tokenizer.padding = None
    session = onnxruntime.InferenceSession(hf_hub_download(DEFAULT, "onnx/model.onnx"))
    return tokenizer.compile(), session
