"""What the input columns hold, and which of them describe two things side by side."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations
from statistics import fmean
from typing import Any

from harness.arms.learned.text import words
from harness.arms.store import Stored
from harness.core.accepted import UNSCORED
from harness.core.pack import Pack
from harness.errors import InputError
from harness.values.blanks import is_blank
from harness.values.numbers import decimal_marks, parse_number
from harness.values.options import ParseOptions

InputRow = dict[str, str]
TEXT = "text"
_SHORT_WITH_A_DIGIT = re.compile(r"(?=.*\d).{1,60}")
_SIDES = "left right, l r, a b, 1 2, ltable rtable, first second, source target, src tgt, x y"
SIDES = {frozenset(pair.split()) for pair in _SIDES.split(",")}


@dataclass(frozen=True)
class Columns(Stored):
    """How a pack's cells are read, as the training rows showed."""

    # "text", "category" or "number", by column. Without `tabular`, a pack is just its text.
    kinds: dict[str, str]
    tabular: bool
    # The decimal mark of each column of numbers.
    marks: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, packs: Sequence[Pack[Any]], parsed: bool) -> Columns:
        if parsed or not packs or not all(isinstance(pack.doc, Mapping) for pack in packs):
            return cls({TEXT: "text"}, False)
        names = dict.fromkeys(name for pack in packs for name in pack.doc if name != "id")
        kinds, marks = {}, {}
        for name in names:
            cells = [_cell(pack.doc.get(name)) for pack in packs]
            filled = [cell for cell in cells if not is_blank(cell) and cell != UNSCORED]
            if mark := _decimal_mark(filled):
                kinds[name], marks[name] = "number", mark
            else:
                kinds[name] = _kind(filled, is_prose=name == TEXT or len(names) == 1)
        return cls(kinds, True, marks)

    def number(self, row: InputRow, name: str) -> float | None:
        """A cell of a column of numbers, read as a key's would be."""
        return _number(row[name], self.marks[name])

    def named(self, *kinds: str) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds]

    def row(self, pack: Pack[Any]) -> InputRow:
        if self.tabular and isinstance(pack.doc, Mapping) and not pack.needs_ocr:
            return {name: _cell(pack.doc.get(name)) for name in self.kinds}
        main = next(iter(self.named("text") or self.kinds), "")
        return {**dict.fromkeys(self.kinds, ""), main: pack.text}

    def pairs(self, rows: Sequence[InputRow]) -> list[list[str]]:
        """Left and right columns. Names decide where they can, and else what the cells share."""
        rows = rows[:200]
        worded = self.named("text", "category")[:30]
        said = {n: [{w for w in words(row[n]) if w.isalnum()} for row in rows] for n in worded}
        shared = {(a, b): _overlap(said[a], said[b]) for a, b in combinations(worded, 2)}
        alike = sorted((pair for pair in shared if shared[pair] > 0.12), key=lambda p: -shared[p])
        # Two alike columns, such as abt_name and buy_name, show how the others are named.
        sides = SIDES | {frozenset(found) for pair in alike[:1] if (found := _sides(*pair))}
        named = []
        for a, b in combinations(list(self.kinds)[:100], 2):
            if (found := _sides(a, b)) and frozenset(found) in sides and not self._in_series(a, b):
                named.append((a, b) if found[0] < found[1] else (b, a))
        pairs: list[list[str]] = []
        for pair in (*named, *(p for p in alike if "text" in map(self.kinds.get, p))):
            if not any(name in other for other in pairs for name in pair):
                pairs.append(list(pair))
        return pairs if any(self.kinds[name] != "number" for p in pairs for name in p) else []

    def _in_series(self, a: str, b: str) -> bool:
        """As line_1 and line_2 are, beside a line_3."""
        return any(_sides(a, c) == ("1", "3") or _sides(b, c) == ("b", "c") for c in self.kinds)


def _cell(value: Any) -> str:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value).strip()


@lru_cache(maxsize=16384)
def _number(cell: str, mark: str) -> float | None:
    try:
        # To a feature, it is all one whether 5% is 5 or 0.05.
        value = float(parse_number(cell.removesuffix("%"), ParseOptions(decimal_mark=mark)))
    except InputError:
        return None
    return value if abs(value) < 1e30 else None


def _decimal_mark(cells: Sequence[str]) -> str:
    """The mark by which nearly all of these cells are numbers, if they are."""
    enough = max(1, 0.95 * len(cells))
    likely = [cell for cell in cells if _SHORT_WITH_A_DIGIT.fullmatch(cell)]
    if len(likely) < enough:
        return ""
    mark = "," if decimal_marks(likely) == {","} else "."
    return mark if sum(_number(cell, mark) is not None for cell in likely) >= enough else ""


def _kind(filled: Sequence[str], *, is_prose: bool) -> str:
    if not filled:
        return "category"
    distinct = set(filled)
    short = not is_prose and fmean(len(cell) for cell in distinct) <= 24
    return "category" if short and len(distinct) <= min(100, len(filled) / 4) else "text"


def are_sides(a: str, b: str) -> bool:
    """Whether the names alone say that two columns are a pair."""
    return frozenset(_sides(a, b) or ()) in SIDES


def _sides(a: str, b: str) -> tuple[str, str] | None:
    """The one word in which two names differ."""
    one, other = _name_words(a), _name_words(b)
    differing = [pair for pair in zip(one, other, strict=False) if pair[0] != pair[1]]
    return differing[0] if len(one) == len(other) and len(differing) == 1 else None


@lru_cache(maxsize=1024)
def _name_words(name: str) -> tuple[str, ...]:
    return words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


def _overlap(left: Sequence[set[str]], right: Sequence[set[str]]) -> float:
    """The share of words that two cells have in common, in the more alike half of the rows."""
    sets = zip(left, right, strict=True)
    shares = sorted(len(one & other) / len(one | other) for one, other in sets if one and other)
    return fmean(shares[len(shares) // 2 :] or [0])
