import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from harness.calls.cache import Usage
from harness.calls.families import reasoning_off
from harness.calls.pacing import wait_asked_for
from harness.calls.settings import load_models
from harness.calls.streaming import StreamedReply
from harness.calls.wire_request import request_body, request_url
from harness.core.prompt import Part, Prompt

SCHEMA = {
    "type": "object",
    "properties": {"minimum": {"type": "integer", "minimum": 0}},
    "required": ["minimum"],
    "additionalProperties": False,
}
PARTS = (Part("a", "JSON."), Part("b", "Fixed", "user"), Part("c", "Pack", "user", fixed=False))
PROMPT = Prompt(parts=PARTS, schema=SCHEMA, stop=("END", "\n"), max_tokens=9)


@pytest.fixture
def presets(tmp_path):
    return load_models(tmp_path, {}, {})


def test_openai_request(presets):
    model = presets.get("openai")
    body = request_body(model, PROMPT)
    assert request_url(model) == "https://api.openai.com/v1/chat/completions"
    assert (body["max_completion_tokens"], body["reasoning_effort"]) == (9, "none")
    assert not {"max_tokens", "stop", "n"} & body.keys()
    assert body["response_format"]["json_schema"]["strict"]
    loose = request_body(model, replace(PROMPT, schema=SCHEMA | {"required": []}))
    assert not loose["response_format"]["json_schema"]["strict"]


def test_deepseek_and_ollama_requests(presets):
    body = request_body(presets.get("deepseek"), PROMPT)
    assert body["response_format"] == {"type": "json_object"}
    assert body["thinking"] == {"type": "disabled"}
    body = request_body(replace(presets.get("ollama"), seed=1, extra_body={"top_p": 1}), PROMPT)
    assert [body[name] for name in ("max_tokens", "temperature", "seed", "top_p")] == [9, 0, 1, 1]


def test_anthropic_request_marks_the_end_of_the_fixed_parts(presets):
    model = presets.get("anthropic")
    body = request_body(model, PROMPT)
    assert request_url(model) == "https://api.anthropic.com/v1/messages"
    assert body["system"] == [{"type": "text", "text": "JSON."}]
    assert body["messages"][0]["content"] == [
        {"type": "text", "text": "Fixed\n\n", "cache_control": {"type": "ephemeral"}},
        {"type": "text", "text": "Pack"},
    ]
    assert body["stop_sequences"] == ["END"]
    schema = body["output_config"]["format"]["schema"]
    assert schema["properties"] == {"minimum": {"type": "integer"}}
    opus = request_body(replace(model, model="claude-opus-5-5"), PROMPT)
    assert opus["output_config"].keys() == {"format", "effort"}
    assert reasoning_off("openai", "openai", "gpt-4.1") == {}


def test_cached_tokens_are_inside_one_count_and_outside_the_other():
    openai, anthropic = StreamedReply(), StreamedReply()
    details = {"cached_tokens": 60, "cache_write_tokens": 30}
    counts = {"prompt_tokens": 100, "completion_tokens": 5, "prompt_tokens_details": details}
    openai.read_openai({"choices": [], "usage": counts})
    start = {"input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30}
    anthropic.read_anthropic({"type": "message_start", "message": {"usage": start}})
    for output in (2, 5):
        usage = {"output_tokens": output, "input_tokens": None}
        anthropic.read_anthropic({"type": "message_delta", "delta": {}, "usage": usage})
    assert openai.usage == anthropic.usage == Usage(10, 60, 30, 5)


def test_a_refusal_is_named_and_reasoning_is_not_the_answer():
    stream = StreamedReply()
    delta = {"reasoning_content": "Hmm", "refusal": "No."}
    stream.read_openai({"choices": [{"delta": delta, "finish_reason": "stop"}]})
    assert (stream.text, stream.finish) == ("No.", "refusal")


def test_a_long_list_of_like_rows_is_no_runaway():
    stream = StreamedReply()
    for number in range(400):
        row = json.dumps({"id": number, "reading": "none"})
        stream.read_openai({"choices": [{"delta": {"content": row}}]})
        assert stream.runaway(8000) is None
    stream.read_openai({"choices": [{"delta": {"content": "x" * 300}}]})
    assert "past its ceiling" in stream.runaway(100)


def test_retry_after_in_each_form():
    soon = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)

    def retry_after(headers):
        return wait_asked_for(headers, "")

    assert retry_after({"retry-after": soon}) == pytest.approx(3600, abs=60)
    assert retry_after({"retry-after-ms": "250", "retry-after": "9"}) == 0.25
    assert [retry_after({"retry-after": v}) for v in ("1.5", "-1", "nan", "x")] == [1.5, 0, 0, 0]
