"""What is known of each token of a page, as hashes: its spelling, its neighbours and its place."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache, reduce
from zlib import crc32

import numpy as np

from harness.arms.learned.finders import Finder, Page
from harness.arms.store import Array

# The first few clues are about the word itself, and are worth keeping though seen only once.
OWN_CLUES = 2


def _hashed(text: str) -> int:
    return crc32(text.encode(errors="replace"))


@lru_cache(maxsize=65536)
def _spelling(token: str) -> tuple[int, ...]:
    word = token.casefold()
    shape = "".join(
        "0" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in token
    )
    parts = word, word[:5], word[:3], word[-3:], re.sub(r"(.)\1+", r"\1", shape)
    return *map(_hashed, parts), min(len(token), 12), token[0].isalpha(), token in ",|(;"


def clues(page: Page, group: str, finders: Sequence[Finder]) -> Array:
    """One row a token. `group` is the page's category, which changes what a word means."""
    count = len(page.words)
    spelled = [_spelling(page.text[start:end]) for start, end in page.bounds]
    word, stem, prefix, suffix, shape, size, is_word, is_mark = np.array(spelled, np.int64).T
    at, (starts, ends), line = np.arange(count), np.array(page.bounds).T, np.array(page.lines)

    def near(values: Array, step: int) -> Array:
        edge = np.full(abs(step), -1)
        if step > 0:
            return np.concatenate((values, edge))[step:]
        return np.concatenate((edge, values))[:step]

    spaced, opens = starts != near(ends, -1), line != near(line, -1)
    shape = shape * 3 + spaced + opens
    is_mark = is_mark | (spaced & (word == _hashed("-")))
    last, next = near(word, -1), near(word, 1)
    last_shape, next_shape = near(shape, -1), near(shape, 1)
    kind = np.full(count, _hashed(group))
    found: list[tuple[Array, ...]] = [
        *((word,), (stem,), (prefix,), (suffix,), (kind,), (kind, word), (shape,), (shape, size)),
        *((last,), (next,), (near(word, -2),), (near(word, 2),), (last, word), (word, next)),
        *((last_shape, shape), (shape, next_shape), (last_shape, shape, next_shape)),
        *((last, shape), (shape, next), (np.minimum(at, 8),), (np.minimum(count - at, 6),)),
        *((kind, np.minimum(np.cumsum(is_mark) - is_mark, 4)), (kind, 5 * at // count)),
    ]
    # On a form, the words that lead up to a value name it, across any marks and figures.
    cue = near(np.maximum.accumulate(np.where(is_word, at, -1)), -1)
    named = np.append(word, -1)
    heads = np.append(word[opens], -1)
    found += [(named[cue],), (named[cue], named[np.append(cue, -1)[cue]])]
    found += [(heads[line], opens), (heads[line - 1], opens), (heads[line + 1], near(opens, 1))]
    found += [(np.minimum(line, 12), opens), (_standing(page, finders),)]
    columns = [reduce(lambda mixed, part: mixed * 1_000_003 + part, parts) for parts in found]
    table: Array = np.array(columns).T * 64 + np.arange(len(found))
    return table


def _standing(page: Page, finders: Sequence[Finder]) -> Array:
    """How each date or amount ranks among those of its kind on the page, and how often it comes."""
    standing = np.zeros(len(page.words), np.int64)
    for finder in finders:
        found = {span: v for span, v in finder.readings(page).items() if span[1] > span[0]}
        counts = Counter(found.values())
        ranks = {value: rank for rank, value in enumerate(sorted(counts, reverse=True))}
        for (first, _), value in found.items():
            mark = 1 + min(ranks[value], 3) + 4 * min(counts[value], 3)
            standing[first] = mark + 20 * (finder.kind == "date")
    return standing
