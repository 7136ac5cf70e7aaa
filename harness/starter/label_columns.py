"""An answer type, worked out from the label columns of a table."""

import json
import keyword
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

from pydantic import BaseModel

from harness.core.accepted import UNSCORED, alternatives
from harness.data.keys import ABOUT_THE_PACK
from harness.data.rows import TableRow
from harness.errors import InputError
from harness.values.blanks import is_blank, is_missing
from harness.values.containers import DictOf, ListOf
from harness.values.lists import split_list
from harness.values.literals import looks_like_literal, parse_literal
from harness.values.scalars import Amount, Boolean, Choice, Date, Integer, Text
from harness.values.table_locale import table_options
from harness.values.text import folded
from harness.values.tree import ValueType, optional
from harness.words import plural

_MOST_CHOICES, _FEW_CHOICES = 500, 12
# The share of cells whose value is seen once: about how often a new row would bring a new one.
_NEW_VALUES = 0.1
_NEARLY_ALL, _JOINED = 0.9, 0.03
_CENTS = re.compile(r"[.,]\d{2}\b")
# A yes or no in another language stays a label, so that a model is asked for it in that language.
_YES_NO = {"yes", "no", "y", "n", "true", "false", "0", "1", "0.0", "1.0"}
_LOOKS_LIKE_A_DATE = re.compile(r"\d[-/.]\d{1,2}[-/.]\d|[^\W\d]{3}.*\d|\d.*[^\W\d]{3}")
_LOOKS_LIKE_A_CODE = re.compile(r"0\d|\d{12}|[^\W\d]\S*\d.*[^\W\d]|[^\W\d]+[-/#]?\d+$")
# These would hide a type that the class names, or mean something else in a key.
_TAKEN = {"id", "bool", "int", "str", "set", "list", "dict", "float", *ABOUT_THE_PACK}


@dataclass(frozen=True)
class LabelColumn:
    """One label column, as a field of the answer."""

    column: str
    type: ValueType
    # How many blank cells were read as an empty list.
    blanks: int = 0

    @property
    def field(self) -> str:
        return _field_name(self.column)

    @property
    def words(self) -> str:
        if self.blanks:
            return f"{self.type.description}; {plural(self.blanks, 'blank')} read as none"
        return self.type.description

    @property
    def choice(self) -> Choice | None:
        """Its listed labels, whether a row has one of them or several."""
        return next((node for node in self.type.walk() if isinstance(node, Choice)), None)


def _field_name(column: str) -> str:
    # Python reads a name in source in this normal form.
    name = re.sub(r"\W+", "_", normalize("NFKC", column)).strip("_")
    taken = keyword.iskeyword(name) or hasattr(BaseModel, name) or name in _TAKEN
    return name if name.isidentifier() and not taken else f"answer_{name}".rstrip("_")


def infer(
    columns: Sequence[str], rows: Sequence[TableRow], types: Sequence[str] = ()
) -> list[LabelColumn]:
    """The type of each label column.

    A row whose label cells are all blank has no key. In any other, a blank cell means none.
    """
    if len(set(map(_field_name, columns))) < len(columns):
        raise InputError("two label columns have names that differ only in punctuation; rename one")
    labelled = [row for row in rows if not all(is_missing(row.values.get(c)) for c in columns)]
    labels = []
    for column in columns:
        cells = [(row, row.values.get(column, UNSCORED)) for row in labelled]
        given = [(row, cell) for row, cell in cells if not is_missing(cell) and cell != UNSCORED]
        if not given:
            raise InputError(f"the column {column} has no label in any row")
        blanks = sum(is_missing(row.values.get(column, UNSCORED)) for row in rows)
        if len({folded(_text(cell)) for _, cell in given}) == 1 and len(given) == len(cells):
            mend = "; if a blank means no, fill it in" if blanks else ""
            raise InputError(f"the column {column} has only one label, so there is no job{mend}")
        kind = _column_type(column, given)
        if not kind.can_be_empty and any(is_missing(cell) for _, cell in cells):
            kind = optional(kind)
        labels.append(
            LabelColumn(column, kind, blanks if kind.has_parts and rows[0].in_cell else 0)
        )
    return labels


def _column_type(column: str, given: Sequence[tuple[TableRow, Any]]) -> ValueType:
    values = [value for row, cell in given for value in _accepted(row, cell)]
    if all(isinstance(value, dict) for value in values):
        return DictOf(Text(), Text())
    if any(isinstance(value, list) for value in values):
        items = [item for v in values for item in (v if isinstance(v, list) else [v])]
        if any(isinstance(item, dict) for item in items):
            return ListOf(DictOf(Text(), Text()))
        return _set_of(column, list(map(_text, items)))
    texts = list(map(_text, values))
    if {text.lower() for text in texts} <= _YES_NO:
        return Boolean()
    filled = [text for text in texts if not is_blank(text)]
    kind = _scalar_type(filled or texts, given[0][0].separator)
    quoted = 2 * sum(_stands_in(row, column, _text(cell)) for row, cell in given) > len(given)
    if kind.is_text:
        if parts := _joined_labels(texts):
            return _set_of(column, parts)
        few = len({*map(folded, texts)}) <= _FEW_CHOICES
        is_choice = _are_choices(texts) or (few and not quoted)
        return _choice(column, _spellings(texts)) if is_choice else kind
    if kind.is_number and _are_choices(texts) and not quoted:
        # Numbers that recur, and are not copied from the row, are codes: 1.1 is not 1.10.
        codes = {text if kind.is_decimal else text.removesuffix(".0") for text in texts}
        whole = all(map(str.isdigit, codes))
        return _choice(column, sorted({*map(int, codes)}) if whole else sorted(codes))
    return optional(kind) if len(filled) < len(texts) else kind


def _accepted(row: TableRow, cell: Any) -> list[Any]:
    """Each right answer that a cell gives, with any list or object in it decoded."""
    if row.in_cell and isinstance(cell, str) and looks_like_literal(cell):
        with suppress(InputError):
            cell = parse_literal(cell)
    return [value for value in alternatives(cell) or [cell] if value is not None]


def _text(value: Any) -> str:
    return " ".join(value.split()) if isinstance(value, str) else json.dumps(value, default=str)


def _scalar_type(texts: Sequence[str], separator: str) -> ValueType:
    """The type of nearly all the cells. Reading the key then names each of the others."""
    counts = Counter(texts)
    options = table_options(counts, counts, separator)

    def usual(test: Callable[[str], object]) -> bool:
        return sum(n for text, n in counts.items() if test(text)) >= _NEARLY_ALL * len(texts)

    if usual(_LOOKS_LIKE_A_DATE.search) and usual(lambda text: Date().fits(text, options)):
        return Date()
    if not usual(lambda text: "." in text or not _LOOKS_LIKE_A_CODE.match(text)):
        return Text()
    amounts = {text for text in counts if Amount().fits(text, options)}
    whole = {text for text in counts if Integer().fits(text, options)}
    if not usual(lambda text: text in amounts) and not usual(lambda text: text in whole):
        return Text()
    return Amount() if amounts - whole or any(map(_CENTS.search, counts)) else Integer()


def _joined_labels(texts: Sequence[str]) -> list[str]:
    """The parts of the cells if those are lists of labels, and else nothing."""
    lists = list(map(split_list, texts))
    parts = [part for items in lists for part in items]
    if len(parts) <= (1 + _JOINED) * len(texts) or not _are_choices(parts):
        return []
    # Labels that hold a comma are told from lists by their parts, which never stand alone.
    alone = {folded(items[0]) for items in lists if len(items) == 1}
    joined = {folded(part) for items in lists if len(items) > 1 for part in items}
    return parts if 2 * len(joined & alone) >= len(joined) else []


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


def _choice(column: str, labels: Sequence[str | int]) -> Choice:
    return Choice(tuple(labels), alias=f"{_field_name(column)}_labels")


def _set_of(column: str, items: Sequence[str]) -> ListOf:
    member = _choice(column, _spellings(items)) if items and _are_choices(items) else Text()
    return ListOf(member, is_set=True)
