"""A linear model of which span of a page is which slot's value.

A span's score is the sum of one for its first token, one for its last, one for each token in it,
and one for its length. Tables of spans go by first token, length less one, and slot.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from harness.arms.learned.finders import Span
from harness.arms.learned.tokens import OWN_CLUES
from harness.arms.store import Array, Stored

MOST_WEIGHTS = 12_000_000
WINDOW = 120
_NEVER = -1e4
_DROPOUT, _RATE = 0.5, 0.1


class Lesson(NamedTuple):
    clues: Array
    # The slots that it may have, and for those that take only dates or numbers, where they stand.
    slots: list[int]
    allowed: dict[int, list[Span]]
    # Each value's place in `slots`, and every span that spells it.
    values: Sequence[tuple[int, list[Span]]] = ()
    weight: float = 1.0


@dataclass(frozen=True)
class Tagger(Stored):
    known: Array
    # By clue, slot, and first, last or inner token. The last slot's weights are shared by all.
    weights: Array
    lengths: Array
    # Whether slots compete for tokens (a semi-Markov CRF), or each picks one span or none.
    competing: bool

    @cached_property
    def _table(self) -> Array:
        return self.weights.astype(np.float32).reshape(-1, 3)

    def chances(self, page: Lesson) -> Array:
        cells = _cells(_numbered(self.known, page.clues), page.slots, self.weights.shape[1])
        scores = self._table.take(cells.transpose(1, 0, 2), axis=0).sum(0)
        return _chances(scores, self.lengths[:, page.slots], page.allowed, self.competing)


def _numbered(known: Array, clues: Array) -> Array:
    """Unknown clues get the number after the last, whose weights stay 0."""
    at = np.searchsorted(known, clues).clip(max=len(known) - 1)
    return np.where(known[at] == clues, at, len(known)).astype(np.int32)


def _cells(clues: Array, slots: list[int], width: int) -> Array:
    return np.asarray(clues[..., None] * width + np.array([*slots, width - 1], np.int32))


def _chances(
    tokens: Array, lengths: Array, allowed: dict[int, list[Span]], competing: bool
) -> Array:
    count, longest = len(tokens), len(lengths)
    first, last, inner = (tokens[:, :-1] + tokens[:, -1:]).transpose(2, 0, 1)
    sums, ends = inner.cumsum(0), np.arange(count)[:, None] + np.arange(longest)
    closing = np.concatenate((last + sums, np.full_like(lengths, _NEVER)))
    scores = (first + inner - sums)[:, None] + closing[ends] + lengths
    for slot, spans in allowed.items():
        at = tuple(
            np.array([(a, b - a) for a, b in spans if b - a < longest], int).reshape(-1, 2).T
        )
        kept, scores[..., slot] = scores[..., slot][at], _NEVER
        scores[..., slot][at] = kept
    if not competing:
        top = scores.reshape(-1, scores.shape[2]).max(0).clip(0)
        raised = np.exp((scores - top).clip(-60))
        return np.asarray(raised / (raised.sum((0, 1)) + np.exp(-top)))
    # Forward and backward over the ways to cut the page up. A token in no span scores 0.
    raised = np.exp(scores.clip(-60, 60), dtype=float)
    steps = raised.sum(2)
    steps[:, 0] += 1
    steps = np.log(steps)
    before, after = np.full((2, count + longest + 1), -np.inf)
    before[0] = after[count] = 0
    for at_ in range(count):
        ahead = before[at_ + 1 : at_ + 1 + longest]
        np.logaddexp(ahead, before[at_] + steps[at_], out=ahead)
        back = count - 1 - at_
        after[back] = np.logaddexp.reduce(steps[back] + after[back + 1 : back + 1 + longest])
    around = np.exp(before[:count, None] + after[ends + 1] - before[count])
    return np.asarray(raised * around[..., None])


def train(pages: Sequence[Lesson], slots: int, competing: bool) -> Tagger:
    """AdaGrad, a page at a time. Dropping half the clues makes it learn from context too."""
    random = np.random.default_rng(0)
    known = _vocabulary(pages, MOST_WEIGHTS // (3 * slots + 3))
    pages = [page._replace(clues=_numbered(known, page.clues)) for page in pages]
    sizes = sorted(b - a + 1 for page in pages for _, spans in page.values for a, b in spans) or [1]
    lengths = np.full((sizes[len(sizes) * 995 // 1000] + 2, slots), -3.0, np.float32)
    # Each cell's three weights and their sums of squared slopes, as one item that is quick to move.
    table = np.zeros(((len(known) + 1) * (slots + 1), 6), np.float32)
    items = table.view("V24").ravel()
    rounds = min(30, max(7, 3000 // len(pages)))
    for page in (pages[n] for _ in range(rounds) for n in random.permutation(len(pages))):
        page = _window(page, random)
        kept = (random.random(page.clues.shape) > _DROPOUT) & (page.clues < len(known))
        clues, places = np.unique(page.clues[kept], return_inverse=True)
        has = np.zeros((len(kept), len(clues)), np.float32)
        has[kept.nonzero()[0], places] = 1 / (1 - _DROPOUT)
        cells = _cells(clues, page.slots, slots + 1).ravel()
        state = table.take(cells, axis=0)
        weights, squares = state[:, :3].copy(), state[:, 3:].copy()
        tokens = has @ weights.reshape(len(clues), 3 * len(page.slots) + 3)
        tokens = tokens.reshape(len(has), -1, 3)
        errors = _chances(tokens, lengths[:, page.slots], page.allowed, competing)
        for slot, spans in page.values:
            if spans := [(a, b - a) for a, b in spans if b - a < len(lengths)]:
                shares = [max(errors[a, b, slot], 1e-20) for a, b in spans]
                for (a, b), share in zip(spans, shares, strict=True):
                    errors[a, b, slot] -= share / sum(shares)
        errors *= page.weight
        slope = (has.T @ _by_token(errors).reshape(len(has), -1)).reshape(-1, 3)
        squares += slope**2
        weights -= _RATE * slope / np.sqrt(squares + 0.1)
        items.put(cells, np.hstack((weights, squares)).view("V24"))
        lengths[:, page.slots] -= 0.02 * errors.sum(0)
    learned = table[:, :3].astype(np.float16).reshape(-1, slots + 1, 3)
    return Tagger(known, learned, lengths, competing)


def _by_token(spans: Array) -> Array:
    """A table of spans, summed for each token as first, last and inner, and then over the slots."""
    count, longest, slots = spans.shape
    found = np.zeros((count + longest, slots + 1, 3), np.float32)
    first, last, inner = found[:, :-1].transpose(2, 0, 1)
    first[:count] = spans.sum(1)
    by_end = np.zeros((count + longest, longest, slots), np.float32)
    by_end[np.arange(count)[:, None] + np.arange(longest), np.arange(longest)] = spans
    last[:] = by_end.sum(1)
    inner[:] = (first - last).cumsum(0) + last
    found[:, -1] = found.sum(1)
    return found[:count]


def _vocabulary(pages: Sequence[Lesson], most: int) -> Array:
    some = pages[:: 1 + sum(page.clues.size for page in pages) // 10_000_000]
    clues, counts = np.unique(np.concatenate([page.clues for page in some]), return_counts=True)
    counts += clues % 64 < OWN_CLUES
    ranked = np.argsort(-counts, kind="stable")[: min(most, (counts > 1).sum())]
    return np.sort(clues[ranked])


def _window(page: Lesson, random: np.random.Generator) -> Lesson:
    """Of a long page: its values, its dates and numbers, and random stretches of the rest."""
    if (count := len(page.clues)) <= WINDOW:
        return page
    kept = np.repeat(random.random(count // 10 + 1) < WINDOW / 2 / count, 10)[:count]
    for a, b in (span for _, spans in page.values for span in spans[:5]):
        kept[max(0, a - 6) : b + 7] = True
    for spans in page.allowed.values():
        for a, b in (spans[at] for at in random.permutation(len(spans))[:12]):
            kept[a : b + 1] = True
    kept[0] = True
    moved = (kept.cumsum() - 1).tolist()

    def inside(spans: list[Span]) -> list[Span]:
        return [(moved[a], moved[b]) for a, b in spans if kept[a] and moved[b] - moved[a] == b - a]

    allowed = {slot: inside(spans) for slot, spans in page.allowed.items()}
    values = [(slot, inside(spans)) for slot, spans in page.values]
    return page._replace(clues=page.clues[kept], allowed=allowed, values=values)
