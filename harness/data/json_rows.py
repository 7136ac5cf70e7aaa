"""The rows of a jsonl or JSON file."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import Any

from harness.core.decoding import LIMIT, read_lines
from harness.data.rows import TOO_LARGE, Rows, TableRow
from harness.errors import InputError
from harness.values.literals import parse_json

_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_SHAPES = "write an array of objects, one a row, or jsonl"


def json_file_rows(lines: Iterator[str], *, by_line: bool) -> Rows:
    """The rows of a file's lines. With `by_line` it is jsonl, unless it opens an array."""
    first = next(lines, "")
    if by_line and not first.startswith("["):
        return _jsonl_rows(chain([first], lines))
    return _json_rows(first + "".join(lines))


def holds_rows(path: Path, encoding: str | None) -> bool:
    """Whether a .json file is a table: an array of objects, or an object on each line."""
    lines = filter(None, map(str.strip, read_lines(path, encoding)))
    try:
        first, second = next(lines, "[{"), next(lines, "")
    except InputError:
        return False
    is_array = "".join((first[:99] + second[:99]).split()).startswith("[{")
    return is_array or (first.startswith("{") and first.endswith("}") and second.startswith("{"))


def _jsonl_rows(lines: Iterable[str], noun: str = "line") -> Rows:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield _row(line.strip(), number, f"{noun} {number}")


def _row(text: str, line: int, place: str) -> TableRow | InputError:
    if len(text) > LIMIT:
        return InputError(TOO_LARGE, line=line)
    try:
        values = parse_json(text)
    except InputError as error:
        return InputError(error.cause, line=line)
    if not isinstance(values, dict):
        return InputError("each row must be one JSON object", line=line)
    return TableRow(line, values, line, place=place)


def _json_rows(text: str) -> Rows:
    """The rows of JSON: an array, an object around one, pandas' columns, or jsonl."""
    if text.lstrip().startswith("["):
        return _array_rows(text)
    whole = None
    with suppress(ValueError, RecursionError):
        whole = json.loads(text)
    if isinstance(whole, dict) and (rows := _rows_within(whole)):
        return _jsonl_rows(map(json.dumps, rows), "item")
    if whole is not None and "\n" in text.strip():
        raise InputError(f"this JSON is no table; {_SHAPES}")
    return _jsonl_rows(text.split("\n"))


def _rows_within(whole: dict[str, Any]) -> list[Any]:
    parts = list(whole.values())
    if all(isinstance(part, dict) and all(map(str.isdigit, part)) for part in parts):
        places = dict.fromkeys(place for part in parts for place in part)
        return [{name: part.get(place) for name, part in whole.items()} for place in places]
    if whole.keys() - {"index"} == {"columns", "data"}:
        raise InputError(f"this is pandas' split form; {_SHAPES}")
    lists = [p for p in parts if isinstance(p, list) and p and isinstance(p[0], dict)]
    return lists[0] if len(lists) == 1 and "id" not in map(str.lower, whole) else []


def _array_rows(text: str) -> Rows:
    decoder, start, end, line = json.JSONDecoder(), 0, text.index("[") + 1, 1
    items = count(1)
    while gap := _BETWEEN_ITEMS.match(text, end):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        if text.startswith("]", start) and not text[start + 1 :].strip():
            return
        try:
            end = decoder.raw_decode(text, start)[1]
        except (ValueError, RecursionError) as error:
            cause = f"not valid JSON: {getattr(error, 'msg', 'too deep')}; no later row was read"
            raise InputError(cause, line=getattr(error, "lineno", line)) from None
        yield _row(text[start:end], line, f"item {next(items)}")
