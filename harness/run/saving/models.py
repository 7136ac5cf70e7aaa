"""A model's settings in a saved folder. They hold no secret, only its variable's name."""

import json
import re
from dataclasses import fields, replace
from typing import Any

from pydantic import BaseModel

from harness.calls.config import HEADER_VARIABLE, ModelSettings
from harness.calls.settings import STUB, Model, model_from
from harness.errors import InputError
from harness.project import Project
from harness.run.saving.manifest import SavedModel

_FROM_A_VARIABLE = re.compile(rf"([A-Za-z]{{1,12}} )?{HEADER_VARIABLE.pattern}")
_SECRET_ENTRY = re.compile(r'"([^"]*(?:authorization|key|token|secret|password))": "', re.I)
# A shorter key is a placeholder, as local servers take, and may occur anywhere.
_SHORTEST_KEY = 8
# What the machine that runs a folder may change, since none of it changes an answer.
_LOCAL = {"base_url", "key_variable", "headers", "concurrency", "price"}
_LOCAL |= {"requests_per_minute", "tokens_per_minute"}


def saved_model(model: Model) -> SavedModel:
    """Defaults are written out too, so that a later release asks just what was graded."""
    if model.is_stub:
        return SavedModel()
    given = {setting.name: getattr(model, setting.name) for setting in fields(ModelSettings)}
    settings = {name: _plain(value) for name, value in given.items() if value is not None}
    settings.setdefault("temperature", "default")
    # Any header may be a credential, whatever its name.
    settings["headers"] = {
        name: value if _FROM_A_VARIABLE.fullmatch(value) else f"${{{_variable(model, name)}}}"
        for name, value in model.headers.items()
    }
    if entry := _SECRET_ENTRY.search(json.dumps(model.extra_body)):
        cause = f"{entry[1]} in the extra_body of {model.name} may be a secret, so it is not saved"
        raise InputError(f"{cause}; send it in a header, from a variable")
    written = json.dumps(settings)
    if any(len(secret) >= _SHORTEST_KEY and secret in written for secret in model.secrets):
        cause = f"the settings of {model.name} spell out its key, so they are not saved"
        raise InputError(f"{cause}; keep it in its variable alone")
    return SavedModel(settings=settings, stated=tuple(sorted(model.stated)))


def variables_of(saved: SavedModel) -> list[str]:
    named = HEADER_VARIABLE.findall(" ".join(saved.settings.get("headers", {}).values()))
    return list(filter(None, [saved.settings.get("key_variable"), *named]))


def opened_model(name: str, saved: SavedModel, here: Project) -> Model:
    """The model, with the keys and any address that the working folder gives it."""
    if not saved.settings:
        return STUB
    table = here.model_tables.get(name, {})
    if table.get("model", saved.settings["model"]) != saved.settings["model"]:
        table = {}
    local = {setting: table[setting] for setting in table.keys() & _LOCAL}
    settings = dict(saved.settings)
    if local.get("base_url", settings.get("base_url")) != settings.get("base_url"):
        settings.pop("key_variable", None)  # A key never follows a changed URL.
    return replace(model_from(here.file, name, settings | local), stated=frozenset(saved.stated))


def _variable(model: Model, header: str) -> str:
    return re.sub(r"\W", "_", f"HEADER_{model.name}_{header}").upper()


def _plain(value: Any) -> Any:
    return value.model_dump(exclude_defaults=True) if isinstance(value, BaseModel) else value
