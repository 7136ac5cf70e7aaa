"""All that lets an earlier release's files open, and its replies serve.

Stored data depends on each function here, so what one gives for old data never changes.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from harness.calls.cache import (
    ReplyCache,
    function_key,
    reasoning_fields,
    reply_settings,
    request_key,
    versioned_key,
)
from harness.calls.families import family
from harness.calls.services import PRESETS, Presets
from harness.calls.settings import Model
from harness.core.arms import FunctionCall
from harness.core.files import digest, safe_name, write_atomic
from harness.core.pack import NO_TEXT, Pack
from harness.core.prompt import Prompt
from harness.core.state_dir import state_dir
from harness.errors import NoText, Unreadable

Entry = TypeVar("Entry", bound=Any)

_FORMER_PRESETS = {"anthropic": "claude-haiku-4-5"}
# What version 2 knew of models. Its keys depend on these.
_REASONS_2 = r"o\d|gpt-([5-9]|[12]\d)"
_THINKS_2 = rf"{_REASONS_2}|claude-(mythos|[a-z]+-[5-9])|gemini-(2\.5|[3-9]|[a-z-]+latest)"
_CAN_STOP_2 = r"gpt-(?!6\.[12]-sol|5\.1-codex)(5\.\d|[6-9]|1\d)(?!.*-(pro|astra))|gemini-2\.5-flash"


def presets(
    accepted: Sequence[tuple[str, str]], caches: Sequence[ReplyCache], tables: Mapping[str, Any]
) -> Presets:
    """The presets, each with its former model where that is the one that a project bought from.

    `accepted` has the name and the id of each model in the baseline.
    """
    from harness.calls.outstanding import outstanding

    def bought_from(model_id: str) -> bool:
        stored = any(safe_name(model_id) in cache.folders() for cache in caches)
        return stored or any(batch.model == model_id for batch in outstanding(caches))

    found = dict(PRESETS)
    for name, former in _FORMER_PRESETS.items():
        if ids := {id for known, id in accepted if known == name}:
            keep = former in ids
        elif bought_from(PRESETS[name]["model"]):
            # With replies from both, the former's may be those of a model of the project's own.
            keep = bought_from(former) and not _names(tables, former)
        else:
            keep = bought_from(former)
        if keep:
            found[name] = PRESETS[name] | {"model": former}
    return found


def _names(tables: object, model_id: str) -> bool:
    """Whether a `[models.NAME]` table has this id. The tables have not been checked yet."""
    listed = tables.values() if isinstance(tables, dict) else ()
    return any(isinstance(table, dict) and table.get("model") == model_id for table in listed)


def request_keys(model: Model, prompt: Prompt, repeat: int = 0) -> tuple[str, ...]:
    """Where a new reply is stored, and then where earlier releases stored the same request's."""
    return tuple(asked_by_key(model, prompt, repeat))


def asked_by_key(model: Model, prompt: Prompt, repeat: int = 0) -> dict[str, tuple[Model, Prompt]]:
    """Each key that a request's reply may have, newest first, with what was asked under it."""
    wordings = (prompt, *prompt.formerly)
    found: dict[str, tuple[Model, Prompt]] = {}
    for wording in wordings:
        found.setdefault(request_key(model, wording, repeat), (model, wording))
    second, fields = _as_in_version_2(model)
    for wording in wordings:
        settings = reply_settings(second, wording) | {"reasoning_fields": fields}
        found.setdefault(versioned_key(2, settings, wording, repeat), (second, wording))
    first = _with_defaults_of_version_1(model)
    for wording in wordings:
        key = versioned_key(1, reply_settings(first, wording), wording, repeat)
        found.setdefault(key, (first, wording))
    return found


def _as_in_version_2(model: Model) -> tuple[Model, dict[str, Any]]:
    """The model with that version's defaults, and the fields that turned its reasoning off."""
    name = family(model.model)
    if name.startswith("claude-"):  # Nothing has changed for these.
        return model, reasoning_fields(model)
    thinks = re.match(_THINKS_2, name)
    always = thinks and not re.match(_CAN_STOP_2, name)
    room = always or (model.reasoning == "default" and (thinks or model.service == "deepseek"))
    temperature = None if re.match(_REASONS_2, name) else 0.0
    second = _with_defaults(model, temperature=temperature, extra_output_tokens=4096 if room else 0)
    effort = "low" if always else "none"
    fields: dict[str, Any]
    if model.reasoning == "default":
        fields = {}
    elif model.provider == "anthropic" or model.service == "deepseek":
        fields = {"thinking": {"type": "disabled"}}
    elif model.service == "openrouter":
        fields = {"reasoning": {"effort": effort}}
    elif model.service == "llama-cpp":
        fields = {"chat_template_kwargs": {"enable_thinking": False}}
    else:
        fields = {"reasoning_effort": effort} if thinks or model.service == "ollama" else {}
    return second, fields


def _with_defaults_of_version_1(model: Model) -> Model:
    reasons = re.match(r"o\d|gpt-([5-9]|\d\d)", model.model)
    fixed = reasons or re.match(r"claude-[a-z]+-(4-[7-9](?!\d)|[5-9])", model.model)
    temperature = None if fixed else 0.0
    return _with_defaults(
        model, temperature=temperature, send_stop=not reasons, extra_output_tokens=0
    )


def _with_defaults(model: Model, **defaults: Any) -> Model:
    changed = {
        setting: value
        for setting, value in defaults.items()
        if setting not in model.stated and value != getattr(model, setting)
    }
    return replace(model, **changed) if changed else model


def function_keys(kit: str, call: FunctionCall, pack: Pack[Any], repeat: int) -> tuple[str, ...]:
    """Where a user's function's answer is stored: by id and text, and in version 1 by text."""
    return tuple(
        function_key(kit, call.arm, call.version, digest(identity, 32), repeat)
        for identity in ([pack.id, pack.content], pack.content)
    )


def is_first_code(kit: str, call: FunctionCall) -> bool:
    """Whether a pipeline is as this machine first saw it, so that its older answers still serve.

    Versions 1 and 2 stored an answer with no word of the code that gave it.
    """
    path = state_dir() / "pipelines" / digest([call.file, kit, call.arm, call.version])
    try:
        if not path.exists():
            write_atomic(path, call.code)
        return path.read_text("utf-8") == call.code
    except OSError:
        return True


def unreadable(stored: str) -> Unreadable:
    """What a user's function raised. Its stored reply tells a scan by this one sentence alone."""
    return NoText(stored) if stored == NO_TEXT else Unreadable(stored)


def file_column(file: Any, inputs: Sequence[str] | None) -> Any:
    """A kit's `file` setting. Version 1 had no `inputs`, and sent file names as text."""
    if file is None and inputs is None:
        return ""
    return file


def arm_file(folder: Path, arm: str) -> Path:
    """Versions 1 and 2 had a baseline file for each arm. It serves until that arm is accepted."""
    return folder / f"{safe_name(arm)}.jsonl"


def is_whole_row(line: Any) -> bool:
    """Whether a baseline's line is from such a file."""
    return isinstance(line, dict)


def row(stored: dict[str, Any]) -> dict[str, Any]:
    """A stored row with today's parts."""
    stored.pop("version", None)  # Version 2 marked the rows that version 1 had graded.
    if stored.get("detail", "").startswith("context: "):  # Both marked borrowed rows so.
        stored.update(detail="", borrowed=True)
    return stored


def is_outside_the_choices(reason: str) -> bool:
    """Whether a row's misfit has the code "not-a-choice". Rows store a misfit's words alone."""
    return "is not one of" in reason


def header(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A stored header with today's parts. Version 2's notices were bare sentences."""
    notices = [
        {"code": "stored", "severity": "note", "text": notice}
        if isinstance(notice, str)
        else notice
        for notice in stored.get("notices", ())
    ]
    return {**stored, "notices": notices, "arms": list(map(_with_gates, stored.get("arms", ())))}


def _with_gates(arm: Mapping[str, Any]) -> dict[str, Any]:
    """Version 2's chains had two stages, and one threshold on the first one's confidence."""
    routes = [dict(route) for route in arm.get("routes", ())]
    for route in routes:
        if "gates" not in route:
            route["stages"] = [arm.get("first", ""), arm.get("shares", "")]
            route["gates"] = [{"threshold": route.pop("threshold", None)}]
    return {**arm, "routes": routes}


def history_files(folder: Path) -> list[Path]:
    """Version 1 kept a whole kit's history in one file, beside where its folder now is."""
    return list(folder.parent.glob(f"{folder.name}.jsonl"))


def comparable_entry(stored: Entry, now: Entry) -> Entry:
    """A stored history entry, to compare with a new one. Version 1's digest was of other things."""
    if stored.order:
        return stored
    return replace(stored, result=now.result)
