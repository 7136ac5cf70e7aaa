import json
from contextlib import suppress
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field, create_model

from harness import Ask, Floor, Pack, Question, Reader, Unreadable
from harness.core.replies import read_reply


class Two(BaseModel):
    a: int | str
    why: str = ""


class Routing(BaseModel):
    queue: Literal["billing", "technical"]


class Match(BaseModel):
    match: bool


QUEUE = Question(name="queue", instructions="?", choices=("billing", "technical"), field="queue")
DRAFT = '```json\n{"queue": "technical"}\n```'
FINAL = '{"queue": "billing"}'


def one(kind):
    return create_model("One", a=(kind, ...))


@pytest.mark.parametrize(
    "reply",
    [
        '{"a": 1}',
        '\ufeff{"A": 1}',
        '```json\n{"a": 1}\n```',
        '<answer>{"a": 1}</answer>',
        'Sure.\n<answer>\n{"a": 1}\n',
        '<answer>```json\n{"a": 1}\n```</answer>',
        'It is 6" long, so {"a": 1}. Anything else?',
        'First {"a": 2}. No, I mean {"a": 1}',
        '```json\n{"a": 2}\n```\nThat is wrong. Final answer: {"a": 1}',
        '```json\n{"a": 1}\n```\nHad it been late, I would give {"a": 2}.',
        'The set {x, y} gives {"a": 1} and {"other": 3}',
        'An open { brace, then {"a": 1} and a } too {',
        'The template says {name: and stops. So:\n{"a": 1}',
        'It must start with {"a": and go on. Here: {"a": 1}',
        '{"a": 1}\nas in {note: no end',
        '{"a": 1}\nThat fits\n{\n "a": integer\n}',
        '{{"a": 1}}',
        '[{"a": 1}]',
        '{"properties": {"a": 1}}',
        '{"result": {"answer": [{"a": 1}]}, "ok": true}',
        json.dumps('{"a": 1}'),
        json.dumps({"name": "answer", "arguments": '{"a": 1}'}),
    ],
)
def test_the_object_is_found(reply):
    read = read_reply(Two, reply)
    assert (read.fields, read.mended) == ({"a": 1}, 0)


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ('{"a": 1, "why": "x",}', "x"),
        ("{'a': 1, 'why': 'a } b'}", "a } b"),
        ('{"a": 1, "why": "it\\\'s"}', "it's"),
        ('{\n // it\'s {odd\n "a": 1,  // one\n "why": "http://x" /* } */}', "http://x"),
        ('Here: {a: 1, why: "x"} Done.', "x"),
        ("{“a”: 1, “why”: “x”}", "x"),
        ('{"a": 1, "why": "a "big" nail"}', 'a "big" nail'),
        ('{"a": 1\n"why": "x"}', "x"),
        ('{"a": 1, "why": None}', None),
        ('{\\"a\\": 1, \\"why\\": \\"x\\"}', "x"),
    ],
)
def test_nearly_valid_json_is_mended_and_counted(reply, why):
    read = read_reply(Two, reply)
    assert (read.fields, read.mended) == ({"a": 1, "why": why}, 1)


@pytest.mark.parametrize(
    "text", ["```json {} ```", "<answer>", "} {", "a,]", "\u2028 “q”", "</think>", "[THINK]"]
)
@pytest.mark.parametrize("around", ["%s", "Here: %s Done.", "```\n%s\n```", "<answer>%s</answer>"])
def test_a_valid_string_is_never_altered(text, around):
    assert read_reply(Two, around % f'{{"a": "{text}"}}').fields == {"a": text}


@pytest.mark.parametrize(
    "wrapping",
    [
        "<think>%s</think>%s",
        "%s\n</think>\n\n%s",
        "Well. <Thinking><answer>%s</answer> {</Thinking>\n%s",
        "[THINK]%s[/THINK]%s",
        "◁think▷%s◁/think▷%s",
        "<think>a</think><reasoning>%s</reasoning>%s",
        "<think><reflection>b</reflection>%s</think>%s",
        "<|begin_of_thought|>%s<|end_of_thought|><|begin_of_solution|>%s<|end_of_solution|>",
        "<|channel|>analysis<|message|>%s<|end|><|start|>assistant<|channel|>final<|message|>%s",
        "analysisWe try %s.assistantfinal%s",
        "Thinking...\n%s\n...done thinking.\n\n%s",
    ],
)
def test_a_draft_in_the_reasoning_is_never_taken(wrapping):
    for final in (FINAL, "**Billing**"):
        assert read_reply(Routing, wrapping % (DRAFT, final)).fields == {"queue": "billing"}
        assert QUEUE.choice_in(wrapping % (DRAFT, final)) == "billing"
    assert QUEUE.choice_in(wrapping % (DRAFT, "")) is None


@pytest.mark.parametrize(
    "reply",
    [
        "billing",
        "**Billing**.",
        "`billing`",
        "### BILLING",
        "Queue: billing",
        "**Answer:** billing\n\nIt is not technical.",
        "It might be\ntechnical\nbut the charge is doubled. So the final answer is **billing**.",
        "Billing. The card was charged twice.",
        "billing - not technical",
        "This belongs in **billing**, not **technical**.",
        "The charge is doubled.\n\nbilling",
        "<queue>billing</queue>",
        "<answer>billing",
        "```\nbilling\n```",
        "$\\boxed{\\text{billing}}$",
        '"billing"',
        '{"category": "billing"}',
        f"{FINAL}\n<reasoning>{DRAFT}</reasoning>",
        '```thinking\n{"queue": "technical"}\n```\nbilling',
    ],
)
def test_a_bare_label_is_read(reply):
    assert read_reply(Routing, reply).fields == {"queue": "billing"}
    assert QUEUE.choice_in(reply) == "billing"


@pytest.mark.parametrize(
    ("contract", "reply", "value"),
    [
        (Match, "Yes", True),
        (Match, "No, they differ in size.", False),
        (Match, "Yes, there is no difference.", True),
        (Match, "**False**", False),
        (Match, "Three divides it, so it is not prime [No]", False),
        (Match, "Seven has no divisor, so it is prime, [Yes]\n\nI hope that helps!", True),
        (Routing, 'Billing. The customer calls it "technical".', "billing"),
        (Match, "No number under 7 divides it, so it is prime. [Yes]", True),
        (Match, "It could be **yes**, but 3 divides it: `No`.", False),
        (Match, "Seven has no divisor, and so my verdict is (yes).", True),
        (Routing, "Refunds", "Refunds"),
        (one(str), "**Acme Inc.**", "Acme Inc."),
        (one(str), "12.50", "12.50"),
        (one(int), "The answer is 42.", "42."),
        (one(list[str]), '```json\n["x", "y"]\n```', ["x", "y"]),
        (one(list[Two]), '[{"why": "x"}]', [{"why": "x"}]),
        (one(int | None), "null", None),
    ],
)
def test_a_bare_value_fills_the_only_field(contract, reply, value):
    assert list(read_reply(contract, reply).fields.values()) == [value]


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I cannot tell which queue this is.",
        "It is either billing or technical, I think.",
        "Billing. Wait, no: technical.",
        "billing\ntechnical",
        "Whatever else it may be, it is not [billing]",
        'The customer uses the word "billing".',
        "It is [billing] or [technical]",
        '{"other": 1}',
        '{"queue": "billing" | "technical"}',
        f"<think>{FINAL}",
        f'{DRAFT}\nNo:\n{{"queue": "bil',
        "{queue: billing",
        pytest.param('{"queue":' * 5000, id="endless"),
        pytest.param("{a: " * 5000, id="endless names"),
        pytest.param('{"queue":' + "[" * 200 + "]" * 200 + "}", id="deep"),
    ],
)
def test_anything_else_is_unreadable(reply):
    with pytest.raises(Unreadable):
        read_reply(Routing, reply)
    assert QUEUE.choice_in(reply) is None


@pytest.mark.parametrize("contract", [Two, one(str)])
@pytest.mark.parametrize(
    "reply",
    [
        '{"rows": [{"a": 1}, {"a": 2}], "why": "see {\'a\': 3}, \\"x\\"}", "a": 12}',
        "{'why': 'so {a: 1}', 'a': [1, 2],}",
        '[{"a": 1}, {"a": 1}]',
    ],
)
def test_no_part_of_a_cut_off_reply_is_read(contract, reply):
    assert read_reply(contract, reply).fields
    for end in range(1, len(reply)):
        with pytest.raises(Unreadable):
            read_reply(contract, reply[:end])


PIECES = [*"{}[]\"':,\\\n a1#*", '"a"', "//", "<think>", "</think>", "```", "<answer>", '{"a":']


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_is_read_or_unreadable(text):
    for contract in (Two, one(bool)):
        with suppress(Unreadable):
            assert "a" in read_reply(contract, text).fields


def test_an_alias_is_read_and_an_unknown_name_is_kept_apart():
    class Ticket(BaseModel):
        queue: str = Field(alias="ticketQueue")
        due_date: str

    read = read_reply(Ticket, '{"ticketQueue": "x", "Due Date": "y", "waived": true}')
    assert (read.fields, read.extras) == ({"queue": "x", "due_date": "y"}, {"waived": True})


def test_a_reader_counts_its_mended_replies():
    reader = Reader(asks=lambda pack: [Ask(id, QUEUE, "") for id in "abcd"], answer=lambda _, r: r)
    arm, _ = reader.arms(bar=Floor("f", dict), fallback=lambda ask: "technical", when=bool)
    replies = [FINAL, "{'queue': 'Billing',}", '{"queue": ["**billing**"]}', "?"]
    read = arm.answer(Pack("p", "", None), replies)
    assert list(read.fields.values()) == ["billing", "billing", "billing", "technical"]
    assert (read.mended, read.fallbacks) == (1, 1)
