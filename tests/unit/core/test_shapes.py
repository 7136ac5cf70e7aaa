import json
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from typing import Annotated, Any, Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field, create_model

from harness import Pack, whole_arm
from harness.calls.stub import stub_reply
from harness.core.files import digest
from harness.core.replies import read_reply


class Card(BaseModel):
    kind: Literal["card"]
    data: dict[str, int]


class Cash(BaseModel):
    kind: Literal["cash"]
    data: list[int]


class Side(Enum):
    LEFT = "left"
    RIGHT = "right"


PAYMENT = Annotated[Card | Cash, Field(discriminator="kind")]
CONVERTED = {
    "date": list[date | None],
    "datetime": datetime,
    "dict": dict[Side, Decimal],
    "bare dict": dict,
    "tuple": tuple[int, str],
    "any": Any,
    "bare list": list,
    "mixed": Literal["a", 1, None],
    "tagged": list[PAYMENT],
}
UNCHANGED = {
    "plain": list[Literal["a", "b"]] | Decimal | None,
    "nested": Cash | Side | tuple[int, ...],
    "said": Annotated[date, Field(description="as YYYY-MM-DD")],
}
# Digests of the requests that version 1 sent for these types.
RELEASED = {
    "date": "4f76f96a",
    "datetime": "dde3b69b",
    "dict": "87c80abd",
    "bare dict": "87c80abd",
    "tuple": "80fa47b6",
    "any": "d83b7906",
    "bare list": "0883533c",
    "mixed": "654c117b",
    "tagged": "0883533c",
    "plain": "526d8c4a",
    "nested": "e2a964a1",
    "said": "b86cc7c0",
}


def one(kind):
    return create_model("One", a=(kind, ...), __config__=ConfigDict(arbitrary_types_allowed=True))


def request(kind, tag=None):
    [prompt] = whole_arm(one(kind), "Read.", tag=tag).requests(Pack("p", "text", None))
    return prompt


@pytest.mark.parametrize("name", RELEASED)
def test_a_request_of_version_1_is_still_sent_or_still_serves(name):
    prompts = [request((CONVERTED | UNCHANGED)[name], tag) for tag in (None, "answer")]
    assert bool(prompts[0].formerly) == (name in CONVERTED)
    old = [(*prompt.formerly, prompt)[0] for prompt in prompts]
    sent = [[p.messages(), json.dumps(p.schema), p.max_tokens, p.stop] for p in old]
    assert digest(sent, 8) == RELEASED[name]


def assert_strict(node):
    assert ("type" in node) != ("anyOf" in node)
    if node.get("type") == "object":
        assert node["additionalProperties"] is False
        assert node["required"] == list(node["properties"])
    inner = [node["items"]] if node.get("type") == "array" else node.get("anyOf", [])
    for child in (*inner, *node.get("properties", {}).values()):
        assert_strict(child)


@pytest.mark.parametrize("name", CONVERTED)
def test_a_converted_schema_is_strict_and_its_least_reply_fits_the_type(name):
    prompt, contract = request(CONVERTED[name]), one(CONVERTED[name])
    assert_strict(prompt.schema)
    contract.model_validate(read_reply(contract, stub_reply(prompt).text).fields)


def test_the_prompt_says_how_to_write_a_date():
    assert "// YYYY-MM-DD\n" in request(CONVERTED["date"]).messages()[0]["content"]
    assert request(date).schema["properties"]["a"]["format"] == "date"
    nested = request(list[one(Annotated[date, Field(description="when")])])
    assert "// when; YYYY-MM-DD\n" in nested.messages()[0]["content"]


@pytest.mark.parametrize(
    ("name", "written", "value"),
    [
        ("dict", [{"key": "left", "value": "1.5"}], {"left": "1.5"}),
        ("dict", [], {}),
        ("bare dict", [{"key": "k", "value": {"json": "[1]"}}], {"k": [1]}),
        ("tuple", {"item_2": "x", "item_1": 1}, [1, "x"]),
        ("any", "[1]", "[1]"),
        (
            "tagged",
            [{"kind": "card", "data": []}, {"kind": "cash", "data": []}],
            [{"kind": "card", "data": {}}, {"kind": "cash", "data": []}],
        ),
    ],
)
def test_a_reply_in_either_shape_gives_the_types_own(name, written, value):
    for said in (written, value):
        assert read_reply(one(CONVERTED[name]), json.dumps({"a": said})).fields == {"a": value}


class Tree(BaseModel):
    below: list["Tree"]


@pytest.mark.parametrize("kind", [Tree, range])
def test_a_type_that_cannot_be_sent_is_refused_by_its_fields_name(kind):
    with pytest.raises(ValueError, match="answer field a"):
        request(kind)
