"""Words in any script."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

# Scripts that put no spaces between words are read a character at a time.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# `\w` lacks the vowel signs of Indian scripts, Hebrew and Arabic.
_LETTERS = (
    rf"(?:[^\W\d_{_UNSPACED}]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0dff])+"
)
TOKEN = re.compile(rf"\d+|{_LETTERS}|\S")
_WORD = re.compile(rf"\d+(?:[.,]\d+)*|{_LETTERS}|\S")
_HASHER = blake2b(digest_size=8)


def clipped(text: str, most: int) -> str:
    """The start and the end of a long page, which is where it says what it is."""
    return text if len(text) <= most else f"{text[: most * 3 // 4]}\n{text[-most // 4 :]}"


def hashes_of(texts: Iterable[str]) -> list[bytes]:
    """What a fit keeps in place of words or cells."""
    found = []
    for text in texts:
        hasher = _HASHER.copy()  # Twice as quick as making one.
        hasher.update(text.encode("utf-8", "surrogatepass"))
        found.append(hasher.digest())
    return found


@lru_cache(maxsize=65536)
def hashed(text: str) -> str:
    return hashes_of([text])[0].hex()


@lru_cache(maxsize=4096)
def words(text: str) -> tuple[str, ...]:
    """Words, numbers and marks, in lower case."""
    return tuple(_WORD.findall(unicodedata.normalize("NFKC", clipped(text, 8000)).casefold()))


@lru_cache(maxsize=16384)
def pieces(word: str, size: int) -> tuple[str, ...]:
    padded = f" {word[:30]} "
    return tuple(padded[at : at + size] for at in range(len(padded) - size + 1))
