"""A sentence encoder as a value: a name and a digest, which a fit can store and pickle."""

from __future__ import annotations

import os
import sys
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from harness.arms.encoders import files
from harness.arms.encoders.kept import KEEPING, keep_vectors, read_vectors
from harness.arms.encoders.runtimes import OnnxRuntime, TorchRuntime
from harness.arms.store import Array, Stored
from harness.core.files import digest
from harness.core.progress import with_progress
from harness.errors import NoEncoder

MOST_WINDOWS = 16
# Texts are encoded and kept this many at a time, which bounds memory and what a stop loses.
_STEP = 500
_LOADING, _ENCODING = Lock(), Lock()


@dataclass(frozen=True)
class Encoder(Stored):
    # A model on the hub, or a folder's absolute path.
    name: str
    digest: str

    @classmethod
    def named(cls, name: str = "") -> Encoder | None:
        """What a user asked for. The default is not downloaded until its vectors are wanted."""
        name = full_name(name or os.environ.get("HARNESS_ENCODER") or files.DEFAULT)
        if name == "none":
            return None
        return cls(name, digest(files.SHA256) if name == files.DEFAULT else _loaded(name).digest)

    def runtime(self) -> OnnxRuntime | TorchRuntime:
        runtime = _loaded(self.name)
        if runtime.digest != self.digest:
            raise NoEncoder.because(self.name, "its files have changed since the floor was fitted")
        return runtime

    def vectors(self, texts: Sequence[str]) -> Array:
        """A float32 row of length 1 for each text, the same alone or in any batch."""
        if not texts:
            return self.vectors([""])[:0]
        distinct = list(dict.fromkeys(texts))
        found: dict[str, bytes] = {}
        if KEEPING.get():
            # Fits on two threads want the same texts, and the second finds them kept.
            with _ENCODING:
                found = read_vectors(self._method, distinct)
                for made in self._encode([text for text in distinct if text not in found]):
                    keep_vectors(self._method, made)
                    found |= made
        else:
            for made in self._encode(distinct):
                found |= made
        return np.stack([np.frombuffer(found[text], np.float32) for text in texts])

    @property
    def _method(self) -> str:
        """Raise the number when a change here or in a runtime moves the vectors."""
        return f"{self.digest}-1"

    def _encode(self, texts: list[str]) -> Iterator[dict[str, bytes]]:
        left = with_progress(
            sorted(texts, key=len), live=sys.stderr.isatty(), total=len(texts), doing="Encoding"
        )
        while step := list(islice(left, _STEP)):
            runtime = self.runtime()
            by_text = {text: windows(text, runtime.window) for text in step}
            every = list(dict.fromkeys(window for some in by_text.values() for window in some))
            vector_of = dict(zip(every, runtime.encode(every), strict=True))
            made = {}
            for text, some in by_text.items():
                total = np.sum([_unit(vector_of[one]) * (len(one) + 1) for one in some], axis=0)
                made[text] = _unit(total).astype(np.float32).tobytes()
            yield made


def encoders_in(fit: object) -> set[Encoder]:
    """The encoders that a stored value needs in order to answer."""
    if isinstance(fit, Encoder):
        return {fit}
    if isinstance(fit, Stored):
        return encoders_in(list(vars(fit).values()))
    if isinstance(fit, list | tuple):
        return {encoder for part in fit for encoder in encoders_in(part)}
    return set()


def with_encoder_at(fit: Any, name: str) -> Any:
    """A stored value that looks for its encoder under another name."""
    if isinstance(fit, Encoder):
        return replace(fit, name=name)
    if not encoders_in(fit):
        return fit
    if isinstance(fit, list | tuple):
        return [with_encoder_at(part, name) for part in fit]
    return replace(
        fit, **{f.name: with_encoder_at(getattr(fit, f.name), name) for f in fields(fit)}
    )


def full_name(name: str) -> str:
    """An encoder's name as it can be given from any folder."""
    if name.lower() == "none":
        return "none"
    path = Path(name).expanduser()
    if name and (path.exists() or name.startswith((".", "~"))):
        return str(path.resolve())
    # The same model, under the names that it is best known by.
    is_default = name.removeprefix("sentence-transformers/") == "all-MiniLM-L6-v2"
    return files.DEFAULT if is_default else name


def windows(text: str, width: int) -> list[str]:
    """A text in pieces that an encoder reads whole. Of a long one, some from start to end."""
    text = " ".join(text.encode(errors="replace").decode().split())
    if len(text) <= width:
        return [text]
    if len(text) <= width * MOST_WINDOWS:
        return textwrap.wrap(text, width, break_on_hyphens=False)
    starts = np.linspace(0, len(text) - width, MOST_WINDOWS, dtype=int)
    return [text[start : start + width] for start in starts]


def _unit(vector: Array) -> Array:
    # BLAS would add in an order that depends on the vector's place in memory.
    unit: Array = vector / (np.sqrt(np.square(vector).sum()) or 1)
    return unit


def _loaded(name: str) -> OnnxRuntime | TorchRuntime:
    with _LOADING:
        try:
            return _runtime(name)
        except NoEncoder:
            raise
        except Exception as error:  # These libraries have no one class for a damaged file.
            raise NoEncoder.because(name, f"it cannot be loaded ({error})") from error


@cache
def _runtime(name: str) -> OnnxRuntime | TorchRuntime:
    if name == files.DEFAULT:
        return OnnxRuntime(files.default_folder(), digest(files.SHA256))
    folder = Path(name)
    if folder.is_absolute() and not (folder / "modules.json").exists():
        return OnnxRuntime(folder, digest(files.digests_in(folder)))
    if not find_spec("sentence_transformers"):
        cause = "a sentence-transformers model needs `pip install 'pytest-floors[encoders]'`"
        raise NoEncoder.because(name, cause)
    return TorchRuntime(name)
