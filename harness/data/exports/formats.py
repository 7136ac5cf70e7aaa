"""Where each tool's export keeps the parts of a call."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from harness.data.paths import at_path, unpacked
from harness.data.rows import find_column
from harness.values.names import bare_name

Record = dict[str, Any]
_CHAT_NAMES = {"messages", "tools", "functions", "parallel_tool_calls", "id", "model", "metadata"}


@dataclass(frozen=True, kw_only=True)
class Format:
    """Each part is one or more dotted paths, of which the first that is filled counts."""

    name: str
    # Whether a file that starts with this row is such an export.
    recognises: Callable[[Record], bool]
    records: Callable[[Record], Iterable[Record]] = lambda row: [row]
    is_call: Callable[[Record], bool] = lambda record: True
    failed: Callable[[Record], bool] = lambda record: False
    id: str = "id"
    # Alike in a call and its retries.
    trace: str = ""
    time: str = ""
    model: str = "model"
    system: str = ""
    messages: str
    output: str
    finish: str = ""
    # With the cached tokens inside the input, and the reasoning inside the output.
    input_tokens: str = ""
    cached_tokens: str = ""
    cache_write_tokens: str = ""
    output_tokens: str = ""
    usd: str = ""
    tier: str = ""
    # What to do about an export that has no messages.
    no_content: str = "export it again with the requests and replies"


def first(record: Record, paths: str) -> Any:
    found = (at_path(record, path) for path in paths.split())
    return next((value for value in found if value not in (None, "", [], {})), None)


def _has(*names: str) -> Callable[[Record], bool]:
    return lambda row: all(find_column(name, row) for name in names)


def _body(at: str, or_output: str = "") -> dict[str, Any]:
    """The parts of a chat completion, or of a Response, that stands at a path."""
    parts = {
        "output": f"@.choices.0 @.output {or_output}",
        "finish": "@.choices.0.finish_reason @.incomplete_details.reason",
        "input_tokens": "@.usage.prompt_tokens @.usage.input_tokens",
        "output_tokens": "@.usage.completion_tokens @.usage.output_tokens",
        "tier": "@.service_tier",
    }
    for kind in ("cached_tokens", "cache_write_tokens"):
        parts[kind] = f"@.usage.prompt_tokens_details.{kind} @.usage.input_tokens_details.{kind}"
    return {name: paths.replace("@", at) for name, paths in parts.items()}


def is_batch_line(row: Record) -> bool:
    return row.keys() >= {"custom_id", "url", "body"} or (
        row.keys() >= {"custom_id", "response"}
        and (str(row.get("id")).startswith("batch_req") or "status_code" in str(row["response"]))
    )


def batch_failed(line: Record) -> bool:
    return bool(first(line, "error response.body.error")) or (
        first(line, "response.status_code") != 200
    )


def _is_chat(row: Record) -> bool:
    """A table of conversations that has columns of its own is no log, and is read as it stands."""
    return row.keys() <= _CHAT_NAMES and at_path(row, "messages.-1.role") == "assistant"


def _chat(row: Record) -> list[Record]:
    messages = unpacked(row.get("messages"))
    if not isinstance(messages, list) or at_path(messages, "-1.role") != "assistant":
        return [row]
    return [row | {"request": messages[:-1], "response": messages[-1]}]


def _spans(row: Record) -> Iterable[Record]:
    """The spans of OTLP JSON, each with its attributes as nested objects."""
    for resource in row.get("resourceSpans", [row]):
        for scope in resource.get("scopeSpans", ()):
            for span in scope.get("spans", ()):
                yield _nested(span.get("attributes", ())) | span


def _nested(attributes: Any) -> Record:
    """`llm.model_name` becomes {"llm": {"model_name": ...}}, where a dotted path finds it."""
    top: Record = {}
    for attribute in attributes:
        *steps, name = attribute["key"].split(".")
        place = top
        for step in steps:
            if not isinstance(place.get(step), dict):
                place[step] = {}
            place = place[step]
        place.setdefault(name, _value(attribute.get("value", {})))
    return top


def _value(typed: Record) -> Any:
    if "arrayValue" in typed:
        return [_value(item) for item in typed["arrayValue"].get("values", ())]
    if "kvlistValue" in typed:
        return _nested(typed["kvlistValue"].get("values", ()))
    return int(typed["intValue"]) if "intValue" in typed else next(iter(typed.values()), None)


def _is_model_span(span: Record) -> bool:
    operation = first(span, "gen_ai.operation.name llm.request.type")
    is_genai = operation in ("chat", "generate_content", "text_completion")
    return is_genai or first(span, "openinference.span.kind") == "LLM"


def _langfuse(row: Record) -> list[Record]:
    """Langfuse takes cached and reasoning tokens out of its counts, so they are added again."""
    usage = unpacked(at_path(row, "usage_details"))
    counts: Mapping[str, Any] = usage if isinstance(usage, dict) else {}

    def total(*words: str) -> int:
        found = (count for name, count in counts.items() if any(w in name for w in words))
        return sum(int(count) for count in found if str(count).isdigit())

    tokens = {
        "input": total("input"),
        "cached": total("cached", "cache_read"),
        "cache_write": total("cache_creation", "cache_write"),
        "output": total("output"),
    }
    return [row | {"tokens": tokens}]


BATCH = Format(
    name="an OpenAI batch",
    recognises=is_batch_line,
    failed=batch_failed,
    id="custom_id",
    time="response.body.created response.body.created_at",
    model="response.body.model body.model",
    system="body.instructions",
    messages="body.messages body.input",
    **_body("response.body"),
    no_content="put the batch's input, output and error files in one folder",
)
FORMATS = (
    BATCH,
    Format(
        name="chat jsonl", recognises=_is_chat, records=_chat, messages="request", output="response"
    ),
    Format(
        name="OpenTelemetry spans",
        recognises=lambda row: bool(row.keys() & {"resourceSpans", "scopeSpans", "resourceLogs"}),
        records=_spans,
        is_call=_is_model_span,
        failed=lambda span: first(span, "status.code") in (2, "STATUS_CODE_ERROR"),
        id="spanId",
        trace="traceId",
        time="startTimeUnixNano",
        model="gen_ai.response.model llm.model_name gen_ai.request.model",
        system="gen_ai.system_instructions",
        messages="gen_ai.input.messages llm.input_messages gen_ai.prompt",
        output="gen_ai.output.messages.0 llm.output_messages gen_ai.completion.0",
        finish="gen_ai.response.finish_reasons.0 llm.finish_reason",
        input_tokens="gen_ai.usage.input_tokens gen_ai.usage.prompt_tokens llm.token_count.prompt",
        cached_tokens="gen_ai.usage.cache_read.input_tokens "
        "llm.token_count.prompt_details.cache_read",
        cache_write_tokens="gen_ai.usage.cache_write.input_tokens "
        "gen_ai.usage.cache_creation.input_tokens llm.token_count.prompt_details.cache_write",
        output_tokens="gen_ai.usage.output_tokens gen_ai.usage.completion_tokens "
        "llm.token_count.completion",
        usd="operation.cost llm.cost.total",
        tier="openai.response.service_tier output.value.service_tier",
        no_content="spans hold them only on request, as with "
        "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only",
    ),
    Format(
        name="LiteLLM's log",
        recognises=_has("call_type", "response_cost", "startTime"),
        is_call=lambda call: any(
            w in str(call.get("call_type")) for w in ("completion", "responses")
        ),
        failed=lambda call: call.get("status") == "failure",
        id="litellm_call_id id",
        trace="trace_id",
        time="startTime",
        model="response.model model",
        messages="messages",
        **_body("response", or_output="response"),
        usd="response_cost",
        no_content="log again without LiteLLM's turn_off_message_logging",
    ),
    # Its three spellings differ in little but case and underscores, which a path ignores.
    Format(
        name="a Langfuse export",
        recognises=_has("trace_id", "type", "usage_details"),
        records=_langfuse,
        is_call=lambda row: bare_name(str(first(row, "type"))) == "generation",
        failed=lambda row: first(row, "level") == "ERROR",
        trace="trace_id",
        time="start_time",
        model="provided_model_name model",
        messages="input.messages input",
        output="output.choices.0 output",
        input_tokens="tokens.input",
        cached_tokens="tokens.cached",
        cache_write_tokens="tokens.cache_write",
        output_tokens="tokens.output",
        usd="total_cost cost_details.total",
    ),
)


def format_of(row: Record) -> Format | None:
    return next((form for form in FORMATS if form.recognises(row)), None)
