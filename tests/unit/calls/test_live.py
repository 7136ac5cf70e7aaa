"""Against a real Ollama server: HARNESS_BASE_URL and HARNESS_MODEL, or else the recorded model."""

import json
import os
from dataclasses import replace

import pytest

from harness.calls.pending import PendingCall
from harness.calls.settings import load_models
from harness.calls.wire_request import server_root
from harness.core.prompt import Part, Prompt

pytestmark = pytest.mark.live


@pytest.fixture
def model(tmp_path):
    entry = {
        "service": "ollama",
        "model": os.environ.get("HARNESS_MODEL", "smollm3-3b-q4"),
        "base_url": os.environ.get("HARNESS_BASE_URL", "http://127.0.0.1:11434/v1"),
    }
    return load_models(tmp_path, {"models": {"live": entry}}, {}).get("live")


@pytest.fixture
def ask(run, cache):
    def ask(model, question, **options):
        parts = (Part("role", "Be brief."), Part("question", question, "user", fixed=False))
        call = PendingCall(model, Prompt(parts=parts, **options))
        purchase = run([call])
        assert (purchase.stopped, purchase.failures) == (None, {})
        return cache.get(model.model, call.key)

    return ask


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_reply_ends_or_reaches_its_ceiling(model, ask, provider):
    model = replace(model, provider=provider)
    reply = ask(model, "What is the capital of France?", max_tokens=30)
    assert ("Paris" in reply.text, reply.finish, reply.usd) == (True, "stop", 0)
    assert reply.usage.input > 10
    cut = ask(model, "Count from 1 to 50.", max_tokens=3)
    assert (cut.finish, cut.usage.output) == ("length", 3)


def test_a_schema_is_obeyed(model, ask):
    schema = {"type": "object", "properties": {"wet": {"type": "boolean"}}, "required": ["wet"]}
    reply = ask(model, "Is water wet? Answer in JSON.", schema=schema, max_tokens=30)
    assert isinstance(json.loads(reply.text)["wet"], bool)


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_an_unknown_model_stops_the_run(model, pending, run, provider):
    purchase = run(pending(replace(model, provider=provider, model="no-such-model"), 3))
    assert "ollama pull no-such-model" in purchase.stopped.text
    assert purchase.calls == 1


def test_the_server_says_what_the_truncation_check_asks(model, ask):
    import asyncio

    from harness.calls.truncation import Ollama

    ask(model, "Say hello.", max_tokens=1)

    async def questions():
        ollama = Ollama(model)
        window = await ollama._loaded_window()
        assert window, f"{server_root(model)}/api/ps gives no context length"
        texts = ("Hello.", "1 " * window)
        prompts = [Prompt(parts=(Part("text", text, "user"),)) for text in texts]
        return [await ollama._ask_if_cut(prompt) for prompt in prompts]

    fits, too_long = asyncio.run(questions())
    assert fits is None
    assert "was truncated" in too_long
