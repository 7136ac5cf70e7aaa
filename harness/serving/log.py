"""The file in which a predictor records what it answered. It holds users' rows.

Each line names the format and its version, and holds one record. So logs may be cut, rotated or
joined at any line, and a line that a crash left unfinished costs no other.
"""

import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, cast

from filelock import FileLock

from harness.core.files import digest, naming
from harness.core.pack import Answer
from harness.core.printing import one_line
from harness.errors import InputError
from harness.records.formats import VERSION, check_format, compact, load_record
from harness.values.plain import jsonable

FORMAT = "answer-log"
_START = re.compile(rb'\W*format": ?"answer-log"')
_OWNER_ONLY = 0o600
_LOCK_SECONDS = 10

# What a free answer is held against: the next stage's answer, or the right one.
Against = Literal["answer", "label"]


@dataclass(frozen=True, kw_only=True)
class Shipped:
    """A saved version, and what `harness compare` needs to train its successor."""

    saved: str
    arm: str
    model: str = ""
    # By field: its kind as --type takes it, or "" to have it inferred.
    fields: Mapping[str, str]
    next_stage: str = ""
    next_is_person: bool = False
    # By name, as `CompareOptions` has them.
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One row that a predictor was given."""

    saved: str
    time: str
    # Empty for a row that could not be read, which says nothing of the arm.
    inputs: Mapping[str, Any]
    # The row's own, if it came with one.
    id: str = ""
    # Where a free stage kept the row. Nothing may learn from it.
    free_answer: Answer | None = None
    confidence: float | None = None
    unfamiliar: bool = False
    # Whether it was drawn for the audit, by chance alone.
    audited: bool = False
    # From the first stage that is not free: for a row that was passed on, or for the audit.
    answer: Answer | None = None
    # From a person.
    label: Answer | None = None
    error: str = ""
    # None where a call was made elsewhere, or has no price.
    usd: float | None = None
    audit_usd: float | None = None

    @property
    def is_free(self) -> bool:
        return self.free_answer is not None

    @property
    def key(self) -> str:
        """Shared by rows with the same inputs. The letter stops a spreadsheet reading a number."""
        return f"r{digest(self.inputs)}"


@dataclass(frozen=True, kw_only=True)
class Returned:
    """An answer or label that came later, for the entries of one key. The last one stands."""

    key: str
    against: Against
    values: Answer


Record = Shipped | Entry | Returned
_NAMES: dict[type[Record], str] = {Shipped: "shipped", Entry: "entry", Returned: "returned"}


@dataclass
class Log:
    file: Path
    # By saved version.
    shipped: dict[str, Shipped] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)
    unread: list[Entry] = field(default_factory=list)
    returned: dict[tuple[str, Against], Answer] = field(default_factory=dict)
    torn_lines: int = 0

    def second(self, entry: Entry, against: Against) -> Answer | None:
        """The next stage's answer to a row, or its label, whenever that came."""
        logged = entry.answer if against == "answer" else entry.label
        return self.returned.get((entry.key, against), logged) if self.returned else logged


def is_log(file: Path) -> bool:
    if not file.is_file():
        return False
    with naming(file), file.open("rb") as stream:
        return any(_START.match(stream.readline(1 << 20)) for _ in range(2))


def owner_only(path: str, flags: int) -> int:
    """An opener for a file that holds users' rows."""
    return os.open(path, flags, _OWNER_ONLY)


def append(file: Path, records: Iterable[Record], heading: Shipped | None = None) -> None:
    """Add records, from any thread or process. A file that is empty gets `heading` first."""
    lines = "".join(map(_line, records))
    with (
        FileLock(f"{file}.lock", timeout=_LOCK_SECONDS, mode=_OWNER_ONLY),
        open(file, "ab+", opener=owner_only) as stream,
    ):
        if stream.seek(0, os.SEEK_END):
            stream.seek(-1, os.SEEK_END)
            start = "" if stream.read(1) == b"\n" else "\n"
        else:
            # Whatever rotates logs may have made it, for all to read.
            file.chmod(_OWNER_ONLY)
            start = _line(heading) if heading else ""
        stream.write(f"{start}{lines}".encode())


def _line(record: Record) -> str:
    parts = {n: v for n, v in vars(record).items() if v is not None and v is not False and v != ""}
    line = {"format": FORMAT, "version": VERSION, _NAMES[type(record)]: jsonable(parts)}
    return compact(line) + "\n"


def read_log(file: Path) -> Log:
    log = Log(file)
    with naming(file), file.open("rb") as stream:
        if stream.peek(1) and not is_log(file):
            raise InputError("this is not a predictor's log; `log=` or --log writes one")
        for number, line in enumerate(stream, 1):
            try:
                stored = json.loads(line)
            except ValueError:
                log.torn_lines += bool(line.strip())
                continue
            match record := _record(stored, file, number):
                case Shipped():
                    log.shipped[record.saved] = record
                case Entry() if not record.inputs:
                    log.unread.append(record)
                case Entry():
                    log.entries.append(record)
                case Returned():
                    log.returned[record.key, record.against] = record.values
    if log.unread and not log.entries:
        raise InputError(f"no row could be read: {one_line(log.unread[-1].error)}", file=file)
    if not log.entries:
        raise InputError("no row has been logged here yet", file=file)
    return log


def _record(stored: Any, file: Path, line: int) -> Record:
    try:
        check_format(stored, FORMAT, file)
        for kind, name in _NAMES.items():
            if name in stored:
                return cast(Record, load_record(kind, stored[name]))
        raise ValueError("it holds no record")
    except InputError as error:
        raise InputError(error.cause, file=file, line=line) from None
    except ValueError as error:
        raise InputError(f"damaged {FORMAT} line: {error}", file=file, line=line) from None
