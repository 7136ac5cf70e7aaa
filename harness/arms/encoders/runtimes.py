"""The two ways to run an encoder. Neither pads a text, since padding moves its last digits."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import chain
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

import numpy as np

from harness.arms.encoders.files import TOKENIZER, WEIGHTS, refuse_telemetry
from harness.arms.store import Array
from harness.core.files import copy_file

# In characters: about the 128 tokens that small encoders are trained on.
WINDOW = 500
MOST_TOKENS = 512


class OnnxRuntime:
    """The mean of a transformer's token vectors."""

    window = WINDOW

    def __init__(self, folder: Path, digest: str) -> None:
        refuse_telemetry()
        import onnxruntime
        from tokenizers import Tokenizer

        self.digest, self._folder = digest, folder
        settings = json.loads((folder / TOKENIZER).read_bytes())
        settings["padding"] = None
        settings["truncation"] = {
            "direction": "Right",
            "max_length": MOST_TOKENS,
            "strategy": "LongestFirst",
            "stride": 0,
        }
        tokenizer: Any = Tokenizer.from_str(json.dumps(settings))
        # Version 1 has this step, and the `encoders` extra needs an earlier one.
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        options = onnxruntime.SessionOptions()
        # A batch stays on one core, so the number of cores changes no vector.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(folder / WEIGHTS), options, providers=["CPUExecutionProvider"]
        )

    def copy_to(self, folder: Path) -> None:
        for name in (TOKENIZER, WEIGHTS):
            copy_file(self._folder / name, folder / name)

    def tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text).ids)

    def encode(self, texts: Sequence[str]) -> Array:
        tokens = [self.tokens(text) for text in texts]
        batches = list(_batches_of_one_length(tokens))
        inputs = [np.array([tokens[at] for at in batch], np.int64) for batch in batches]
        if len(inputs) == 1:
            return self._run(inputs[0])
        with ThreadPool() as pool:
            vectors = np.concatenate(pool.map(self._run, inputs, 1))
        return vectors[np.argsort(list(chain(*batches)))]

    def _run(self, ids: Array) -> Array:
        given = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        feed = {wanted.name: given[wanted.name] for wanted in self._session.get_inputs()}
        means: Array = self._session.run(None, feed)[0].mean(axis=1)
        return means


def _batches_of_one_length(tokens: Sequence[list[int]]) -> Iterator[list[int]]:
    by_length = defaultdict(list)
    for at, ids in enumerate(tokens):
        by_length[len(ids)].append(at)
    for length, places in by_length.items():
        size = MOST_TOKENS // length
        for start in range(0, len(places), size):
            yield places[start : start + size]


class TorchRuntime:
    """Any sentence-transformers model. None of the model's own code is run."""

    def __init__(self, name: str) -> None:
        refuse_telemetry()
        from sentence_transformers import SentenceTransformer

        options = {"device": "cpu", "trust_remote_code": False}
        try:
            self._model = SentenceTransformer(name, local_files_only=True, **options)
        except OSError:
            self._model = SentenceTransformer(name, **options)
        self.window = int(min(WINDOW, 3 * (self._model.max_seq_length or WINDOW)))
        weights = sha256()
        for tensor in self._model.state_dict().values():
            weights.update(tensor.float().contiguous().numpy())
        self.digest = weights.hexdigest()[:16]

    def copy_to(self, folder: Path) -> None:
        self._model.save(str(folder), create_model_card=False)

    def encode(self, texts: Sequence[str]) -> Array:
        # In torch, even a batch with no padding moves a vector's last digits.
        return np.asarray(self._model.encode(list(texts), batch_size=1, show_progress_bar=False))
