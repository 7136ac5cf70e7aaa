"""Answers as a table for a terminal, as CSV for a spreadsheet, or as jsonl for a program."""

import csv
import json
import re
import shutil
import tempfile
import textwrap
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TextIO

from harness.core.printing import one_line, printable
from harness.data.sheets import FORMULA
from harness.run.answer_records import AnswerRecord
from harness.words import written

_PARTS_A_LIST = re.compile(r"[;,|\n]")
_PAGE = 50


def write_jsonl(records: Iterable[AnswerRecord], out: TextIO) -> None:
    for record in records:
        out.write(json.dumps(record.row()) + "\n")


def _nested(value: Any) -> bool:
    return isinstance(value, dict | list)


def csv_cell(value: Any) -> str:
    """A value as a key's CSV would give it. A spreadsheet will not run it."""
    if isinstance(value, list) and not any(map(_nested, value)):
        items = [written(item) for item in value]
        text = ("\n" if any(map(_PARTS_A_LIST.search, items)) else "; ").join(items)
    else:
        text = "" if value is None else written(value)
    return printable(f"'{text}" if FORMULA.match(text) else text)


def write_csv(
    records: Iterable[AnswerRecord],
    out: TextIO,
    widest: Callable[[AnswerRecord], AnswerRecord | None] = lambda first: None,
) -> None:
    """Write one row a pack. Unless `widest` knows every column, rows wait on disk till the last."""
    records = iter(records)
    if not (first := next(records, None)):
        return
    records = chain([first], records)
    if heading := widest(first):
        _write_rows(heading.row(), (record.row() for record in records), out)
        return
    groups: tuple[dict[str, None], ...] = ({}, {}, {}, {})
    with tempfile.TemporaryFile("w+", encoding="ascii") as waiting:
        try:
            for record in records:
                for group, part in zip(groups, record.parts(), strict=True):
                    group.update(dict.fromkeys(part))
                waiting.write(json.dumps(record.row()) + "\n")
        finally:  # An interrupted run still gives what it has.
            waiting.seek(0)
            _write_rows(dict.fromkeys(chain(*groups)), map(json.loads, waiting), out)


def _write_rows(names: Collection[str], rows: Iterable[dict[str, Any]], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(csv_cell, names))
    writer.writerows([csv_cell(row.get(name)) for name in names] for row in rows)


def write_table(records: Iterable[AnswerRecord], out: TextIO) -> None:
    """One line a pack where the answers are flat and fit the terminal, else one block a pack."""
    width = max(60, shutil.get_terminal_size((100, 24)).columns)
    stream = iter(records)
    while page := list(islice(stream, _PAGE)):
        rows = [{"pack": _title(record), **_shown_fields(record)} for record in page]
        clash = any("pack" in record.answer for record in page)
        if len(page) > 1 and not clash and (lines := _grid(rows, width)):
            out.write("\n".join(lines) + "\n\n")
        else:
            for record in page:
                lines = [one_line(_title(record)), *_fields(_shown_fields(record), "  ", width)]
                out.write("\n".join(lines) + "\n\n")


def _title(record: AnswerRecord) -> str:
    if record.inputs:  # Its id is only a digest of these.
        return f"{record.file}:{record.line}"
    without_suffix = record.file.rpartition(".")[0]
    is_whole_file = without_suffix.endswith(record.id) or record.file.endswith(record.id)
    return record.file if is_whole_file else f"{record.file}: {record.id}"


def _shown_fields(record: AnswerRecord) -> dict[str, Any]:
    _, answer, remarks, _ = record.parts()
    return {**answer, **{name: value for name, value in remarks.items() if value}}


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None or (_nested(value) and not value):
        return "-"
    if isinstance(value, list) and not any(map(_nested, value)):
        return ", ".join(map(_text, value))
    return one_line(written(value))


def _grid(rows: Sequence[dict[str, Any]], width: int) -> list[str]:
    """Rows in columns, or nothing if they do not fit."""
    from tabulate import tabulate

    names = list(dict.fromkeys(name for row in rows for name in row))
    values = (value for row in rows for value in row.values())
    if any(value and not _fits_a_cell(value) for value in values):
        return []
    cells = [[_text(row[name]) if name in row else "" for name in names] for row in rows]
    for joint in ("_", "\n"):  # A heading takes a line for each word only where it must.
        headings = [one_line(name).replace("_", joint) for name in names]
        lines = tabulate(cells, headings, disable_numparse=True).splitlines()
        if all(len(line) <= width for line in lines):
            return lines
    return []


def _fits_a_cell(value: Any) -> bool:
    if isinstance(value, list):
        return not any(_nested(item) or " " in str(item) for item in value)
    return not isinstance(value, dict)


def _fields(fields: dict[str, Any], indent: str, width: int) -> Iterator[str]:
    pad = min(28, max((len(one_line(name)) for name in fields), default=0))
    for name, value in fields.items():
        if value and not _fits_a_cell(value):
            yield indent + one_line(name)
            yield from _below(value, indent + "  ", width)
        else:
            yield from _wrapped(f"{indent}{one_line(name):{pad}}  ", _text(value), width)


def _below(value: Any, indent: str, width: int) -> Iterator[str]:
    if isinstance(value, dict):
        yield from _fields(value, indent, width)
    elif all(isinstance(item, dict) and item for item in value) and (
        lines := _grid(value, width - len(indent)) or _grid_with_notes(value, width - len(indent))
    ):
        yield from (indent + line for line in lines)
    else:
        for item in value:
            if isinstance(item, dict) and item:
                first, *rest = _fields(item, indent + "  ", width)
                yield from (f"{indent}- {first.lstrip()}", *rest)
            else:
                yield from _wrapped(f"{indent}- ", _text(item), width)


def _grid_with_notes(rows: Sequence[dict[str, Any]], width: int) -> list[str]:
    """Rows in columns, with their prose below them, each piece named by its row's first cell."""
    label = next(iter(rows[0]))
    prose = {name for row in rows for name, value in row.items() if " " in _text(value)}
    if label in prose:
        return []
    lines = _grid([{n: v for n, v in row.items() if n not in prose} for row in rows], width)
    if not lines:
        return []
    for row in rows:
        for name, value in row.items():
            if name in prose and value is not None:
                lead = one_line(f"{_text(row.get(label))} {name}:")
                lines += _wrapped(f"{lead} ", _text(value), width)
    return lines


def _wrapped(lead: str, text: str, width: int) -> Iterator[str]:
    room = max(30, width - len(lead))
    lines = textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False)
    for number, line in enumerate(lines or [""]):
        yield ((" " * len(lead) if number else lead) + line).rstrip()
