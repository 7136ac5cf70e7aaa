"""What every kind of table shares: its rows, the names of its columns, and strict JSON."""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import Any, NoReturn
from unicodedata import category, normalize

from harness.core.errors import InputError
from harness.core.words import suggestion
from harness.toolkit.decoding import LIMIT, clean
from harness.toolkit.messages import shown

COMMENT = "#"
# These stand for the separator, in the rows of a table that has cells and is no text file.
WORKBOOK, FRAME = "workbook", "frame"
TOO_LARGE = f"this row is too large: the limit is {LIMIT:,} characters"

_DEEPEST = 50


@dataclass(slots=True)
class TableRow:
    """`header` is the line that names the row's columns. A JSON row has no `separator`."""

    line: int
    values: dict[str, Any]
    header: int | None
    separator: str = ""
    # Empty in a table that has no ids.
    id: str = ""

    @property
    def in_cell(self) -> bool:
        """In a cell, text may stand for a list or a missing value. In JSON it is meant as text."""
        return bool(self.separator)


def column_name(heading: str) -> str:
    """A heading in lower case, with underscores between its words."""
    return re.sub(r"\W+", _gap, heading.casefold()).strip("_")


def _gap(run: re.Match[str]) -> str:
    """Many scripts write vowels as marks on a letter, and `\\w` does not match a mark."""
    marks = "".join(takewhile(lambda c: category(c)[0] == "M", run[0] if run.start() else ""))
    return marks if marks == run[0] else f"{marks}_"


@lru_cache(maxsize=4096)
def bare_name(name: str) -> str:
    """What is left to compare of two names when case and spacing do not matter."""
    return column_name(normalize("NFKC", name)).replace("_", "")


def find_column(name: str, columns: Collection[str]) -> str | None:
    """The column of this name, or else one whose name differs only in case and spacing."""
    if name in columns:
        return name
    alike = [column for column in columns if bare_name(column) == bare_name(name) != ""]
    return min(alike, key=lambda column: column != column_name(name), default=None)


def no_such_column(name: str, columns: Collection[str]) -> str:
    return f"there is no column {shown(name)}; {suggestion(name, columns, 'the columns are')}"


def parse_json(text: str) -> Any:
    """Strict JSON, with its strings cleaned as a file's text is. A name may not be repeated."""
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg} (character {error.pos + 1})") from None
    except (ValueError, RecursionError):
        raise InputError("not valid JSON: it is nested too deeply, or has a huge number") from None
    plain = text.isascii() and "\\" not in text and text.count("[") + text.count("{") < _DEEPEST
    return value if plain else cleaned(value)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        refuse_repeats(name for name, _ in pairs)
    return found


def refuse_repeats(names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise InputError(f"the name {shown(name)} is given twice")
        seen.add(name)


def _no_constant(constant: str) -> NoReturn:
    raise InputError(f"not valid JSON: {constant} is no number; write null")


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_constant=_no_constant)


def cleaned(value: Any, room: int = _DEEPEST) -> Any:
    if not room:
        raise InputError("this JSON is nested too deeply")
    if isinstance(value, dict):
        return {clean(name): cleaned(item, room - 1) for name, item in value.items()}
    if isinstance(value, list):
        return [cleaned(item, room - 1) for item in value]
    return clean(value) if isinstance(value, str) else value
