"""What each service and family of models is sent, and what its refusals mean."""

import ssl
from dataclasses import replace

import pytest

from harness.calls.cache import Reply, Usage
from harness.calls.config import Price
from harness.calls.errors import server_error, unreachable
from harness.calls.pending import PendingCall
from harness.calls.planning import estimate
from harness.calls.settings import load_models
from harness.calls.streaming import StreamedReply
from harness.calls.wire_request import request_body, request_headers, request_url
from harness.core.prompt import Part, Prompt
from harness.errors import InputError
from harness.records.migrations import asked_by_key, request_keys
from support.loopback import status

PARTS = (Part("rules", "Rules."), Part("pack", "Pack", "user", fixed=False))
PROMPT = Prompt(parts=PARTS, stop=("END",), max_tokens=48)
GATEWAY = "http://127.0.0.1:8080/v1"
AZURE = "https://a.openai.azure.com"


@pytest.fixture
def load(tmp_path):
    def load(model="m", environ=(), **table):
        table = table if "service" in table else {"base_url": GATEWAY, **table}
        tables = {"models": {"mine": {"model": model, **table}}}
        return load_models(tmp_path, tables, dict(environ)).get("mine")

    return load


@pytest.mark.parametrize(
    ("service", "model_id", "sent", "ceiling"),
    [
        ("openai", "gpt-6-sol", {"reasoning_effort": "none"}, 48),
        ("openai", "gpt-6.1-terra", {"reasoning_effort": "none"}, 48),
        ("openai", "gpt-6.3-astra", {"reasoning_effort": "low"}, 4144),
        ("openai", "gpt-6.1-sol", {"reasoning_effort": "low"}, 4144),
        ("openai", "gpt-5-mini", {"reasoning_effort": "low"}, 4144),
        ("openai", "gpt-4.1", {}, 48),
        ("anthropic", "claude-opus-5", {"thinking": {"type": "disabled"}}, 48),
        ("anthropic", "claude-opus-5-20260301", {"thinking": {"type": "disabled"}}, 48),
        ("anthropic", "claude-sonnet-5-5", {"thinking": {"type": "between_tools"}}, 48),
        ("anthropic", "claude-sonnet-5-6", {"output_config": {"effort": "low"}}, 4144),
        ("anthropic", "us.anthropic.claude-opus-5-6", {"output_config": {"effort": "low"}}, 4144),
        ("gemini", "gemini-2.5-flash", {"reasoning_effort": "none"}, 48),
        ("gemini", "gemini-3.8-flash", {"reasoning_effort": "low"}, 4144),
        ("openrouter", "openai/gpt-6-luna", {"reasoning": {"effort": "none"}}, 48),
        ("openrouter", "anthropic/claude-opus-5.5", {"reasoning": {"effort": "low"}}, 4144),
        ("openai", "gpt-5-chat-latest", {}, 48),
        ("openai", "gpt-5.2-chat-latest", {}, 4144),
        ("ollama", "gpt-oss:20b", {"reasoning_effort": "low"}, 4144),
        ("ollama", "deepseek-r1:8b", {"reasoning_effort": "none"}, 4144),
        ("openrouter", "openai/gpt-oss-120b", {"reasoning": {"effort": "low"}}, 4144),
        ("openrouter", "deepseek/deepseek-r1", {"reasoning": {"effort": "low"}}, 4144),
        ("llama-cpp", "qwen3", {"chat_template_kwargs": {"enable_thinking": False}}, 48),
    ],
)
def test_reasoning_is_off_or_else_has_room(load, service, model_id, sent, ceiling):
    model = load(model_id, service=service)
    body = request_body(model, PROMPT)
    names = ("reasoning_effort", "reasoning", "thinking", "output_config", "chat_template_kwargs")
    assert {name: body[name] for name in names if name in body} == sent
    assert body[model.cap_field] == ceiling


def test_a_family_is_known_behind_a_gateway(load):
    body = request_body(load("openai/gpt-6-luna"), PROMPT)
    assert not {"max_tokens", "stop"} & body.keys()
    assert body["prompt_cache_options"] == {"mode": "explicit"}
    marked = {"type": "text", "text": "Rules.", "prompt_cache_breakpoint": {"mode": "explicit"}}
    assert [message["content"] for message in body["messages"]] == [[marked], "Pack"]
    for plain in (load("gpt-5.5"), load("gpt-6-luna", cache_breakpoint=False)):
        assert request_body(plain, PROMPT)["messages"] == PROMPT.messages()
    assert load("gpt-6-luna", reasoning="default").extra_output_tokens == 4096
    assert load("gpt-5", extra_output_tokens=0).extra_output_tokens == 0
    assert load("marco-o1").temperature == load("gpt-35-turbo").temperature == 0


@pytest.mark.parametrize(
    ("model_id", "table", "sent"),
    [
        ("gpt-6-luna", {}, 0),
        ("gpt-5-chat-latest", {}, 0),
        ("gpt-6-luna", {"reasoning": "default"}, None),
        ("gpt-6-luna", {"extra_body": {"reasoning_effort": "high"}}, None),
        ("gpt-5-mini", {}, None),
        ("gpt-5.2-chat-latest", {}, None),
    ],
)
def test_a_temperature_is_sent_unless_the_model_reasons(load, model_id, table, sent):
    model = load(model_id, service="openai", **table)
    assert request_body(model, PROMPT).get("temperature") == sent


def test_an_unknown_model_that_may_reason_gets_room(load):
    assert load("x/new", service="openrouter", reasoning="default").extra_output_tokens == 4096


def test_a_model_with_no_chat_interface_stops_the_run_at_no_charge(load, server, pending, run):
    server.script(status(404, "This model is only supported in v1/responses"))
    purchase = run(pending(load("gpt-5.4-pro", base_url=server.url), 3), concurrency=1)
    assert (purchase.stopped.code, purchase.usd, purchase.calls) == ("responses_only", 0, 1)


@pytest.mark.parametrize("code", [400, 422])
def test_a_server_that_refuses_stream_options_is_asked_for_whole_replies(
    server, pending, run, code
):
    choice = {"message": {"content": "a"}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 9, "completion_tokens": 1}
    server.script(status(code, {"detail": [{"loc": ["body", "stream_options"]}]}))
    server.fault = status(200, {"choices": [choice], "usage": usage})
    purchase = run(pending(server.model(attempts=1), 2), concurrency=1)
    assert (purchase.bought, purchase.calls) == (2, 2)
    assert [len(r.body.keys() & {"stream", "stream_options"}) for r in server.requests] == [2, 0, 0]


def test_anthropic_is_sent_no_schema_with_more_unions_than_it_takes(load):
    def sent(unions):
        fields = {f"f{n}": {"type": ["string", "null"]} for n in range(unions)}
        prompt = replace(PROMPT, schema={"type": "object", "properties": fields})
        return "output_config" in request_body(load(service="anthropic"), prompt)

    assert (sent(16), sent(17)) == (True, False)


@pytest.mark.parametrize(
    ("table", "url", "header"),
    [
        ({"service": "gemini"}, "googleapis.com/v1beta/openai/chat/completions", "authorization"),
        ({"service": "openrouter"}, "openrouter.ai/api/v1/chat/completions", "authorization"),
        ({"service": "llama-cpp", "base_url": "http://h:1"}, "h:1/v1/chat/completions", None),
        ({"service": "azure", "base_url": AZURE}, ".com/openai/v1/chat/completions", "api-key"),
        (
            {"service": "azure", "base_url": f"{AZURE}/?api-version=2024-10-21"},
            ".com/openai/deployments/m/chat/completions?api-version=2024-10-21",
            "api-key",
        ),
        ({"base_url": "http://h/a?api-version=v1"}, "h/a/chat/completions?api-version=v1", None),
    ],
)
def test_a_service_needs_a_model_and_at_most_an_address(load, table, url, header):
    keys = {f"{name}_API_KEY": "k" for name in ("GEMINI", "OPENROUTER", "AZURE_OPENAI")}
    model = load(environ=keys, **table)
    assert request_url(model).endswith(url)
    assert list(request_headers(model)) == ([header] if header else [])
    assert model.local == (model.service == "llama-cpp")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"service": "azure"}, "needs a base_url"),
        ({"base_url": "http://h?api-version=1&key=sk-secret"}, "query but api-version"),
        ({"headers": {"Authorization": "Bearer sk-secret"}}, "from a variable"),
        ({"headers": {"X-Team": "sk-secret\nb"}}, "one line"),
        ({"requests_per_minute": 0}, "greater than or equal to 1"),
    ],
)
def test_a_bad_setting_is_refused(load, table, cause):
    with pytest.raises(InputError, match=cause) as caught:
        load(**table)
    assert "sk-secret" not in str(caught.value)


def test_headers_take_their_secrets_from_variables(load, server, pending, run):
    table = {"base_url": server.url, "headers": {"X-Team": "claims", "X-Token": "a ${GATE}"}}
    assert run(pending(load(**table))).stopped.args["variable"] == "GATE"
    server.script(status(400, "no use for sesame"))
    model = load(environ={"GATE": "sesame"}, **table)
    assert "sesame" not in f"{run(pending(model)).failures} {model!r}"
    [sent] = server.requests
    assert (sent.headers["x-team"], sent.headers["x-token"]) == ("claims", "a sesame")


def test_the_system_is_trusted_and_a_proxy_that_cannot_be_used_is_named(load, monkeypatch):
    import httpx
    import truststore

    from harness.calls import connections

    model = load(service="openai")
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    assert isinstance(connections.certificates(model), truststore.SSLContext)
    assert connections.certificates(model).verify_mode == ssl.CERT_REQUIRED
    assert "SSL_CERT_FILE" in unreachable(model, OSError("CERTIFICATE_VERIFY_FAILED")).message
    monkeypatch.setenv("all_proxy", "socks9://127.0.0.1:9")
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(httpx.ProxyError, match="proxy in the environment"):
        connections.connect(model)


@pytest.mark.parametrize(
    ("model_id", "key"),
    [
        ("gpt-5", "71e4d4613c4d7bff5739e52f"),
        ("gpt-35-turbo", "4e1d964a8dbf6dc0f2ea12b9"),
        ("openai/gpt-6.1-sol", "fc048a06fc39d3d8cd515277"),
        ("us.anthropic.claude-opus-5-6", "14bc16c44bd32e02063040f9"),
        ("gemini-3.8-flash", "d937e326169015a28231c89a"),
    ],
)
def test_the_keys_of_the_first_release_follow_the_new_ones(load, model_id, key):
    assert request_keys(load(model_id), PROMPT)[1:] == (key,)
    assert asked_by_key(load(model_id), PROMPT)[key][0].extra_output_tokens == 0


@pytest.mark.parametrize(
    ("finish", "reason", "again"), [("stop", None, 0), ("length", None, 1), ("none", "cut", 1)]
)
def test_an_old_reply_is_bought_again_only_if_spoilt_and_asked_for(
    load, server, run, cache, finish, reason, again
):
    model = load("gpt-5", base_url=server.url)
    call = PendingCall(model, PROMPT, keys=request_keys(model, PROMPT))
    parts = {"text": "", "usage": Usage(9, 0, 0, 48), "latency_ms": 1, "date": "", "usd": 0.1}
    cache.put(Reply(key=call.keys[1], model="gpt-5", finish=finish, max_tokens=48, **parts), reason)
    assert ("--retry-set-aside" in estimate([call], [cache]).text) == again
    assert run([call]).calls == 0
    assert [run([call], retry_set_aside=True).bought for _ in range(2)] == [again, 0]


@pytest.mark.parametrize(
    "counts",
    [
        {"completion_tokens": 9, "total_tokens": 609},
        {"completion_tokens": 9, "completion_tokens_details": {"reasoning_tokens": 500}},
        {"completion_tokens": 509, "completion_tokens_details": {"reasoning_tokens": 500}},
        {"total_tokens": 609},
    ],
)
def test_reasoning_is_counted_once_wherever_it_is_reported(counts):
    stream = StreamedReply()
    stream.read_openai({"usage": {"prompt_tokens": 100, **counts}})
    assert stream.usage == Usage(fresh=100, output=509)


def test_content_in_parts_gives_its_text_and_not_its_reasoning():
    stream = StreamedReply()
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "draft"}]}
    for content in ([thinking], [{"type": "text", "text": "a"}, "b"], "c"):
        stream.read_openai({"choices": [{"delta": {"content": content}}]})
    assert stream.text == "abc"


@pytest.mark.parametrize(
    "refusal",
    [
        status(403, {"error": {"message": "m requires moderation. Your input was flagged"}}),
        status(400, {"error": {"code": "bio_policy", "message": "No"}}),
        status(400, {"error": {"code": "cyber_policy", "message": "No"}}),
        status(400, {"error": {"message": "Output blocked by content filtering policy"}}),
        status(400, {"error": {"code": "content_filter", "message": "It was filtered"}}),
    ],
)
def test_a_filtered_prompt_is_that_packs_refusal(server, pending, run, cache, refusal):
    server.script(*[refusal] * 11)
    purchase = run(pending(server.model(price=Price(input=1, output=2)), 12), concurrency=1)
    assert (purchase.bought, purchase.stopped, purchase.usd) == (12, None, pytest.approx(0.00012))
    assert [r.text for r in cache.replies("loopback") if r.finish == "refusal"] == [""] * 11


@pytest.mark.parametrize(
    ("complaint", "setting"),
    [
        ("'temperature' does not support 0", 'temperature = "default"'),
        ("No 'max_tokens'. Use 'max_completion_tokens' instead", '"max_completion_tokens"'),
        ("Unknown field max_completion_tokens", 'cap_field = "max_tokens"'),
        ("'reasoning_effort' does not support 'none'", 'reasoning = "default"'),
        ("Invalid schema: 'flagged' and 'reasoning' are required", "schema_mode"),
        ("Unsupported parameter: 'stop'", "send_stop = false"),
        ("Unknown parameter: prompt_cache_options", "cache_breakpoint = false"),
        ("top_k is not allowed", "top_k in extra_body"),
    ],
)
def test_a_refused_parameter_names_its_setting(load, complaint, setting):
    failure = server_error(load(extra_body={"top_k": 1}), 400, {}, complaint)
    assert setting in failure.message
    assert "[models.mine]" in failure.message
    assert not failure.filtered


def over_quota(quota, delay):
    details = [{"violations": [{"quotaId": f"GenerateRequests{quota}"}]}, {"retryDelay": delay}]
    return status(429, [{"error": {"message": "You exceeded your quota", "details": details}}])


def test_a_wait_is_read_from_the_body_and_a_days_quota_stops_the_run(load):
    minute = server_error(load(), 429, {}, over_quota("PerMinute", "45.5s").body)
    assert (minute.action, minute.retry_after) == ("retry", 45.5)
    day = server_error(load(), 429, {}, over_quota("PerDayPerProject", "45s").body)
    assert (day.action, day.code) == ("stop", "daily_quota")


def test_a_limit_that_lets_others_through_fails_no_request(server, pending, run):
    server.script(over_quota("PerMinute", "0.5s"), None, over_quota("PerMinute", "0.01s"))
    server.latency = 0.1  # Both are sent before either hears of the limit.
    purchase = run(pending(server.model(attempts=2), 2))
    assert (purchase.bought, purchase.failures) == (2, {})
