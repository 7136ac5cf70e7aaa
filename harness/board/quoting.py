"""A pack's text, cut where the key and the arms quote it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from harness.board.replaying import ReplayedArm
from harness.core.contract import jsonable
from harness.core.guardrails import strings_in
from harness.core.kit import Kit
from harness.core.pack import Answer, KeyedPack
from harness.core.quotes import locate

KEY = "the key"
PROBE = "planted by the probe"
# In a kit with no `evidence`, a shorter value is more likely a label than a quote.
_SHORTEST = 12


@dataclass(frozen=True)
class TextLine:
    number: int
    # Each stretch of the line, and whether it is quoted.
    pieces: tuple[tuple[str, bool], ...]
    by: tuple[str, ...]


@dataclass(frozen=True)
class Quoted:
    # Neighbouring lines that the same arms quote, with those arms.
    blocks: list[tuple[tuple[str, ...], list[TextLine]]]
    # By arm: evidence that the text does not hold.
    unfound: dict[str, list[str]]


def _strings(kit: Kit, answer: Answer) -> Iterator[str]:
    return strings_in([answer[name] for name in kit.answer.model_fields if name in answer])


def _evidence(kit: Kit, pack: KeyedPack, answer: Answer | None) -> list[str]:
    if not answer:
        return []
    if kit.evidence is None:
        return [s for s in _strings(kit, answer) if len(s) >= _SHORTEST and locate(pack.text, s)]
    try:
        return list(map(str, kit.evidence(pack.blind, answer)))
    except Exception:
        # A key need not have an answer's shape: it may cite a line by its id alone.
        named = set(_strings(kit, answer))
        lines = [(words[0], line) for line in pack.text.split("\n") if (words := line.split())]
        starts = Counter(first for first, _ in lines)
        return [line for first, line in lines if first in named and starts[first] == 1]


def _of_key(kit: Kit, pack: KeyedPack) -> list[str]:
    found = _evidence(kit, pack, pack.key)
    if not found and pack.key and kit.station:
        # A key may hold only readings, and leave the quotes to the engine.
        with suppress(Exception):
            found = _evidence(kit, pack, jsonable(kit.station(pack.blind, pack.key)))
    return found


def quotes_by(kit: Kit, pack: KeyedPack, played: Sequence[ReplayedArm]) -> dict[str, list[str]]:
    found = {KEY: _of_key(kit, pack)}
    for arm in played:
        if arm.row:
            label = arm.column.label
            found[label] = _evidence(kit, pack, arm.row.answer)
            raw = _evidence(kit, pack, arm.row.raw)
            found[f"{label} (raw)"] = [quote for quote in raw if quote not in found[label]]
    return found


def quoted(text: str, quotes: Mapping[str, Sequence[str]]) -> Quoted:
    spans: list[tuple[int, int, str]] = []
    unfound: dict[str, list[str]] = {}
    for who, said in quotes.items():
        for quote in dict.fromkeys(filter(str.strip, said)):
            if place := locate(text, quote):
                spans.append((*place, who))
            else:
                unfound.setdefault(who, []).append(quote)
    blocks = groupby(_lines(text, spans), lambda line: line.by)
    return Quoted([(by, list(lines)) for by, lines in blocks], unfound)


def _lines(text: str, spans: list[tuple[int, int, str]]) -> Iterator[TextLine]:
    start = 0
    for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
        end = start + len(line)
        here = [(a - start, b - start, who) for a, b, who in spans if a < end and b > start]
        pieces, done = [], 0
        for first, last, _ in sorted(here):
            first = max(first, done)
            if last > first:
                pieces += [(line[done:first], False), (line[first:last], True)]
                done = last
        pieces.append((line[done:], False))
        by = tuple(dict.fromkeys(who for _, _, who in here))
        yield TextLine(number, tuple(piece for piece in pieces if piece[0]), by)
        start = end + 1
