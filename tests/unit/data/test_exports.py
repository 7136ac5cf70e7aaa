"""Logs as tools export them. No reply here is a model's; see exports/make.py."""

import csv
import json
from pathlib import Path

import pytest

from harness.data.table import read_table
from harness.errors import InputError

EXPORTS = Path(__file__).with_name("exports")
TICKETS = ["I was charged twice", "The app crashes", "Refund my last invoice"]
QUEUES = ["billing", "tech", "billing"]
USAGE = {"prompt_tokens": 1200, "completion_tokens": 30}


def usd(fresh, cached, output):
    return pytest.approx((fresh * 0.15 + cached * 0.075 + output * 0.6) / 1e6, rel=1e-9)


def read(source, *names):
    table = read_table(source, expect=["reply", "usd", *names])
    columns = {name: [row.values.get(name) for row in table.rows] for name in table.columns}
    return columns, {notice.code: notice.args for notice in table.notices}


def jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def chat(text, reply=None, system="Route it."):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": text}]
    return messages + ([{"role": "assistant", "content": reply}] if reply else [])


@pytest.mark.parametrize("name", ["genai", "openinference", "litellm"])
def test_what_the_real_packages_wrote(name):
    columns, notices = read(EXPORTS / f"{name}.jsonl")
    assert (columns["text"], columns["reply"]) == (TICKETS, QUEUES)
    assert columns["usd"] == [usd(176 + n, 1024, 30) for n in range(3)]
    assert notices["export-read"]["failed"] == 2
    # pydantic-ai's span of a failed call has no messages, so nothing ties it to the next.
    assert notices["export-read"]["retries"] == (0 if name == "genai" else 1)


def test_an_export_gives_only_the_document_unless_asked():
    assert read_table(EXPORTS / "litellm.jsonl", hints=["model"]).columns == ("id", "text")


def test_spans_with_no_messages_say_how_to_get_them(tmp_path):
    text = (EXPORTS / "genai.jsonl").read_text().replace("put.messages", "put.other")
    (tmp_path / "spans.jsonl").write_text(text)
    with pytest.raises(InputError, match="CAPTURE_MESSAGE_CONTENT"):
        read(tmp_path / "spans.jsonl")


def batch(folder):
    def answered(n):
        choices = [{"message": {"role": "assistant", "content": QUEUES[n]}}]
        body = {"model": "gpt-4o-mini", "service_tier": "default", "choices": choices}
        response = {"status_code": 200, "body": body | {"usage": USAGE}}
        return {"id": f"batch_req_{n}", "custom_id": f"t{n}", "response": response, "error": None}

    bodies = [{"messages": chat(text)} for text in TICKETS]
    asked = [{"custom_id": f"t{n}", "url": "/v1", "body": body} for n, body in enumerate(bodies)]
    expired = {"id": "batch_req_2", "custom_id": "t2", "response": None, "error": {"code": "x"}}
    jsonl(folder / "in.jsonl", asked)
    jsonl(folder / "out.jsonl", [answered(1), answered(0)])
    jsonl(folder / "errors.jsonl", [expired])


@pytest.mark.parametrize("name", ["in", "out", "errors"])
def test_any_file_of_a_batch_brings_the_others(tmp_path, name):
    batch(tmp_path)
    columns, notices = read(tmp_path / f"{name}.jsonl")
    found = sorted(zip(columns["id"], columns["text"], columns["reply"], strict=True))
    assert found == [("t0", TICKETS[0], "billing"), ("t1", TICKETS[1], "tech")]
    assert columns["usd"] == [usd(600, 0, 15)] * 2
    assert notices["export-read"]["failed"] == 1


def test_two_batches_with_the_same_ids_are_not_mixed(tmp_path):
    batch(tmp_path)
    (tmp_path / "old.jsonl").write_text((tmp_path / "in.jsonl").read_text().replace("app", "x"))
    with pytest.raises(InputError, match="more than one request"):
        read(tmp_path / "out.jsonl")


@pytest.mark.parametrize(
    "names",
    [
        "traceId usageDetails model startTime",
        "traceId usageDetails providedModelName startTime",
        "trace_id usage_details provided_model_name start_time",
    ],
)
@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
def test_langfuse_in_each_spelling(tmp_path, names, suffix):
    usage = {"input": 176, "input_cached_tokens": 1024, "output": 10, "output_reasoning_tokens": 20}
    rows = [
        {"id": n, "type": "SPAN" if n == 2 else "GENERATION", "input": chat(TICKETS[n])}
        | {"output": {"role": "assistant", "content": QUEUES[n]}, "metadata": {"gold": "tech"}}
        | dict(zip(names.split(), [n, usage, "gpt-4o-mini", "2026-09-01 10:00:00"], strict=True))
        for n in range(3)
    ]
    file = jsonl(tmp_path / f"log{suffix}", rows)
    if suffix == ".csv":
        cells = [[v if isinstance(v, str) else json.dumps(v) for v in r.values()] for r in rows]
        with file.open("w", newline="") as stream:
            csv.writer(stream).writerows([rows[0], *cells])
    columns, notices = read(file, "metadata.gold")
    assert (columns["text"], columns["reply"]) == (TICKETS[:2], QUEUES[:2])
    assert columns["usd"] == [usd(176, 1024, 30)] * 2
    assert columns["metadata.gold"] == ["tech"] * 2
    assert notices["export-read"]["other"] == 1


def test_a_retry_in_one_trace_has_the_first_request_the_last_reply_and_both_costs():
    again = [*chat("a", "?"), {"role": "user", "content": "Try again"}]
    calls = [("t", chat("a"), "?"), ("t", again, "tech"), ("t", chat("b"), "billing")]
    shared = {"type": "GENERATION", "usageDetails": {}, "totalCost": 1}
    columns, _ = read([shared | {"traceId": t, "input": m, "output": o} for t, m, o in calls])
    assert columns == {"text": ["a", "b"], "reply": ["tech", "billing"], "usd": [2, 1]}


def test_the_replies_of_several_models_are_not_one_systems():
    rows = [{"model": m, "messages": chat(t, m)} for t in TICKETS for m in ("gpt-4.1", "o3")]
    with pytest.raises(InputError, match="--recorded"):
        read(rows)
    table = read_table(rows, expect=["reply"], model="gpt-4-1")
    assert [row.values for row in table.rows] == [{"text": t, "reply": "gpt-4.1"} for t in TICKETS]


def test_the_document_is_what_varies_and_another_job_is_passed_over():
    example = chat("Hello", "tech")
    rows = [{"messages": [*example, *chat(f"<t>{t}</t> Why?", "tech")[1:]]} for t in TICKETS]
    columns, notices = read([*rows, {"messages": chat("Hi", "Salut", system="Translate.")}])
    assert columns["text"] == TICKETS
    assert notices["export-other-prompts"] == {"calls": 1}
    in_system = [{"messages": chat("Go", "tech", system=f"Ticket: {text}")} for text in TICKETS]
    assert read(in_system)[0]["text"] == TICKETS


def test_a_path_takes_its_value_out_of_the_column_that_held_it():
    rows = [{"data": {"n": 7, "gold": "a"}, "turns": '["x", "y"]'}]
    [row] = read_table(rows, id="data.n", expect=["data.gold", "turns.-1"]).rows
    assert row.values == {
        "id": "7",
        "data.n": 7,
        "data.gold": "a",
        "turns.-2": "x",
        "turns.-1": "y",
    }


def test_an_answers_own_object_is_not_taken_for_a_message():
    answer = {"summary": "On nights", "role": "nurse"}
    row = {"traceId": 1, "type": "GENERATION", "usageDetails": {}, "input": "a", "output": answer}
    assert read([row])[0]["reply"] == [answer]


def test_a_response_gives_its_text_and_not_its_reasoning():
    said = {"type": "message", "role": "assistant", "content": [{"text": "tech"}]}
    output = [{"type": "reasoning", "content": [{"text": "Hm"}]}, said]
    response = {"status_code": 200, "body": {"output": output}}
    columns, _ = read([{"custom_id": "a", "url": "", "body": {"input": "b"}, "response": response}])
    assert (columns["text"], columns["reply"]) == (["b"], ["tech"])
