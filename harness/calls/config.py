"""The tables of harness.toml that describe models and limits, and where a mistake in them lies."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, create_model

from harness.errors import InputError
from harness.values.annotations import record_of
from harness.values.containers import Record
from harness.values.tree import ValueType
from harness.words import suggestion

Service = Literal[
    "openai",
    "anthropic",
    "deepseek",
    "gemini",
    "openrouter",
    "azure",
    "ollama",
    "llama-cpp",
    "compatible",
]

# The cost bound, the stream reader and the cache key rely on these fields of a request.
_RESERVED = {"model", "messages", "system", "stream", "n", "max_tokens", "max_completion_tokens"}
SECRET_HEADER = re.compile(r"(authorization|(api|subscription)[-_]?key|token|secret)$", re.I)
HEADER_VARIABLE = re.compile(r"\$\{(\w+)\}")
_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_TIME = r"((?:[01]\d|2[0-3]):[0-5]\d|24:00)"
_WINDOW = re.compile(rf"(?:({'|'.join(_DAYS)})(?:-({'|'.join(_DAYS)}))? +)?{_TIME}-{_TIME}")
_DAY = 24 * 60


def check_url(url: str) -> str:
    """Check a base URL. Messages print it, so it may hold no secret; these do not echo it."""
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        sound = False
    if not sound or not re.fullmatch(r"[!-~]+", url):
        raise ValueError("must be a URL such as http://127.0.0.1:8000/v1")
    query = re.sub(r"^api-version=[\w.-]+$", "", parts.query)
    if "@" in parts.netloc or query or parts.fragment:
        raise ValueError(
            "must hold no user name, password or query but api-version; a key goes in a variable"
        )
    return url.rstrip("/")


def _check_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not re.fullmatch(r"[A-Za-z0-9_-]+", name) or not re.fullmatch(r"[ -~]+", value):
            raise ValueError("must hold names and values in plain ASCII, each on one line")
        if SECRET_HEADER.search(name) and not HEADER_VARIABLE.search(value):
            raise ValueError(f'{name} is a secret, so take it from a variable: "${{MY_KEY}}"')
    return headers


def _check_variable(name: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError("must be the name of a variable, such as MY_API_KEY, and never the key")
    return name


def _check_window(text: str) -> str:
    _minutes_in(text)
    return text


@cache
def _minutes_in(window: str) -> frozenset[int]:
    """The minutes of the week, from Monday 00:00, in a window. It may run past midnight."""
    match = _WINDOW.fullmatch(window.strip().lower())
    if not match or match[3] in (match[4], "24:00"):
        raise ValueError(f'{window!r} is not a window like "16:30-00:30" or "Sat-Sun 00:00-24:00"')
    first = _DAYS.index(match[1] or "mon")
    last = _DAYS.index(match[2] or match[1] or "sun")
    start, end = (int(time[:2]) * 60 + int(time[3:]) for time in (match[3], match[4]))
    days = range(first, first + (last - first) % 7 + 1)
    minutes = range(start, end if end > start else end + _DAY)
    return frozenset((day * _DAY + minute) % (7 * _DAY) for day in days for minute in minutes)


def _check_body(body: dict[str, Any]) -> dict[str, Any]:
    if taken := sorted(_RESERVED & body.keys()):
        raise ValueError(f"cannot set {taken[0]!r}, which the harness sets itself")
    try:
        json.dumps(body, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError("must hold only values that JSON can carry") from None
    return body


Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Seconds = Annotated[float, Field(gt=0, le=7 * 86400)]
Count = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(ge=1)]
Headers = Annotated[dict[str, str], AfterValidator(_check_headers)]
ExtraBody = Annotated[dict[str, Any], AfterValidator(_check_body)]


class SettingsTable(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


Kind = TypeVar("Kind", bound=SettingsTable)


class Price(SettingsTable):
    """Dollars a million tokens. Cache reads and writes cost as fresh input unless given."""

    input: Amount
    output: Amount
    cached: Amount | None = None
    cache_write: Amount | None = None


class OffPeak(SettingsTable):
    """Weekly windows of time in UTC, such as "16:30-00:30" or "Sat-Sun 00:00-24:00"."""

    windows: list[Annotated[str, AfterValidator(_check_window)]] = Field([], min_length=1)
    factor: Annotated[float, Field(ge=0, le=1)] | None = None
    only: bool = False

    def holds(self, when: datetime) -> bool:
        utc = when.astimezone(UTC)
        minute = utc.weekday() * _DAY + utc.hour * 60 + utc.minute
        return any(minute in _minutes_in(window) for window in self.windows)

    def next_opening(self, when: datetime) -> datetime:
        minute = when.replace(second=0, microsecond=0)
        while not self.holds(minute):
            minute += timedelta(minutes=1)
        return minute


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """What a `[models.NAME]` table may set. docs/paid-runs.md describes each."""

    model: Annotated[str, Field(min_length=1)]
    service: Service = "compatible"
    provider: Literal["openai", "anthropic"] = "openai"
    base_url: Annotated[str, AfterValidator(check_url)] | None = None
    server_id: str = ""
    key_variable: Annotated[str, AfterValidator(_check_variable)] | None = None
    headers: Headers = field(default_factory=dict, repr=False, hash=False)
    description: str = ""
    nickname: str = ""
    local: bool = False
    concurrency: Positive = 8
    requests_per_minute: Positive | None = None
    tokens_per_minute: Positive | None = None
    context_tokens: Positive | None = None
    first_event_seconds: Seconds = 120.0
    deadline_seconds: Seconds = 600.0
    attempts: Annotated[int, Field(ge=1, le=10)] = 4
    temperature: float | None = 0.0
    seed: int | None = None
    reasoning: Literal["off", "default"] = "off"
    extra_output_tokens: Count = 0
    schema_mode: Literal["json_schema", "json_object", "none"] = "json_schema"
    send_stop: bool = True
    cache_breakpoint: bool = True
    cap_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    extra_body: ExtraBody = field(default_factory=dict, hash=False)
    price: Price | None = None
    off_peak: OffPeak | None = field(default=None, hash=False)


# A table may leave any setting out, which then comes from the model's service or family.
_OPTIONAL: dict[str, Any] = {
    setting.name: (setting.type, None) for setting in fields(ModelSettings)
}
_OPTIONAL["temperature"] = (Amount | Literal["default"], None)
_ModelTable = create_model("_ModelTable", __base__=SettingsTable, **_OPTIONAL)


class LimitsTable(SettingsTable):
    max_usd: Amount | None = None
    max_calls: Count | None = None
    daily_usd: Amount | None = None
    daily_calls: Count | None = None


class ModelTables(SettingsTable):
    default_model: str | None = None
    models: dict[str, _ModelTable] = Field(default_factory=dict)  # type: ignore[valid-type]
    limits: LimitsTable | None = None


def checked(kind: type[Kind], file: Path, table: Mapping[str, Any]) -> Kind:
    """Settings in their types. The first mistake raises, with its line."""
    try:
        return kind.model_validate(table)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
    path = [step for step in first["loc"] if isinstance(step, str)]
    if path[0] == "models" and path[2:3] == ["temperature"]:
        raise mistake(file, path[:3], 'must be a number of 0 or more, or "default"')
    if first["type"] == "extra_forbidden":
        raise mistake(file, path, _unknown_key(kind, path))
    if first["type"] in ("model_type", "dict_type"):
        raise mistake(file, path, "must be a table")
    cause = first["msg"].removeprefix("Value error, ").replace("Input should", "must")
    raise mistake(file, path, "is missing" if first["type"] == "missing" else cause)


def _unknown_key(owner: Any, path: Sequence[str]) -> str:
    if path[-1] == "api_key" or (path[-1] == "key" and owner is ModelTables):
        return "a key never goes in this file; put it in a variable and set key_variable"
    table: ValueType = record_of(owner)
    for step in path[:-1]:
        table = table.entry(step)
    known = [name for kind in table.members if isinstance(kind, Record) for name in kind.fields]
    if len(path) == 1:
        # The top of the file is read in two parts.
        known += [name for name in ModelTables.model_fields if name not in known]
    return f"unknown setting; {suggestion(path[-1], known, 'the known ones are')}"


def mistake(file: Path, path: Sequence[str], cause: str) -> InputError:
    return InputError(f"{'.'.join(path)}: {cause}", file=file, line=_line_of(file, path))


def _line_of(file: Path, path: Sequence[str]) -> int | None:
    """The line that sets `path`, or else its nearest table. tomllib keeps no positions."""
    try:
        lines = file.read_text("utf-8-sig", "replace").split("\n")
    except OSError:
        return None
    table: list[str] = []
    best, best_depth = None, 0
    for number, line in enumerate(lines, 1):
        if header := re.match(r"\s*\[+([^\]]+)\]+\s*(#.*)?$", line):
            here = table = _steps(header[1])
        elif key := re.match(r"""\s*([\w."' -]+)=""", line):
            here = table + _steps(key[1])
        else:
            continue
        depth = min(len(here), len(path))
        if here[:depth] == list(path[:depth]) and depth > best_depth:
            best, best_depth = number, depth
    return best


def _steps(dotted: str) -> list[str]:
    return ["".join(step) for step in re.findall(r""""([^"]*)"|'([^']*)'|([\w-]+)""", dotted)]
