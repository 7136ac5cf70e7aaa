"""Models and spending limits, from the presets, harness.toml, .env and the environment."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from harness.calls.config import (
    HEADER_VARIABLE,
    ModelSettings,
    ModelTables,
    Service,
    SettingsTable,
    checked,
    mistake,
)
from harness.calls.families import model_defaults
from harness.calls.services import PRESETS, SERVICES, Presets, origin, service_at, service_defaults
from harness.calls.variables import Variables
from harness.core.files import safe_name
from harness.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Model(ModelSettings):
    """Everything about one named model."""

    name: str
    is_stub: bool = False
    api_key: SecretStr | None = field(default=None, repr=False, compare=False)
    # The value of each variable that a header names, which is empty if it is not set.
    header_secrets: Mapping[str, SecretStr] = field(default_factory=dict, compare=False)
    # Where each setting came from. One that is absent here has its default.
    sources: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    # The settings that were given, and are no default of its service or family.
    stated: frozenset[str] = field(default=frozenset(), repr=False, compare=False)

    @property
    def from_variables(self) -> bool:
        return "HARNESS_" in self.sources.get("model", "")

    def where(self, setting: str) -> str:
        """Where the user sets one of its settings."""
        if self.from_variables:
            return f"HARNESS_{setting.upper()}"
        return f"{setting} under [models.{self.name}] in harness.toml"

    @property
    def secrets(self) -> list[str]:
        """Its key, and what its headers take from variables."""
        held = filter(None, (self.api_key, *self.header_secrets.values()))
        return [secret.get_secret_value() for secret in held]


@dataclass(frozen=True)
class Limits:
    """Caps on one run, and on one machine's UTC day. None is no cap."""

    max_usd: float | None = None
    max_calls: int | None = None
    daily_usd: float | None = None
    daily_calls: int | None = None

    @property
    def on_dollars(self) -> bool:
        return self.max_usd is not None or self.daily_usd is not None

    @property
    def is_unset(self) -> bool:
        """Whether there is no cap at all, so that the default ones hold."""
        return self == Limits()


@dataclass(frozen=True)
class Models:
    by_name: Mapping[str, Model]
    default: str | None
    limits: Limits
    # Whether the default is the one that HARNESS_MODEL names.
    default_is_variable: bool = False

    @property
    def names(self) -> list[str]:
        return sorted(self.by_name)

    def get(self, name: str) -> Model:
        """The model of that name. The id of a model will do, where only one model has it."""
        if name in self.by_name:
            return self.by_name[name]
        with_id = [model for model in self.by_name.values() if model.model == name]
        if len(with_id) == 1:
            return with_id[0]
        raise InputError(f"no model is named {name!r}; the names are {', '.join(self.names)}")


STUB = Model(
    name="stub",
    model="stub",
    nickname="stub",
    description="checks the wiring with no network; not a model",
    local=True,
    is_stub=True,
)


def load_models(
    root: Path,
    table: Mapping[str, Any],
    environ: Mapping[str, str] = os.environ,
    presets: Presets = PRESETS,
) -> Models:
    file = root / "harness.toml"
    tables = checked(
        ModelTables, file, {k: table[k] for k in table if k in ModelTables.model_fields}
    )
    variables = Variables(root / ".env", environ)
    models = {"stub": STUB}
    for name, preset in presets.items():
        models[name] = _build(name, preset, dict.fromkeys(preset, "preset"), variables)
    entries: Mapping[str, SettingsTable] = tables.models
    for name, entry in entries.items():
        own = {setting: value for setting, value in entry if value is not None}
        models[name] = _from_table(file, name, own, variables, presets)
    default = tables.default_model
    if chosen := _from_variables(variables, models):
        models[chosen.name] = chosen
    if default is not None and default not in models:
        names = ", ".join(sorted(models))
        raise mistake(file, ["default_model"], f"no model is named {default!r}; there are {names}")
    limits = Limits(**dict(tables.limits or {}))
    return Models(models, chosen.name if chosen else default, limits, chosen is not None)


def model_from(file: Path, name: str, table: Mapping[str, Any]) -> Model:
    """The model of one table alone, with no preset. Its key may be in a .env beside `file`."""
    entries: Mapping[str, SettingsTable] = checked(
        ModelTables, file, {"models": {name: table}}
    ).models
    own = {setting: value for setting, value in entries[name] if value is not None}
    return _from_table(file, name, own, Variables(file.with_name(".env"), os.environ), {})


def _from_table(
    file: Path, name: str, own: dict[str, Any], variables: Variables, presets: Presets
) -> Model:
    path = ["models", name]
    if name == "stub":
        raise mistake(file, path, "the name stub is built in; choose another")
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", name):
        raise mistake(file, path, "a name holds only letters, digits, '.', '_' and '-'")
    # A table with a preset's name adjusts that preset.
    preset = presets.get(name, {}) if own.get("service", name) == name else {}
    given = preset | own
    if "model" not in given:
        raise mistake(file, path, 'needs model = "ID", the id that the server knows it by')
    if "base_url" not in given | SERVICES[given.get("service", "compatible")]:
        hosted = ", ".join(service for service in SERVICES if "base_url" in SERVICES[service])
        raise mistake(file, path, f"needs a base_url, or a service that has one: {hosted}")
    if own.get("local") and "price" in own:
        raise mistake(file, [*path, "price"], "a local model costs nothing; remove one of the two")
    sources = dict.fromkeys(preset, "preset") | dict.fromkeys(own, file.name)
    model = _build(name, given, sources, variables)
    if model.off_peak and not model.off_peak.windows:
        raise mistake(file, [*path, "off_peak"], 'needs windows, such as ["16:30-00:30"]')
    return model


def _from_variables(variables: Variables, known: Mapping[str, Model]) -> Model | None:
    model_id, url = variables.get("HARNESS_MODEL"), variables.base_url()
    if not model_id:
        if url:
            raise variables.mistake("HARNESS_BASE_URL", "is set, so HARNESS_MODEL must be too")
        return None
    if model_id == "stub" or (model_id in known and not url):
        return known[model_id]
    provider = (variables.get("HARNESS_PROVIDER") or "openai").lower()
    if provider not in ("openai", "anthropic"):
        raise variables.mistake("HARNESS_PROVIDER", "must be openai or anthropic, the wire shape")
    given: dict[str, Any] = {"model": model_id, "provider": provider}
    given["server_id"] = variables.get("HARNESS_SERVER_ID")
    if url:
        given["base_url"] = url
    else:
        # With no URL of its own, a key has nowhere that it may go.
        given["service"] = "compatible" if variables.get("HARNESS_API_KEY") else provider
    if variables.has_key_for_base_url():
        given["key_variable"] = "HARNESS_API_KEY"
    sources = {
        setting: variables.source(variable)
        for setting in ("model", "provider", "base_url", "server_id")
        if variables.get(variable := f"HARNESS_{setting.upper()}")
    }
    return _build(safe_name(model_id), given, sources, variables)


def _build(
    name: str, given: Mapping[str, Any], sources: Mapping[str, str], variables: Variables
) -> Model:
    service: Service = given.get("service") or service_at(given["base_url"])
    defaults = service_defaults(service, given["model"])
    usual_url = defaults.get("base_url")
    if usual_url and origin(given.get("base_url", usual_url)) != origin(usual_url):
        defaults.pop("key_variable", None)  # A service's key never follows a changed URL.
    if "price" in given:
        defaults.pop("local", None)
    if given.get("local"):
        defaults["concurrency"] = 1
    family = model_defaults(service, given)
    values = {"nickname": name, "service": service, **defaults, **family, **given}
    if "off_peak" in given and "off_peak" in defaults and not given["off_peak"].windows:
        windows = {"windows": defaults["off_peak"].windows}
        values["off_peak"] = given["off_peak"].model_copy(update=windows)
    if values.get("temperature") == "default":
        values["temperature"] = None
    sources = {
        **dict.fromkeys(defaults, f"service {service}"),
        **dict.fromkeys(family, "model family"),
        **sources,
    }
    named = HEADER_VARIABLE.findall(" ".join(given.get("headers", {}).values()))
    secrets = {variable: SecretStr(variables.get(variable)) for variable in named}
    if key := variables.get(values.get("key_variable", "")):
        sources["api_key"] = variables.source(values["key_variable"])
        values["api_key"] = SecretStr(key)
    stated = frozenset(given)
    return Model(name=name, sources=sources, stated=stated, header_secrets=secrets, **values)
