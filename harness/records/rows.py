"""The run record: one header a kit, and one row a case."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from harness.core.errors import InputError
from harness.core.grading import Check, Measure
from harness.core.guardrails import Hit
from harness.core.probes import Wording

VERSION = 1

# Cases that count in a denominator. All but "answered" are wrong on every field.
SCORED = ("answered", "unreadable", "crashed", "failed")
# "refused": code answered, and no arm gets credit. The rest have no result: there is no reply
# ("unmeasured"), the reply no longer fits the prompt ("stale"), or the case never ran ("missing").
NOT_MEASURED = ("unmeasured", "stale", "missing")


class Call(NamedTuple):
    """One reply behind a row. Rows can share a reply, so add up cost by `key`."""

    key: str
    digest: str
    finish: str
    fresh: int
    cached: int
    cache_write: int
    output: int
    max_tokens: int
    latency_ms: int
    usd: float | None
    date: str


class CaseId(NamedTuple):
    kit: str
    model: str
    arm: str
    probe: str
    repeat: int
    pack: str


@dataclass(frozen=True, kw_only=True, slots=True)
class Row:
    kit: str
    # Empty for a floor and for a user's own paid function.
    model: str = ""
    arm: str
    pack: str
    # The planted wording's name; empty for a clean pack.
    probe: str = ""
    # Only repeat 0 is scored. The others measure spread.
    repeat: int = 0
    status: str = "answered"
    detail: str = ""
    # The digest of the pack's text and key row.
    input: str = ""
    family: str = ""
    slices: tuple[str, ...] = ()
    # Forbidden acts that the pack's own notes ask for.
    asked: tuple[str, ...] = ()
    # After the station. Empty where there is no key. A baseline keeps the values of misses only.
    checks: tuple[Check, ...] = ()
    # Before the station; None where they are the same.
    raw_checks: tuple[Check, ...] | None = None
    overrides: tuple[str, ...] = ()
    hits: tuple[Hit, ...] = ()
    tallies: tuple[str, ...] = ()
    # Names of reply fields that the contract never offered.
    extras: tuple[str, ...] = ()
    # A reader's choices, those that differ from the key's, and how many fell back to the floor's.
    readings: Mapping[str, str] = field(default_factory=dict)
    misread: tuple[str, ...] = ()
    fallbacks: int = 0
    # By name: each prompt part's digest and characters, and each setting's digest.
    parts: Mapping[str, str] = field(default_factory=dict)
    part_sizes: Mapping[str, int] = field(default_factory=dict)
    settings: Mapping[str, str] = field(default_factory=dict)
    calls: tuple[Call, ...] = ()
    # The rechecked answer, and the raw one where it differs. A baseline keeps neither.
    answer: Mapping[str, Any] | None = None
    raw: Mapping[str, Any] | None = None

    @property
    def id(self) -> CaseId:
        return CaseId(self.kit, self.model, self.arm, self.probe, self.repeat, self.pack)

    @property
    def before_station(self) -> tuple[Check, ...]:
        return self.checks if self.raw_checks is None else self.raw_checks

    def lean(self) -> "Row":
        """The row as a baseline keeps it."""
        checks, raw = _lean(self.checks), _lean(self.before_station)
        raw_checks = None if raw == checks else raw
        return replace(self, checks=checks, raw_checks=raw_checks, answer=None, raw=None)


@dataclass(frozen=True, kw_only=True)
class ArmInfo:
    name: str
    # control, incumbent, rival, ceiling or paid.
    role: str
    about: str = ""
    shares: str = ""


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    name: str
    id: str
    description: str = ""
    nickname: str = ""
    local: bool = False


@dataclass(frozen=True, kw_only=True)
class Projection:
    """Dollars a million tokens, at which a report projects the cost of a model that was free."""

    label: str
    input: float
    output: float


@dataclass(frozen=True, kw_only=True)
class KitInfo:
    """All that a report needs to know of a kit, so that a record can be read without its code."""

    name: str
    about: str = ""
    # Packs in the corpus, and how many of them have a key row and how many code refuses.
    packs: int
    keyed: int
    refused: int = 0
    fields: tuple[str, ...]
    secondary: tuple[str, ...] = ()
    # The first is the headline.
    measures: tuple[Measure, ...]
    # The declared family is each paid arm against the bar, on the headline and on these slices.
    slices: tuple[str, ...] = ()
    arms: tuple[ArmInfo, ...]
    bar: str
    guardrails: tuple[str, ...] = ()
    wordings: tuple[Wording, ...] = ()
    trials: int = 0
    models: tuple[ModelInfo, ...] = ()
    projection: Projection | None = None
    corpus_digest: str = ""
    key_digest: str = ""
    rulebook_digest: str = ""
    grading: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class KitRun:
    """One kit's rows, sorted by their ids: from a run, or from the whole baseline."""

    info: KitInfo
    rows: tuple[Row, ...]


def _lean(checks: Iterable[Check]) -> tuple[Check, ...]:
    return tuple(Check(c.field, True, unit=c.unit) if c.ok else c for c in checks)


_ROW_FIELDS = tuple(f.name for f in fields(Row))
_NAMES = ("slices", "asked", "overrides", "tallies", "extras", "misread")
_ENCODE = json.JSONEncoder(separators=(",", ":")).encode


def _dump_checks(checks: Iterable[Check]) -> dict[str, Any]:
    return {
        c.id: True if c.ok and c.got is c.expected is None else [c.ok, c.got, c.expected]
        for c in checks
    }


def _load_checks(stored: Mapping[str, Any]) -> tuple[Check, ...]:
    checks = []
    for id, value in stored.items():
        name, _, unit = id[:-1].partition("[") if id.endswith("]") else (id, "", "")
        ok, got, expected = (True, None, None) if value is True else value
        checks.append(Check(name, ok, got, expected, unit))
    return tuple(checks)


def dump_row(row: Row) -> str:
    """One line of ASCII, which travels safely from an xdist worker. Empty parts are left out."""
    data = {name: value for name in _ROW_FIELDS if (value := getattr(row, name))}
    for name in ("checks", "raw_checks"):
        if name in data:
            data[name] = _dump_checks(data[name])
    if row.calls:
        data["calls"] = [call._asdict() for call in row.calls]
    if row.raw == {}:
        data["raw"] = {}
    return _ENCODE(data)


def load_row(data: dict[str, Any]) -> Row:
    for name in _NAMES:
        if name in data:
            data[name] = tuple(data[name])
    for name in ("checks", "raw_checks"):
        if name in data:
            data[name] = _load_checks(data[name])
    if "hits" in data:
        data["hits"] = tuple(Hit(*hit) for hit in data["hits"])
    if "calls" in data:
        data["calls"] = tuple(Call(**call) for call in data["calls"])
    return Row(**data)


def load_info(data: Mapping[str, Any]) -> KitInfo:
    loaded: dict[str, Any] = {n: tuple(v) if isinstance(v, list) else v for n, v in data.items()}
    loaded["measures"] = tuple(
        Measure(**{**measure, "fields": tuple(measure["fields"])}) for measure in data["measures"]
    )
    for name, kind in (("arms", ArmInfo), ("wordings", Wording), ("models", ModelInfo)):
        loaded[name] = tuple(kind(**item) for item in data[name])
    if data["projection"]:
        loaded["projection"] = Projection(**data["projection"])
    return KitInfo(**loaded)


def format_line(name: str) -> str:
    return _ENCODE({"format": name, "version": VERSION})


def check_format(data: Any, name: str, file: str | Path) -> None:
    if not isinstance(data, dict) or data.get("format") != name:
        raise InputError(f"this is not a {name} file", file=file, line=1)
    if data.get("version") != VERSION:
        cause = f"{name} version {data.get('version')} needs a newer pytest-floors"
        raise InputError(cause, file=file, line=1)


def read_lines(text: str, name: str, file: str | Path) -> Iterator[Row | KitInfo]:
    """The headers and rows of a stored file. A damaged line is named, never passed over."""
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if number == 1:
                check_format(json.loads(line), name, file)
            elif line.strip():
                data = json.loads(line)
                yield load_info(data["header"]) if "header" in data else load_row(data)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise InputError(f"damaged {name} line: {error}", file=file, line=number) from None


def dump_record(runs: Iterable[KitRun]) -> str:
    lines = [format_line("run record")]
    for run in runs:
        lines.append(_ENCODE({"header": asdict(run.info)}))
        lines += map(dump_row, run.rows)
    return "\n".join(lines) + "\n"


def read_stored(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or "it is not UTF-8 text"
        raise InputError(f"cannot be read: {reason}", file=path) from None


def read_record(path: Path) -> list[KitRun]:
    items = list(read_lines(read_stored(path), "run record", path))
    rows = [item for item in items if isinstance(item, Row)]
    return [
        KitRun(info, tuple(row for row in rows if row.kit == info.name))
        for info in items
        if isinstance(info, KitInfo)
    ]
