"""harness.toml. Its models and limits are read by `harness.calls.settings`."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, PositiveInt

from harness.calls.config import ModelTables, SettingsTable, checked, mistake
from harness.core.decoding import read_text
from harness.core.grading import Grading
from harness.core.stakes import Stakes
from harness.errors import InputError

FILE = "harness.toml"
VERSION = 1


class StakesTable(SettingsTable):
    volume: float = Stakes.volume
    wrong: Any = None
    mistakes: dict[str, Any] = Field(default_factory=dict)


class KitTable(SettingsTable):
    module: str
    packs: str | None = None
    key: str | None = None
    train: str | None = None
    # These are a Dataset's options, and it checks them.
    labels: Any = None
    inputs: Any = None
    id: str | None = None
    split: Any = None
    cluster: str | None = None
    file: str | Literal[False] | None = None
    encoding: str | None = None
    agreement: float | None = None
    repeat: dict[str, PositiveInt] = Field(default_factory=dict)
    measures: list[str] | None = None
    models: list[str] = Field(default_factory=list)
    leave_out: list[str] = Field(default_factory=list)
    stakes: StakesTable | None = None
    margin: float = Field(default=0.02, ge=0, lt=1)
    # Rows a month, where there are no stakes to say so.
    volume: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    current: str | None = None


class GradingTable(SettingsTable):
    quote_cover: float = Field(default=Grading.quote_cover, gt=0, le=1)
    quote_focus: float = Field(default=Grading.quote_focus, gt=0, le=1)


class ProjectionTable(SettingsTable):
    label: str
    input: float = Field(ge=0)
    output: float = Field(ge=0)


class Settings(SettingsTable):
    version: int = VERSION
    kits: dict[str, KitTable] = Field(default_factory=dict)
    grading: GradingTable | None = None
    projection: ProjectionTable | None = None
    # Whether an HTML report may quote the rows.
    row_text: bool = True


def read_toml(file: Path) -> dict[str, Any]:
    if not file.is_file() or not file.read_bytes().strip():
        return {}
    try:
        return tomllib.loads(read_text(file))
    except tomllib.TOMLDecodeError as error:
        place = re.search(r" \(at line (\d+), column \d+\)", str(error))
        cause = str(error).replace(place[0], "") if place else str(error)
        raise InputError(cause, file=file, line=int(place[1]) if place else None) from None


def read_settings(file: Path, table: dict[str, Any]) -> Settings:
    if table.get("version", VERSION) != VERSION:
        raise mistake(file, ["version"], f"this release reads version {VERSION}; upgrade it")
    return checked(
        Settings, file, {k: table[k] for k in table if k not in ModelTables.model_fields}
    )


def as_toml(
    name: Sequence[str], table: Mapping[str, Any], number: Callable[[float], str] = repr
) -> str:
    """A table as harness.toml would have it, less the settings that are not set."""

    def key(text: str) -> str:
        return text if re.fullmatch(r"[\w-]+", text, re.ASCII) else value(text)

    def value(given: Any) -> str:
        if isinstance(given, Mapping):
            return f"{{ {', '.join(pairs(given))} }}"
        return number(given) if type(given) is float else json.dumps(given, ensure_ascii=False)

    def pairs(given: Mapping[str, Any]) -> list[str]:
        return [f"{key(k)} = {value(v)}" for k, v in given.items() if v not in (None, {})]

    return "\n".join([f"[{'.'.join(map(key, name))}]", *pairs(table)])
