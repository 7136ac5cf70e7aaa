"""An answer type, worked out from the label columns of a table."""

import json
import keyword
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Any

from pydantic import BaseModel

from harness.core.accepted import UNSCORED, alternatives
from harness.core.errors import InputError
from harness.core.labels import folded
from harness.core.words import plural
from harness.data.keys import ABOUT_THE_PACK
from harness.data.literals import parse_literal
from harness.data.moments import days_come_first
from harness.data.numbers import marks_of
from harness.data.table_files import TableRow
from harness.data.values import ENCODED, NOTHING, Writing, is_missing, respell

_MOST_CHOICES, _FEW_CHOICES = 500, 12
# The share of cells whose value is seen once: about how often a new row would bring a new one.
_NEW_VALUES = 0.1
_NEARLY_ALL, _JOINED = 0.9, 0.03
_CENTS = re.compile(r"[.,]\d{2}\b")
_YES_NO = {"yes", "no", "y", "n", "true", "false", "0", "1", "0.0", "1.0"}
_LOOKS_LIKE_A_DATE = re.compile(r"\d[-/.]\d{1,2}[-/.]\d|[^\W\d]{3}.*\d|\d.*[^\W\d]{3}")
_LOOKS_LIKE_A_CODE = re.compile(r"0\d|\d{12}|[^\W\d]\S*\d.*[^\W\d]|[^\W\d]+[-/#]?\d+$")
_PARTS = re.compile(r"\s*[;|\n]\s*|\s*,\s*")


@dataclass(frozen=True, kw_only=True)
class LabelColumn:
    """One label column, as a field of the answer."""

    column: str
    # As Python source, in which CHOICES stands for the labels.
    annotation: str
    words: str
    choices: tuple[str | int, ...] = ()

    @property
    def field(self) -> str:
        name = re.sub(r"\W+", "_", self.column).strip("_")
        taken = keyword.iskeyword(name) or hasattr(BaseModel, name) or name in _TAKEN
        return name if name.isidentifier() and not taken else f"answer_{name}".rstrip("_")


# These would hide a type that the class names, or mean something else in a key.
_TAKEN = {"id", "bool", "int", "str", "set", "list", "dict", "float", *ABOUT_THE_PACK}


def _is_blank(cell: Any) -> bool:
    return cell is None or cell == "" or is_missing(cell)


def infer(columns: Sequence[str], rows: Sequence[TableRow]) -> list[LabelColumn]:
    """A row whose label cells are all blank has no key. In any other, a blank cell means none."""
    labelled = [row for row in rows if not all(_is_blank(row.values.get(c)) for c in columns)]
    labels = []
    for column in columns:
        cells = [(row, row.values.get(column, UNSCORED)) for row in labelled]
        given = [(row, cell) for row, cell in cells if not _is_blank(cell) and cell != UNSCORED]
        if not given:
            raise InputError(f"the column {column} has no label in any row")
        label = _label(column, given)
        blanks = sum(_is_blank(row.values.get(column, UNSCORED)) for row in rows)
        if len({folded(_text(cell)) for _, cell in given}) == 1 and len(given) == len(cells):
            mend = "; if a blank means no, fill it in" * bool(blanks)
            raise InputError(f"the column {column} has only one label, so there is no job{mend}")
        if blanks and "[" in label.annotation and rows[0].in_cell:
            label = replace(label, words=f"{label.words}; {plural(blanks, 'blank')} read as none")
        may_lack = any(_is_blank(cell) for _, cell in cells) and not re.search(
            r"[\[|]", label.annotation
        )
        if may_lack:
            label = replace(
                label, annotation=f"{label.annotation} | None", words=f"{label.words}, or none"
            )
        labels.append(label)
    return labels


def _label(column: str, given: Sequence[tuple[TableRow, Any]]) -> LabelColumn:
    values = [value for row, cell in given for value in _accepted(_decoded(row, cell))]
    if all(isinstance(value, dict) for value in values):
        return LabelColumn(column=column, annotation="dict[str, str]", words="named values")
    if any(isinstance(value, list) for value in values):
        items = [item for v in values for item in (v if isinstance(v, list) else [v])]
        if any(isinstance(item, dict) for item in items):
            return LabelColumn(
                column=column, annotation="list[dict[str, str]]", words="a list of items"
            )
        return _several(column, list(map(_text, items)))
    texts = list(map(_text, values))
    if {text.lower() for text in texts} <= _YES_NO:
        return LabelColumn(column=column, annotation="bool", words="yes or no")
    kind = _plain_type(
        [text for text in texts if text.lower() not in NOTHING] or texts, given[0][0].separator
    )
    parts = [part for text in texts for part in _PARTS.split(text) if part]
    alone = {folded(text) for text in texts if not _PARTS.search(text)}
    if kind is str and len(parts) > (1 + _JOINED) * len(texts) and _are_choices(parts):
        # Labels that hold a comma are told from lists by their parts, which never stand alone.
        joined = {folded(p) for text in texts if _PARTS.search(text) for p in _PARTS.split(text)}
        if 2 * len(joined & alone) >= len(joined):
            return _several(column, parts)
    quoted = 2 * sum(_stands_in(row, column, _text(cell)) for row, cell in given) > len(given)
    few = len({*map(folded, texts)}) <= _FEW_CHOICES
    if kind is str and (_are_choices(texts) or (few and not quoted)):
        return _choice(column, "CHOICES", "one of", _spellings(texts))
    if kind in (int, Decimal) and _are_choices(texts) and not quoted:
        # Numbers that recur, and are not copied from the row, are codes: 1.1 is not 1.10.
        texts = [text.removesuffix(".0") for text in texts] if kind is int else texts
        whole = all(map(str.isdigit, texts))
        return _choice(
            column, "CHOICES", "one of", sorted({*map(int, texts)} if whole else {*texts})
        )
    annotation, words = _PLAIN[kind]
    if kind is not str and any(text.lower() in NOTHING for text in texts):
        annotation, words = f"{annotation} | None", f"{words}, or none"
    return LabelColumn(column=column, annotation=annotation, words=words)


_PLAIN: dict[type, tuple[str, str]] = {
    int: ("int", "a whole number"),
    Decimal: ("Decimal", "an amount"),
    date: ("datetime.date", "a date"),
    str: ("str", "text"),
}


def _decoded(row: TableRow, cell: Any) -> Any:
    if row.in_cell and isinstance(cell, str) and ENCODED.match(cell):
        with suppress(InputError):
            return parse_literal(cell)
    return cell


def _accepted(value: Any) -> Iterator[Any]:
    yield from (each for each in alternatives(value) or [value] if each is not None)


def _text(value: Any) -> str:
    return " ".join(value.split()) if isinstance(value, str) else json.dumps(value, default=str)


def _plain_type(texts: Sequence[str], separator: str) -> type:
    """The type of nearly all the cells. Reading the key then names each of the others."""
    writing = Writing(marks_of(texts, separator), True, days_come_first(texts))
    counts = Counter(texts)

    def usual(test: Callable[[str], object]) -> bool:
        return sum(n for text, n in counts.items() if test(text)) >= _NEARLY_ALL * len(texts)

    def fits(kind: type, text: str) -> bool:
        try:
            return respell(kind, text, writing) is not None
        except InputError:
            return False

    if usual(_LOOKS_LIKE_A_DATE.search) and usual(partial(fits, date)):
        return date
    if not usual(lambda text: "." in text or not _LOOKS_LIKE_A_CODE.match(text)):
        return str
    if not usual(partial(fits, Decimal)) and not usual(partial(fits, int)):
        return str
    fractions = (text for text in counts if fits(Decimal, text) and not fits(int, text))
    return Decimal if any(fractions) or any(map(_CENTS.search, counts)) else int


def _are_choices(texts: Sequence[str]) -> bool:
    counts = Counter(map(folded, texts))
    once = sum(count == 1 for count in counts.values())
    return len(counts) <= _MOST_CHOICES and once <= _NEW_VALUES * len(texts)


def _stands_in(row: TableRow, column: str, value: str) -> bool:
    others = (str(cell) for name, cell in row.values.items() if name not in (column, "id"))
    return len(value) > 1 and any(value.lower() in cell.lower() for cell in others)


def _spellings(texts: Sequence[str]) -> list[str]:
    """Each label once, as it is most often spelled. The order does not depend on the rows'."""
    ranked = sorted(Counter(texts).items(), key=lambda seen: (seen[1], seen[0]))
    return sorted({folded(text): text for text, _ in ranked}.values())


def _choice(column: str, annotation: str, verb: str, choices: Sequence[str | int]) -> LabelColumn:
    shown = ", ".join(map(str, choices[:4])) + ", ..." * (len(choices) > 4)
    words = f"{verb} {plural(len(choices), 'label')} ({shown})"
    return LabelColumn(column=column, annotation=annotation, words=words, choices=tuple(choices))


def _several(column: str, items: Sequence[str]) -> LabelColumn:
    if items and _are_choices(items):
        return _choice(column, "set[CHOICES]", "any of", _spellings(items))
    return LabelColumn(column=column, annotation="set[str]", words="several texts")
