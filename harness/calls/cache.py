"""The reply cache: what names a request, and one readable file for each reply."""

import json
import re
from collections.abc import Iterator
from dataclasses import MISSING, asdict, dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, StrictBool, TypeAdapter, ValidationError

from harness.calls.families import reasoning_off
from harness.calls.settings import Model
from harness.core.files import digest, safe_name, write_atomic
from harness.core.prompt import Prompt
from harness.errors import InputError

VERSION = 1
SET_ASIDE = "set-aside"
_KEY_LENGTH = 24
_REPLY_FILE = re.compile(rf"[0-9a-f]{{{_KEY_LENGTH}}}\.json")
_MEND = "restore it from version control, or delete it and buy it again"

_Count = Annotated[int, Field(strict=True, ge=0)]
# A price that was stored as 0 must not become 0.0, which would change the reply's digest.
_Dollars = _Count | Annotated[float, Field(strict=True, ge=0, allow_inf_nan=False)]


def reply_settings(model: Model, prompt: Prompt) -> dict[str, Any]:
    """All but the messages that can change a reply. Every stored key depends on this form."""
    schema = None if model.schema_mode == "none" else prompt.schema
    return {
        "provider": model.provider,
        "model": model.model,
        "temperature": None if model.temperature is None else float(model.temperature),
        "seed": model.seed,
        "reasoning": model.reasoning,
        "max_tokens": prompt.max_tokens + model.extra_output_tokens,
        "schema_mode": None if schema is None else model.schema_mode,
        # As text, because a server writes the fields in the schema's order.
        "schema": json.dumps(dict(schema))
        if schema is not None and model.schema_mode == "json_schema"
        else None,
        "stop": list(prompt.stop) if model.send_stop else [],
        "extra_body": dict(model.extra_body),
    }


def reasoning_fields(model: Model) -> dict[str, Any]:
    off = model.reasoning == "off"
    return reasoning_off(model.service, model.provider, model.model) if off else {}


def request_key(model: Model, prompt: Prompt, repeat: int = 0) -> str:
    """Where a new reply is stored. It covers what "reasoning off" means for this model."""
    settings = reply_settings(model, prompt) | {"reasoning_fields": reasoning_fields(model)}
    return versioned_key(2, settings, prompt, repeat)


def versioned_key(version: int, settings: dict[str, Any], prompt: Prompt, repeat: int) -> str:
    messages = [[message["role"], message["content"]] for message in prompt.messages()]
    return digest(["request", version, settings, messages, repeat], _KEY_LENGTH)


def function_key(kit: str, arm: str, version: str | int, pack_digest: str, repeat: int = 0) -> str:
    return digest(["function", 1, kit, arm, str(version), pack_digest, repeat], _KEY_LENGTH)


@dataclass(frozen=True)
class Usage:
    """Token counts. The three kinds of input do not overlap."""

    fresh: _Count = 0
    cached: _Count = 0
    cache_write: _Count = 0
    output: _Count = 0

    @property
    def input(self) -> int:
        return self.fresh + self.cached + self.cache_write

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.fresh + other.fresh,
            self.cached + other.cached,
            self.cache_write + other.cache_write,
            self.output + other.output,
        )


@dataclass(frozen=True, kw_only=True)
class Reply:
    """What one call gave. A `usd` of None is unknown, and so are tokens if `max_tokens` is 0.

    A part that is added needs a default, and is stored only when it is set.
    """

    key: str
    model: str
    text: str
    finish: str
    usage: Usage
    latency_ms: _Count
    date: str
    usd: _Dollars | None
    max_tokens: _Count
    # It was bought at the batch price, and its latency is not known.
    batch: StrictBool = False
    # Of a pipeline's call: the request's body and the reply's. Of its answer: which calls it made.
    sent: str = ""
    raw: str = ""
    calls: str = ""
    # A digest of the address that gave it, and the model's name in the settings at the time.
    server: str = ""
    bought_as: str = ""

    @cached_property
    def digest(self) -> str:
        """What pins and baselines know it by, so it covers these parts and never any other."""
        named = ("key", "model", "text", "finish", "latency_ms", "date", "usd", "max_tokens")
        counts = ("fresh", "cached", "cache_write", "output")
        usage = {name: getattr(self.usage, name) for name in counts}
        return digest({name: getattr(self, name) for name in named} | {"usage": usage})


_DEFAULTS = {part.name: part.default for part in fields(Reply) if part.default is not MISSING}


def file_text(reply: Reply, reason: str | None = None) -> str:
    """A reply as it is stored. One with a reason is set aside."""
    parts = {k: v for k, v in asdict(reply).items() if v != _DEFAULTS.get(k, MISSING)}
    stored = {"version": VERSION, **({"reason": reason} if reason else {}), **parts}
    return json.dumps(stored, indent=2, ensure_ascii=False) + "\n"


def read_file(path: Path) -> tuple[Reply, str | None] | None:
    """A stored reply and the reason that it was set aside, or None if there is no such file."""
    try:
        stored = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", file=path) from None
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", None)
        raise InputError(f"damaged reply, not JSON; {_MEND}", file=path, line=line) from None
    version = stored.get("version") if isinstance(stored, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise InputError(f"is in format {version}; upgrade pytest-floors to read it", file=path)
    if version not in range(1, VERSION + 1):
        raise _damaged(path, "version")
    try:
        reply = _validator().validate_python(stored)
    except ValidationError as error:
        raise _damaged(path, error.errors()[0]["loc"][0]) from None
    if stored["usage"].keys() != vars(reply.usage).keys():
        raise _damaged(path, "usage")
    if reply.key != path.name.partition(".")[0]:
        raise InputError(f"holds the reply to another request; {_MEND}", file=path)
    return reply, stored.get("reason")


@cache
def _validator() -> TypeAdapter[Reply]:
    return TypeAdapter(Reply)


def _damaged(path: Path, part: str | int) -> InputError:
    return InputError(f"damaged reply, {part!r} is missing or wrong; {_MEND}", file=path)


class ReplyCache:
    def __init__(self, root: Path) -> None:
        self.root = root

    def path(self, model_id: str, key: str) -> Path:
        return self.root.joinpath(safe_name(model_id), f"{key}.json")

    def set_aside_path(self, model_id: str, key: str) -> Path:
        return self.root.joinpath(safe_name(model_id), SET_ASIDE, f"{key}.json")

    def get(self, model_id: str, key: str) -> Reply | None:
        return _admitted(self.path(model_id, key))

    def set_aside_at(self, model_id: str, key: str) -> int:
        """When it was set aside, which tells one attempt's file from the next. 0 is never."""
        try:
            return self.set_aside_path(model_id, key).stat().st_mtime_ns
        except OSError:
            return 0

    def put(self, reply: Reply, reason: str | None = None) -> Path:
        """Admit a reply or, with a reason, set it aside. Nothing paid for is overwritten."""
        aside = self.set_aside_path(reply.model, reply.key)
        path = aside if reason else self.path(reply.model, reply.key)
        if aside.exists():
            earlier = digest(aside.read_text("utf-8", "replace"), 8)
            aside.replace(aside.with_suffix(f".{earlier}.json"))
        write_atomic(path, file_text(reply, reason), durable=True)
        return path

    def folders(self) -> list[str]:
        return sorted(path.name for path in self.root.glob("*") if path.is_dir())

    def replies(self, folder: str) -> Iterator[Reply]:
        for path in sorted((self.root / folder).glob("*.json")):
            if not _REPLY_FILE.fullmatch(path.name):
                raise InputError("is not named as a reply is; move it elsewhere", file=path)
            if reply := _admitted(path):
                yield reply

    def set_aside_replies(self, folder: str) -> Iterator[Reply]:
        for path in sorted((self.root / folder / SET_ASIDE).glob("*.json")):
            if found := read_file(path):
                yield found[0]

    def files(self) -> Iterator[tuple[str, Path]]:
        """Every stored file with its key, set aside or not."""
        for pattern in ("*/*.json", f"*/{SET_ASIDE}/*.json"):
            for path in sorted(self.root.glob(pattern)):
                yield path.name.partition(".")[0], path


def _admitted(path: Path) -> Reply | None:
    if (found := read_file(path)) is None:
        return None
    reply, reason = found
    if safe_name(reply.model) != path.parent.name:
        raise InputError(f"holds a reply of another model, {reply.model}; {_MEND}", file=path)
    if reason:
        raise InputError(f"holds a reply that was set aside; {_MEND}", file=path)
    return reply
