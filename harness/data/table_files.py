"""Rows with ids, one at a time, from jsonl or from a CSV as a spreadsheet saves it."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NoReturn
from unicodedata import normalize

from harness.core.errors import InputError
from harness.toolkit.decoding import LIMIT, clean, read_lines
from harness.toolkit.messages import at_line, shown

JSON_LINES = (".jsonl", ".ndjson")
TABLES = (*JSON_LINES, ".csv", ".tsv")
COMMENT = "#"

_SEPARATORS = ",;\t|"
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # How a spreadsheet keeps an id's leading zeros.
_TITLE_LINES = 50
_DEEPEST = 50
TOO_LARGE = f"this row is too large: the limit is {LIMIT:,} characters"


@dataclass(frozen=True)
class TableRow:
    """`header` is the line that names the row's columns. A jsonl row has no `separator`."""

    id: str
    line: int
    values: dict[str, Any]
    header: int
    separator: str = ""


def column_name(heading: str) -> str:
    """A heading in lower case, with underscores between its words."""
    return re.sub(r"\W+", "_", heading.casefold()).strip("_")


def bare_name(name: str) -> str:
    """What is left to compare of two names when case and spacing do not matter."""
    return column_name(normalize("NFKC", name)).replace("_", "")


def read_rows(path: Path) -> Iterator[TableRow | InputError]:
    """Each row, or what is wrong with it. One bad row costs no other."""
    read = _json_rows if path.suffix.lower() in (*JSON_LINES, ".json") else _csv_rows
    seen: dict[str, int] = {}
    try:
        for row in read(read_lines(path)):
            if isinstance(row, InputError):
                yield row.in_file(path)
            elif (first := seen.setdefault(row.id, row.line)) != row.line:
                cause = f"the id {row.id} is repeated; it first stands on line {first}"
                yield InputError(cause, file=path, line=row.line)
            else:
                yield row
    except InputError as error:
        yield error.in_file(path)


def _id(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | None):
        raise InputError("an id must be text or a whole number")
    if not (id := "" if value is None else " ".join(str(value).split())):
        raise InputError("this row has no id")
    return id


def parse_json(text: str) -> Any:
    """Strict JSON, with its strings cleaned as a file's text is. A name may not be repeated."""
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg} (character {error.pos + 1})") from None
    except (ValueError, RecursionError):
        raise InputError("not valid JSON: it is nested too deeply, or has a huge number") from None
    plain = text.isascii() and "\\" not in text and text.count("[") + text.count("{") < _DEEPEST
    return value if plain else _cleaned(value, _DEEPEST)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        _refuse_repeats(name for name, _ in pairs)
    return found


def _refuse_repeats(names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise InputError(f"the name {shown(name)} is given twice")
        seen.add(name)


def _no_constant(constant: str) -> NoReturn:
    raise InputError(f"not valid JSON: {constant} is no number; write null")


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_constant=_no_constant)


def _cleaned(value: Any, room: int) -> Any:
    if not room:
        raise InputError("this JSON is nested too deeply")
    if isinstance(value, dict):
        return {clean(name): _cleaned(item, room - 1) for name, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item, room - 1) for item in value]
    return clean(value) if isinstance(value, str) else value


def _json_rows(lines: Iterable[str | None]) -> Iterator[TableRow | InputError]:
    for number, line in enumerate(lines, 1):
        if line is None:
            yield InputError(TOO_LARGE, line=number)
        elif line.strip():
            try:
                yield _json_row(line, number)
            except InputError as error:
                yield InputError(error.cause, line=number)


def _json_row(line: str, number: int) -> TableRow:
    values = parse_json(line.strip())
    if not isinstance(values, dict):
        raise InputError("each line must be one JSON object with an id")
    if "id" not in values:
        values = {"id" if column_name(name) == "id" else name: v for name, v in values.items()}
    values["id"] = _id(values.get("id"))
    kept = {name: value for name, value in values.items() if not name.startswith(COMMENT)}
    return TableRow(kept["id"], number, kept, number)


def _whole_lines(lines: Iterable[str | None]) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if line is None:
            # It may open a quoted cell, so the lines after it cannot be trusted to be rows.
            raise InputError(f"{TOO_LARGE}; no later row was read", line=number)
        yield line


def _find_header(head: list[str]) -> tuple[int, str]:
    """How many lines stand above the first row that has an `id` column, and its separator."""
    declared = _SEP_LINE.fullmatch(head[0]) if head else None
    found = []
    for separator in declared[1] if declared and declared[1] != '"' else _SEPARATORS:
        reader, above = csv.reader(head, delimiter=separator, skipinitialspace=True), 0
        try:
            for cells in reader:
                named = [column_name(cell[:100]) for cell in cells if cell.strip()]
                if "id" in named and len(named) > 1:
                    found.append((above, -len(named), separator))
                    break
                above = reader.line_num
        except csv.Error:
            continue
    if not found:
        if not "".join(head).strip():
            raise InputError("the file is empty")
        raise InputError("no row of headings names an `id` column and at least one other", line=1)
    above, _, separator = min(found)
    return above, separator


def _csv_rows(source: Iterable[str | None]) -> Iterator[TableRow | InputError]:
    csv.field_size_limit(max(LIMIT, csv.field_size_limit()))
    lines = _whole_lines(source)
    head = list(islice(lines, _TITLE_LINES))
    above, separator = _find_header(head)
    reader = csv.reader(
        chain(head[above:], lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    names: list[str] = []
    while True:
        number = above + reader.line_num + 1
        try:
            cells = [_cell(cell) for cell in next(reader)]
            if not names:
                names = _names(cells, number)
            elif any(cell.strip() for cell in cells) and not _is_header(cells, names):
                values = _values(names, cells, separator)
                yield TableRow(values["id"], number, values, above + 1, separator)
        except StopIteration:
            return
        except csv.Error as error:
            cause = TOO_LARGE if "limit" in str(error) else "a quotation mark is out of place"
            if not names or above + reader.line_num > number:
                raise InputError(f"{cause}; no later row was read", line=number) from None
            yield InputError(cause, line=number)
        except InputError as error:
            yield InputError(error.cause, line=number)
            if not names:
                return


def _cell(text: str) -> str:
    kept = _KEPT_AS_TEXT.fullmatch(text)
    return clean(kept[1] if kept else text)


def _heading(cell: str) -> str:
    is_comment = cell.lstrip().startswith(COMMENT) and column_name(cell) != "id"
    return COMMENT if is_comment else column_name(cell)


def _names(cells: list[str], number: int) -> list[str]:
    names = [_heading(cell) for cell in cells]
    with at_line(number):
        _refuse_repeats(name for name in names if name not in ("", COMMENT))
    return names


def _is_header(cells: list[str], names: list[str]) -> bool:
    """Exports that were joined, or printed in pages, repeat their headings."""
    return len(cells) == len(names) and all(
        _heading(cell[:200]) == name for cell, name in zip(cells, names, strict=True)
    )


def _values(names: list[str], cells: list[str], separator: str) -> dict[str, Any]:
    if any(name not in ("", COMMENT) for name in names[len(cells) :]) or any(
        cell.strip() for cell in cells[len(names) :]
    ):
        mend = f"; quote any cell that holds {separator!r}" if len(cells) > len(names) else ""
        raise InputError(f"this row has {len(cells)} cells, and the headings {len(names)}{mend}")
    values = {}
    for place, (name, cell) in enumerate(zip(names, cells, strict=False), 1):
        # The first line of a whole document keeps its indentation.
        text = cell if "\n" in cell.strip() else cell.strip()
        if name not in ("", COMMENT):
            values[name] = text
        elif not name and text and not (place == 1 and text.isdigit()):  # A row number.
            raise InputError(f"column {place} holds {shown(text)}, and has no heading")
    return {**values, "id": _id(values.get("id"))}
