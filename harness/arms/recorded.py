"""An arm whose answers were made elsewhere: in a log, a spreadsheet or a paper's files."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from harness.arms.key_words import KeyWords
from harness.arms.log_rows import read_log, rows_by_pack
from harness.calls.cache import Usage
from harness.calls.prices import project
from harness.calls.settings import Model
from harness.core.arms import Arm, Confident, Output, RecordedReply, Role, answer_or_raise
from harness.core.files import digest
from harness.core.notices import Notice, note
from harness.core.pack import Pack
from harness.core.replies import CUT_OFF, read_reply
from harness.core.training import Fit, Fittable, Training
from harness.data.table import TABLES
from harness.errors import InputError, Unreadable
from harness.values.annotations import record_of
from harness.values.blanks import is_missing
from harness.values.names import column_name
from harness.values.numbers import parse_number
from harness.values.options import ParseOptions
from harness.values.plain import jsonable
from harness.values.table_locale import disambiguate, table_options
from harness.words import plural, shown

REPLY = "reply"
_FIGURES = ("input_tokens", "output_tokens", "usd", "confidence")
_FINISHES = ("finish_reason", "stop_reason")
# The columns of a log that are read, beside its ids and the answer's fields.
LOG_COLUMNS = (REPLY, *_FIGURES, *_FINISHES)
Cells = Mapping[str, Any]


@dataclass(frozen=True)
class _Rows:
    """A log's cells by pack id, and the separator by which its numbers are read."""

    cells: Mapping[str, Cells]
    separator: str
    notices: tuple[Notice, ...] = ()

    def column(self, name: str) -> dict[str, Any]:
        return {id: row[name] for id, row in self.cells.items() if not is_missing(row.get(name))}


@dataclass(eq=False)
class Recorded(Fittable):
    """Answers made elsewhere. It makes no call, and needs no `run_paid`.

    `answers` is a table (a path, dicts or a data frame) with `id` or `text`, and the answer's
    fields or a raw `reply`. It may also have `input_tokens`, `output_tokens`, `usd` and
    `confidence`. Or it is a tool's export, a column of the dataset, or a mapping from each of those
    names to its column there.

    Its cost is `usd`, or the tokens at the list price of `model`, or `usd_per_pack`. With none of
    these it is unknown, and with `usd_per_pack=0` the arm is free. Where several models answered in
    an export, `model`, or else the arm's name, chooses one.

    `map` says what its words mean in the key, as in `{"polite": 1, "rude": 0}`.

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
        contract = training.kit.answer
        try:
            words = _key_words(training, self.map)
            log = self._columns(training) if self.columns else self._table(training)
            log = _without_the_key(self.name, log, words)
            answers = _answers(self, contract, log, words)
        except InputError as error:
            cause = f"the answers of {self.name}: {error.cause}"
            raise InputError(cause, file=error.file, line=error.line) from None
        if not answers:
            raise InputError(f"the answers of {self.name} are all empty")
        texts = {pack.id: pack.blind.content for pack in training.packs}
        return Fit(_Log(self.name, answers, texts), about=self.about, notices=log.notices)

    def _columns(self, training: Training) -> _Rows:
        named, fields = self.answers, training.kit.answer.model_fields
        if isinstance(named, str):
            named = {next(iter(fields)) if len(fields) == 1 else REPLY: named}
        if unknown := named.keys() - {*fields, *LOG_COLUMNS}:
            raise InputError(f"{min(unknown)} is not a field of the answer")
        cells = {pack.id: pack.hidden or {} for pack in training.packs}
        rows = {id: {n: row.get(c) for n, c in named.items()} for id, row in cells.items()}
        return _Rows(rows, training.separator)

    def _table(self, training: Training) -> _Rows:
        contract, source = training.kit.answer, self.answers
        if isinstance(source, str | PathLike):
            source = training.root / source if (training.root / source).exists() else Path(source)
        model = self.model or self.name
        table = read_log(source, LOG_COLUMNS, contract.model_fields, training.id_column, model)
        if table.errors:
            raise table.errors[0]
        names = {c: record_of(contract).field_for(c) or column_name(c) for c in table.columns}
        if not {*names.values()} & {*contract.model_fields, REPLY}:
            wanted = ", ".join(contract.model_fields)
            raise InputError(
                f"no column is named {REPLY} or like a field ({wanted})", file=table.file
            )
        found = rows_by_pack(table, training.packs, contract.model_fields, training.id_column)
        rows: dict[str, Cells] = {
            id: {names[column]: cell for column, cell in row.values.items()}
            for id, row in found.items()
        }
        notices = table.notices
        taught = {pack.id for pack in training.train}
        matched = {*map(id, found.values())}
        if strays := sum(id(row) not in matched and row.id not in taught for row in table.rows):
            text = f"{plural(strays, 'row')} of {self.name} match no document, and are left out."
            notices += (note("log-rows-unmatched", text, arm=self.name, rows=strays),)
        return _Rows(rows, table.rows[0].separator, notices)


@dataclass(frozen=True)
class _Answer:
    reply: RecordedReply
    given: Output | Unreadable
    confidence: float | None


def _key_words(training: Training, map: Mapping[Any, Any]) -> dict[str, KeyWords]:
    keys = {pack.id: pack.key for pack in training.packs if pack.key}
    words = {
        name: KeyWords(kind, {id: key[name] for id, key in keys.items() if name in key}, map)
        for name, kind in record_of(training.kit.answer).fields.items()
    }
    for given, label in map.items():
        if not any(given in own.meanings for own in words.values()):
            raise InputError(f"the map has {given}={label}, and the key has no label {label!r}")
    return words


def _without_the_key(arm: str, log: _Rows, words: Mapping[str, KeyWords]) -> _Rows:
    """Where a log has answers elsewhere too, a column named like a field may well be the key."""
    replied = {} if REPLY in words else log.column(REPLY)
    if both := sorted(name for name in words if log.column(name).keys() & replied.keys()):
        kept = {id: {n: row[n] for n in row if n not in words} for id, row in log.cells.items()}
        unread = ", ".join(f"`{name}`" for name in both)
        text = f"{arm} is scored on its `{REPLY}` column, and not on {unread}."
        said = note("log-scored-on-reply", text, arm=arm, unread=both)
        return replace(log, cells=kept, notices=(said, *log.notices))
    names = {name for row in log.cells.values() for name in row}
    others = {n: log.column(n) for n in names - {*words, *_FIGURES, *_FINISHES, "id"}}
    for name, own in words.items():
        if rivals := sorted(own.rivals(log.column(name), others)):
            raise InputError(
                f"its column `{name}` may be a copy of the key, with the answers in `{rivals[0]}`; "
                f"keep only the one that has the answers, and call it `{name}`"
            )
    return log


def _answers(
    arm: Recorded, contract: type[BaseModel], log: _Rows, words: Mapping[str, KeyWords]
) -> dict[str, _Answer]:
    written = (cell for name in _FIGURES for cell in log.column(name).values())
    options = table_options({c for c in written if isinstance(c, str)}, (), log.separator)
    answers = {}
    for id, cells in disambiguate(record_of(contract).fields, log.cells, log.separator).items():
        if answer := _read(arm, contract, id, cells, options):
            answers[id] = answer
    read = {id: a.given for id, a in answers.items() if isinstance(a.given, Output)}
    if 2 * len(read) < len(answers):
        first = next(answer for id, answer in answers.items() if id not in read)
        cause = f"most cannot be read, such as {shown(first.reply.text or '')}: {first.given}"
        raise InputError(f"{cause}. If they use other words than the key, give --map GIVEN=LABEL")
    for name, own in words.items():
        given = {id: one.fields for id, one in read.items() if name in one.fields}
        for fields in given.values():
            fields[name] = own.translated(fields[name])  # type: ignore[index]
        own.check_words({id: fields[name] for id, fields in given.items()})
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
    figures = [None if n in declared else _figure(id, cells, n, options) for n in _FIGURES]
    sent, written, usd, confidence = figures
    if usd is None and arm.model and sent is not None and written is not None:
        usage = Usage(fresh=int(sent), output=int(written))
        usd = project(usage, Model(name=arm.model, model=arm.model))
    meanings = sorted(f"{given}={label}" for given, label in arm.map.items())
    reply = RecordedReply(
        arm=arm.name,
        text=text,
        input_tokens=int(sent or 0),
        output_tokens=int(written or 0),
        usd=arm.usd_per_pack if usd is None else usd,
        source=digest([text, fields, figures, arm.usd_per_pack, arm.model, *meanings]),
    )
    if any(str(cells.get(name)).lower() in CUT_OFF for name in _FINISHES):
        return _Answer(reply, Unreadable("the reply was cut off"), None)
    if said or empty:
        return _Answer(reply, Output(fields), confidence)
    try:
        return _Answer(reply, read_reply(contract, text, words=list(arm.map)), confidence)
    except Unreadable as error:
        return _Answer(reply, error, None)


@dataclass(frozen=True, eq=False)
class _Log(Arm):
    """A log that has been read."""

    name: str
    answers: Mapping[str, _Answer]
    # What each pack said when it was answered: the same id on another text is another pack.
    texts: Mapping[str, str]

    def plan(self, pack: Pack[Any]) -> list[RecordedReply]:
        answer = self.answers.get(pack.id) if self.texts.get(pack.id) == pack.content else None
        return [answer.reply if answer else RecordedReply(arm=self.name)]

    def run(self, pack: Pack[Any], replies: Any) -> Confident:
        answer = self.answers[pack.id]
        return Confident(answer_or_raise(answer.given), answer.confidence)
