import pytest

from harness import Unreadable
from harness.core.replies import read_object


@pytest.mark.parametrize(
    "reply",
    [
        '{"a": 1}',
        '```json\n{"a": 1}\n```',
        '<answer>{"a": 1}</answer>',
        'Sure.\n<answer>\n{"a": 1}\n',
        '<answer>```json\n{"a": 1}\n```</answer>',
        'It is 6" long, so {"a": 1}. Anything else?',
        '<think>perhaps <answer>{"a": 2}</answer></think>{"a": 1}',
        'First {"a": 2}. No, I mean {"a": 1}',
        'The set {x, y} gives {"a": 1} and {"other": 3}',
    ],
)
def test_the_object_is_found(reply):
    assert read_object(reply, ["a"]) == {"a": 1}


@pytest.mark.parametrize("text", ["```json {} ```", "<answer>", "} {", "a,]", "\u2028 “q”"])
@pytest.mark.parametrize("around", ["%s", "Here: %s Done.", "```\n%s\n```", "<answer>%s</answer>"])
def test_a_valid_string_is_never_altered(text, around):
    assert read_object(around % f'{{"a": "{text}"}}', ["a"]) == {"a": text}


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "No.",
        '[{"a": 1',
        '{"b": 1}',
        '{"a": NaN}',
        '{"rows": [{"a": 1}, {"a"',
        pytest.param('{"a":' * 5000, id="endless"),
        pytest.param('{"a":' + "[" * 200 + "]" * 200 + "}", id="deep"),
    ],
)
def test_anything_else_is_unreadable(reply):
    with pytest.raises(Unreadable):
        read_object(reply, ["a"])
