"""An arm whose answers were made elsewhere: in a log, a spreadsheet or a paper's files."""

from __future__ import annotations

import json
import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.core.arms import Arm, Confident, RecordedReply, Role
from harness.core.files import digest
from harness.core.notices import Notice, note
from harness.core.pack import Pack
from harness.core.replies import read_reply
from harness.core.training import Fit, Fittable, Training
from harness.data.table import TABLES, read_table
from harness.errors import InputError
from harness.values.annotations import record_of
from harness.values.blanks import is_missing
from harness.values.names import column_name
from harness.values.numbers import parse_number
from harness.values.options import ParseOptions
from harness.values.plain import jsonable
from harness.values.table_locale import disambiguate, table_options
from harness.words import plural

if TYPE_CHECKING:
    from pydantic import BaseModel

REPLY = "reply"
_FIGURES = ("input_tokens", "output_tokens", "usd", "confidence")
Cells = Mapping[str, Any]


@dataclass(eq=False)
class Recorded(Fittable):
    """Answers made elsewhere. It makes no call, and needs no `run_paid`.

    `answers` is a table (a path, dicts or a data frame) with `id`, and the answer's fields or a raw
    `reply`. It may also have `input_tokens`, `output_tokens`, `usd` and `confidence`. Or it is a
    column of the dataset, or a mapping from each of those names to its column there.

    Its cost is `usd`, or the tokens at the list price of `model`, or `usd_per_pack`. With none of
    these it is unknown, and with `usd_per_pack=0` the arm is free.

    >>> Recorded("gpt", "logs/gpt.jsonl", model="gpt-4o-mini").paid
    True
    >>> Recorded("old-rules", "queue_before", role="incumbent", usd_per_pack=0).columns
    ('queue_before',)
    """

    name: str
    answers: Any = field(repr=False)
    _: KW_ONLY
    model: str = ""
    role: Role = "rival"
    usd_per_pack: float | None = None
    map: Mapping[Any, Any] = field(default_factory=dict)
    about: str = "answers made elsewhere"

    answers_new_packs = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.usd_per_pack is not None and not 0 <= self.usd_per_pack < math.inf:
            raise InputError(f"the arm {self.name}: usd_per_pack must be 0 or more dollars")
        self.paid = self.usd_per_pack != 0
        if isinstance(self.answers, Iterator):
            self.answers = list(self.answers)
        elif isinstance(self.answers, Mapping):
            self.columns = tuple(self.answers.values())
        elif isinstance(self.answers, str) and Path(self.answers).suffix.lower() not in TABLES:
            self.columns = (self.answers,)

    def prepare(self, training: Training) -> Fit:
        try:
            rows, notices = self._columns(training) if self.columns else self._table(training)
            if REPLY not in (fields := training.kit.answer.model_fields):
                rows, notices = _replies_first(self.name, rows, fields, notices)
            answers = _answers(self, training.kit.answer, rows)
        except InputError as error:
            cause = f"the answers of {self.name}: {error.cause}"
            raise InputError(cause, file=error.file, line=error.line) from None
        if not answers:
            raise InputError(f"the answers of {self.name} are all empty")
        texts = {pack.id: pack.blind.content for pack in training.packs}
        arm = _Log(self.name, training.kit.answer, answers, texts)
        return Fit(arm, about=self.about, notices=notices)

    def _columns(self, training: Training) -> tuple[dict[str, Cells], tuple[Notice, ...]]:
        named, fields = self.answers, training.kit.answer.model_fields
        if isinstance(named, str):
            named = {next(iter(fields)) if len(fields) == 1 else REPLY: named}
        if unknown := named.keys() - {*fields, REPLY, *_FIGURES}:
            raise InputError(f"{min(unknown)} is not a field of the answer")
        cells = {pack.id: pack.hidden or {} for pack in training.packs}
        return {id: {n: row.get(c) for n, c in named.items()} for id, row in cells.items()}, ()

    def _table(self, training: Training) -> tuple[dict[str, Cells], tuple[Notice, ...]]:
        contract, source = training.kit.answer, self.answers
        if isinstance(source, str | PathLike):
            source = training.root / source if (training.root / source).exists() else Path(source)
        table = read_table(source, expect=(*contract.model_fields, REPLY))
        if table.errors:
            raise table.errors[0]
        names = {c: record_of(contract).field_for(c) or column_name(c) for c in table.columns}
        if not {*names.values()} & {*contract.model_fields, REPLY}:
            wanted = ", ".join(contract.model_fields)
            raise InputError(
                f"no column is named {REPLY} or like a field ({wanted})", file=table.file
            )
        if not table.rows[0].id:
            cause = (
                "there is no `id` column; give both tables one, or make this a column of the data"
            )
            raise InputError(cause, file=table.file)
        known = {pack.id for pack in training.packs}
        # A data frame writes whole numbers as 1.0 once a column has had a blank.
        whole = {_whole(id): id for id in known}
        ids = [
            row.id if row.id in known else whole.get(_whole(row.id), row.id) for row in table.rows
        ]
        counts = Counter(id for id in ids if id in known)
        if repeated := [id for id, times in counts.most_common(1) if times > 1]:
            raise InputError(f"the id {repeated[0]} is repeated", file=table.file)
        rows: dict[str, Cells] = {
            id: {names[column]: cell for column, cell in row.values.items()}
            for id, row in zip(ids, table.rows, strict=True)
            if id in known
        }
        if not rows:
            example = f"its first is {ids[0]!r}, and the data's first is {training.packs[0].id!r}"
            raise InputError(f"no id is that of a pack: {example}", file=table.file)
        strays = len({*ids} - known - {pack.id for pack in training.train})
        if not strays:
            return rows, tuple(table.notices)
        text = f"{plural(strays, 'row')} of {self.name} match no document, and are left out."
        return rows, (*table.notices, note("log-rows-unmatched", text, arm=self.name, rows=strays))


@dataclass(frozen=True)
class _Answer:
    reply: RecordedReply
    # None where the reply's text must be read for them.
    fields: Cells | None
    confidence: float | None


def _whole(id: str) -> str:
    return re.sub(r"^(-?\d+)\.0$", r"\1", id)


def _replies_first(
    name: str, rows: dict[str, Cells], fields: Collection[str], notices: tuple[Notice, ...]
) -> tuple[dict[str, Cells], tuple[Notice, ...]]:
    """In a log that has replies, a column named like a field may well be the key."""
    replied = (cells for cells in rows.values() if not is_missing(cells.get(REPLY)))
    if not (both := {n for cells in replied for n in fields if not is_missing(cells.get(n))}):
        return rows, notices
    kept: dict[str, Cells] = {
        id: {n: cells[n] for n in cells if n not in fields} for id, cells in rows.items()
    }
    unread = ", ".join(f"`{field}`" for field in sorted(both))
    text = f"{name} is scored on its `{REPLY}` column, and not on {unread}."
    return kept, (note("log-scored-on-reply", text, arm=name, unread=sorted(both)), *notices)


def _answers(
    arm: Recorded, contract: type[BaseModel], rows: dict[str, Cells]
) -> dict[str, _Answer]:
    written = (cells.get(name) for cells in rows.values() for name in _FIGURES)
    options = table_options({cell for cell in written if isinstance(cell, str)}, (), ",")
    answers = {}
    for id, cells in disambiguate(record_of(contract).fields, rows).items():
        if answer := _read(arm, contract, id, cells, options):
            answers[id] = answer
    return answers


def _figure(id: str, cells: Cells, name: str, options: ParseOptions) -> float | None:
    if is_missing(cell := cells.get(name)):
        return None
    try:
        number = cell if isinstance(cell, float) else float(parse_number(str(cell), options))
    except InputError as error:
        raise InputError(f"{name} of {id} must be a number: {error.cause}") from None
    if not math.isfinite(number) or (number < 0 and name != "confidence"):
        raise InputError(f"{name} of {id} must be a number of 0 or more, and not {cell!r}")
    return number


def _read(
    arm: Recorded, contract: type[BaseModel], id: str, cells: Cells, options: ParseOptions
) -> _Answer | None:
    """None for a row that says nothing, unless nothing is itself an answer."""
    declared = record_of(contract).fields
    fields = {name: jsonable(cells[name]) for name in declared if name in cells}
    raw = None if REPLY in declared or is_missing(cells.get(REPLY)) else cells[REPLY]
    said = not all(map(is_missing, fields.values()))
    empty = raw is None and fields and all(declared[name].can_be_empty for name in fields)
    if not (said or empty or raw is not None):
        return None
    text = raw if isinstance(raw, str) else json.dumps(fields if raw is None else jsonable(raw))
    figures = [_figure(id, cells, name, options) for name in _FIGURES]
    sent, written, usd, confidence = figures
    if usd is None and arm.model and sent is not None and written is not None:
        usd = _at_list_price(arm.model, int(sent), int(written))
    reply = RecordedReply(
        arm=arm.name,
        text=text,
        input_tokens=int(sent or 0),
        output_tokens=int(written or 0),
        usd=arm.usd_per_pack if usd is None else usd,
        source=digest([text, fields, figures, arm.usd_per_pack, arm.model]),
    )
    return _Answer(reply, fields if said or empty else None, confidence)


def _at_list_price(model: str, sent: int, written: int) -> float | None:
    from harness.calls.cache import Usage
    from harness.calls.prices import project
    from harness.calls.settings import Model

    return project(Usage(fresh=sent, output=written), Model(name=model, model=model))


@dataclass(frozen=True, eq=False)
class _Log(Arm):
    """A log that has been read."""

    name: str
    contract: type[BaseModel]
    answers: Mapping[str, _Answer]
    # What each pack said when it was answered: the same id on another text is another pack.
    texts: Mapping[str, str]

    def plan(self, pack: Pack[Any]) -> list[RecordedReply]:
        answer = self.answers.get(pack.id) if self.texts.get(pack.id) == pack.content else None
        return [answer.reply if answer else RecordedReply(arm=self.name)]

    def run(self, pack: Pack[Any], replies: Any) -> Confident:
        answer = self.answers[pack.id]
        given = read_reply(self.contract, replies[0]) if answer.fields is None else answer.fields
        return Confident(given, answer.confidence)
