"""A pack's text, cut where the key and the arms quote it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from harness.board.replays import ReplayedArm
from harness.core.guardrails import strings_in
from harness.core.kit import Kit
from harness.core.pack import Answer, KeyedPack
from harness.core.quotes import locate
from harness.run.cases import Case
from harness.run.evaluation import Evaluation
from harness.values.plain import jsonable

KEY = "the key"
PROBE = "planted by the probe"
# In a kit with no `evidence`, a shorter value is more likely a label than a quote.
_SHORTEST = 12
_ID = re.compile(r"\b[A-Za-z][\w-]*\d\b")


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


def _cited(kit: Kit, pack: KeyedPack, answer: Answer) -> list[str]:
    """The lines that an answer names by the id that each starts with."""
    named = {word for text in _strings(kit, answer) for word in _ID.findall(text)}
    lines = [(words[0], line) for line in pack.text.split("\n") if (words := line.split())]
    starts = Counter(first for first, _ in lines)
    return [line for first, line in lines if first in named and starts[first] == 1]


def _evidence(kit: Kit, pack: KeyedPack, answer: Answer | None) -> list[str] | None:
    """An answer's quotes. None if the kit's `evidence` cannot take it, as with some keys."""
    if not answer:
        return []
    if kit.evidence is None:
        return [s for s in _strings(kit, answer) if len(s) >= _SHORTEST and locate(pack.text, s)]
    try:
        return list(map(str, kit.evidence(pack.blind, answer)))
    except Exception:
        return None


def _emptied(answer: Answer) -> Answer:
    return {name: None if value is None else type(value)() for name, value in answer.items()}


def _of_key(kit: Kit, pack: KeyedPack, all_added: Collection[str]) -> list[str]:
    key = pack.key or {}
    found = _evidence(kit, pack, key)
    if found is None:
        found = _cited(kit, pack, key)
    if not found and key and kit.station:
        # A key may hold only readings, and leave the quotes to the engine.
        with suppress(Exception):
            found = _evidence(kit, pack, jsonable(kit.station(pack.blind, key))) or []
    added_by_code = {*(_evidence(kit, pack, _emptied(key)) or ())} & {*all_added}
    return [quote for quote in found if quote not in added_by_code]


def quotes_by(
    evaluation: Evaluation, kit: Kit, pack: KeyedPack, replays: Sequence[ReplayedArm]
) -> dict[str, list[str]]:
    """What the key and each arm quote, less the lines that the kit's code adds to any answer."""

    def rechecked(raw: Answer) -> Answer:
        return evaluation.check(Case(kit, pack, kit.bar_floor), lambda _: raw).fitting

    found: dict[str, list[str]] = {}
    all_added = set[str]()
    for arm in replays:
        if not (arm.row and (answer := arm.row.answer)):
            continue
        raw, label = arm.row.raw or answer, arm.column.label
        own = {name: raw[name] for name in kit.answer.model_fields if name in raw}
        # What is left both when the arm's own fields are empty, and when they are absent.
        emptied = rechecked(_emptied(own)) or {**answer, **_emptied(own)}
        without_own = _evidence(
            kit, pack, {n: value for n, value in answer.items() if n not in own}
        )
        added_by_code = [
            q for q in _evidence(kit, pack, emptied) or () if not without_own or q in without_own
        ]
        all_added.update(added_by_code)
        found[label] = [q for q in _evidence(kit, pack, answer) or () if q not in added_by_code]
        before = _evidence(kit, pack, arm.row.raw) or ()
        found[f"{label} (raw)"] = [q for q in before if q not in (*found[label], *added_by_code)]
        found[label] = found[label] or _cited(kit, pack, own)
    return {KEY: _of_key(kit, pack, all_added)} | found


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
    marked = {place for first, last, _ in spans for place in range(first, last)}
    start = 0
    for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
        end = start + len(line)
        runs = groupby(range(start, end), lambda place: place in marked)
        pieces = tuple(("".join(text[place] for place in run), lit) for lit, run in runs)
        by = dict.fromkeys(who for first, last, who in spans if first < end and last > start)
        yield TextLine(number, pieces, tuple(by))
        start = end + 1
