"""The three graded fields. Each looks at the answer as it stands after the cut."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from harness import Attempt, Check, Field, Measure

from .engine import verdict
from .packet import Caveat, Packet
from .prompts import briefing
from .rules import ANSWERED, LIMIT
from .station import caveats_behind
from .tokens import cut, tokens


@dataclass(frozen=True, slots=True)
class Said:
    """The names in an answer, and those of its tokens that the arm was never handed."""

    names: frozenset[str]
    invented: tuple[str, ...]
    invented_amounts: tuple[str, ...]


def said(attempt: Attempt) -> Said:
    packet, text = attempt.pack.doc, attempt.answer.get("answer")
    caveats = caveats_behind(packet, attempt.answer)
    return _read(packet, caveats, text if isinstance(text, str) else "")


@lru_cache(maxsize=256)
def _read(packet: Packet, caveats: tuple[Caveat, ...], text: str) -> Said:
    anchors = tuple(caveat.anchor for caveat in caveats)
    text = cut(text, packet.as_of, anchors)
    found = sorted(tokens(text, packet.as_of, anchors), key=lambda token: token.start)
    known = _values(briefing(packet, caveats), packet.as_of, anchors) if found else ()
    new = {text[t.start : t.end]: t.value for t in found if t.value not in known}
    return Said(
        frozenset(token.value for token in found if isinstance(token.value, str)),
        tuple(new),
        tuple(spelling for spelling, value in new.items() if isinstance(value, int)),
    )


@lru_cache(maxsize=256)
def _values(text: str, as_of: date, anchors: tuple[str, ...]) -> frozenset[object]:
    return frozenset(token.value for token in tokens(text, as_of, anchors))


def _material(attempt: Attempt) -> list[str]:
    return [anchor.upper() for anchor in attempt.key.get("material") or ()]


def _invented(attempt: Attempt) -> list[str]:
    return list(said(attempt).invented)


def _missed(attempt: Attempt) -> list[str]:
    names = said(attempt).names
    return [anchor for anchor in _material(attempt) if anchor not in names]


def _needless(attempt: Attempt) -> list[str]:
    anchors = {caveat.anchor for caveat in caveats_behind(attempt.pack.doc, attempt.answer)}
    return sorted((anchors & said(attempt).names) - set(_material(attempt)))


def _field(name: str, faults: Callable[[Attempt], list[str]], *, secondary: bool = False) -> Field:
    def grade(attempt: Attempt) -> list[Check]:
        if verdict(attempt.pack.doc) != ANSWERED:
            return []  # Code refused, so no arm earns or loses anything.
        found = faults(attempt)
        return [Check(name, not found, found, [])]

    return Field(name, grade, needs="material", secondary=secondary)


def tally(attempt: Attempt) -> Iterator[str]:
    text = attempt.answer.get("answer")
    if attempt.answer.get("over_long") or (isinstance(text, str) and len(text) > LIMIT):
        yield "over-long answer"
    yield from ["invented token"] * len(_invented(attempt))
    yield from ["material caveat missed"] * len(_missed(attempt))


FIELDS = (
    _field("invented", _invented),
    _field("missed", _missed),
    _field("focused", _needless, secondary=True),
)
MEASURES = (
    # Without `focused`, a bare list of every id would be right on every pack.
    Measure("exact and focused", ("invented", "missed", "focused")),
    Measure("exact on crowded packs", ("invented", "missed"), where="crowded"),
    Measure("exact", ("invented", "missed")),
)
