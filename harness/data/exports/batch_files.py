"""An OpenAI batch, whose requests, replies and failures are in three files."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from harness.core.decoding import read_lines
from harness.core.notices import Notice, note
from harness.data.exports.formats import batch_failed, is_batch_line
from harness.data.json_rows import json_file_rows
from harness.data.rows import TableRow
from harness.errors import InputError


def joined(lines: Sequence[TableRow], file: Path | None, notices: list[Notice]) -> list[TableRow]:
    """One row for each `custom_id`. The kinds of line that the file lacks come from beside it."""
    own, beside = {_kind(line) for line in lines}, dict(_batches_beside(file))
    ids, used = _ids(lines), {}
    if "request" not in own:
        # An input file has every id of its output and error files.
        inputs = {n: found for n, found in beside.items() if _kind(found[0]) == "request"}
        used = {name: found for name, found in inputs.items() if ids <= _ids(found)}
        ids = ids.union(*map(_ids, used.values()))
    for name, found in beside.items():
        if _ids(found) <= ids and not {*map(_kind, found)} & {"request", *own}:
            used[name] = found
    if used:
        text = f"The batch is read together with {', '.join(used)}."
        notices.append(note("export-batch-files", text, files=list(used)))

    every = [*lines, *(line for found in used.values() for line in found)]
    rows = {_id(line): replace(line, values={}) for line in every[::-1]}
    # A reply comes last, since it outdates a failure of the same request.
    for kind in ("request", "failure", "reply"):
        seen: dict[str, TableRow] = {}
        for line in (line for line in every if _kind(line) == kind):
            if seen.setdefault(_id(line), line).values != line.values and kind != "failure":
                cause = f"the custom_id {_id(line)} has more than one {kind}"
                raise InputError(f"{cause}; keep each batch's files in a folder of their own")
            rows[_id(line)].values |= {"error": None} | line.values
    return sorted(rows.values(), key=lambda row: row.line)


def _batches_beside(file: Path | None) -> Iterator[tuple[str, list[TableRow]]]:
    others = sorted(file.parent.glob("*.jsonl")) if file else []
    for other in (other for other in others if other != file):
        with suppress(InputError):
            read = json_file_rows(read_lines(other), by_line=True)
            rows = (row for row in read if isinstance(row, TableRow))
            if lines := list(takewhile(lambda row: is_batch_line(row.values), rows)):
                yield other.name, lines


def _kind(line: TableRow) -> str:
    if "body" in line.values:
        return "request"
    return "failure" if batch_failed(line.values) else "reply"


def _id(line: TableRow) -> str:
    return str(line.values.get("custom_id"))


def _ids(lines: Sequence[TableRow]) -> set[str]:
    return set(map(_id, lines))
