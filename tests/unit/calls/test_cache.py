import json
import subprocess
import sys
from dataclasses import replace

import pytest

from harness.calls.cache import Reply, Usage, function_key, request_key
from harness.calls.settings import Model
from harness.calls.stored import set_aside
from harness.calls.stub import stub_reply
from harness.core.prompt import Part, Prompt
from harness.errors import InputError
from harness.records.migrations import request_keys

MODEL = Model(name="a", model="m")
PARTS = (Part("rules", "Rules."), Part("pack", "Pack", "user", fixed=False))
PROMPT = Prompt(parts=PARTS, schema={"properties": {"a": {}, "b": {}}}, stop=("END",))
REPLY = Reply(
    key="a" * 24,
    model="m",
    text="text",
    finish="stop",
    usage=Usage(1, 2, 3, 4),
    latency_ms=5,
    date="2026-01-01",
    usd=None,
    max_tokens=6,
)


def test_keys_never_change():
    assert request_keys(MODEL, PROMPT) == ("921974716bac8bae4dc405fd", "c6e4d9afc51928a102915e98")
    assert function_key("kit", "arm", "1", "digest", 0) == "228ec8f06a8ed84767969604"


def test_the_key_covers_what_can_change_a_reply():
    settings = {
        "model": "n",
        "provider": "anthropic",
        "temperature": None,
        "seed": 1,
        "service": "ollama",
        "reasoning": "default",
        "extra_output_tokens": 1,
        "schema_mode": "none",
        "send_stop": False,
        "extra_body": {"top_p": 1},
    }
    prompts = {"max_tokens": 5, "schema": {"properties": {"b": {}, "a": {}}}, "parts": PARTS[1:]}
    keys = [request_key(MODEL, PROMPT), request_key(MODEL, PROMPT, 1)]
    keys += [request_key(replace(MODEL, **{k: v}), PROMPT) for k, v in settings.items()]
    keys += [request_key(MODEL, replace(PROMPT, **{k: v})) for k, v in prompts.items()]
    assert len(set(keys)) == len(keys)


def test_the_key_covers_nothing_else():
    model = replace(MODEL, name="b", base_url="http://h", concurrency=1, local=True, temperature=0)
    renamed = replace(PROMPT, parts=(replace(PARTS[0], name="other"), PARTS[1]))
    assert request_key(model, renamed) == request_key(MODEL, PROMPT)


def test_what_is_set_aside_is_kept_apart_and_never_overwritten(cache):
    cache.put(REPLY, "first")
    cache.put(REPLY, "second")
    assert (cache.get("m", REPLY.key), set_aside([cache], "m", REPLY.key).reason) == (
        None,
        "second",
    )
    cache.put(REPLY)
    assert (cache.get("m", REPLY.key), set_aside([cache], "m", REPLY.key)) == (REPLY, None)
    assert (cache.folders(), list(cache.replies("m"))) == (["m"], [REPLY])
    assert [key for key, _ in cache.files()] == [REPLY.key] * 3
    assert replace(REPLY, latency_ms=6).digest != REPLY.digest


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("<<<<<<< HEAD", "not JSON"),
        ("[]", "'version'"),
        ({"version": 2}, "upgrade"),
        ({"text": None}, "'text'"),
        ({"usd": -1}, "'usd'"),
        ({"usd": float("inf")}, "'usd'"),
        ({"usd": True}, "'usd'"),
        ({"latency_ms": "5"}, "'latency_ms'"),
        ({"batch": 1}, "'batch'"),
        ({"text": 1}, "'text'"),
        ({"usage": {}}, "'usage'"),
        ({"usage": [1]}, "'usage'"),
        ({"key": "b" * 24}, "another request"),
        ({"model": "n"}, "another model"),
        ({"reason": "cut"}, "set aside"),
    ],
)
def test_a_damaged_file_is_named(cache, change, cause):
    path = cache.put(REPLY)
    stored = json.loads(path.read_text())
    path.write_text(change if isinstance(change, str) else json.dumps(stored | change))
    with pytest.raises(InputError, match=cause) as caught:
        cache.get("m", REPLY.key)
    assert caught.value.file == path


@pytest.mark.parametrize("change", [{"usd": 0}, {"usd": 0.0}, {"text": "half \ud83d"}])
def test_a_reply_reads_back_with_its_digest(cache, change):
    reply = replace(REPLY, **change)
    cache.put(reply)
    assert cache.get("m", REPLY.key).digest == reply.digest


def test_a_stray_file_is_named(cache):
    cache.put(REPLY).with_name("copy.json").write_text("{}")
    with pytest.raises(InputError, match=r"copy\.json"):
        list(cache.replies("m"))


def test_the_stub_fits_the_schema():
    from datetime import date
    from typing import Literal

    from pydantic import BaseModel, Field

    class Inner(BaseModel):
        kind: Literal["a", "b"]
        only: Literal["c"]
        again: "Inner | None"

    class Answer(BaseModel):
        items: list[Inner] = Field(min_length=1)
        count: int = Field(gt=3)
        share: float = Field(gt=0, lt=1)
        either: int | str
        pair: tuple[bool, date]
        name: str = Field(min_length=2)

    reply = stub_reply(replace(PROMPT, schema=Answer.model_json_schema()))
    assert Answer.model_validate_json(reply.text).count == 4
    assert stub_reply(Prompt(parts=PARTS)).text == "{}"


def test_replaying_imports_nothing_heavy():
    heavy = "{'httpx', 'genai_prices', 'rich', 'sqlite3', 'pytest'}"
    # Coverage, when it is on, has imported sqlite3 already.
    code = (
        f"import sys; heavy = {heavy} - sys.modules.keys(); "
        "import harness.calls.stub; print(heavy & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
