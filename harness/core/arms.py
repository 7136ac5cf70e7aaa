"""The ways to answer a pack. Each is plain functions, with a name."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, get_args

from harness.core.contract import admit, describe, json_schema
from harness.core.errors import Unreadable
from harness.core.pack import Answer, Pack
from harness.core.prompt import Part, Prompt
from harness.core.replies import read_object

if TYPE_CHECKING:
    from pydantic import BaseModel

Role = Literal["control", "incumbent", "rival", "ceiling"]


@dataclass(frozen=True)
class Output:
    """A raw answer, with what the arm learned on the way to it."""

    fields: Answer
    # Fields of a reply that the contract never offered.
    extras: Answer = field(default_factory=dict)
    # The choice made for each closed question, and how many of those fell back to the floor's.
    readings: Mapping[str, str] = field(default_factory=dict)
    fallbacks: int = 0


@dataclass(frozen=True)
class Floor:
    """A free arm. `answer` returns a dict of answer fields, or an instance of the answer type."""

    name: str
    answer: Callable[[Pack[Any]], Answer | BaseModel]
    _: KW_ONLY
    role: Role = "rival"
    about: str = ""

    def __post_init__(self) -> None:
        if self.role not in get_args(Role):
            roles = ", ".join(get_args(Role))
            raise ValueError(f"floor {self.name} has the role {self.role!r}; use one of {roles}")


@dataclass(frozen=True)
class ModelArm:
    """Two pure functions: the requests for a pack, and the answer from their replies' texts."""

    name: str
    requests: Callable[[Pack[Any]], Sequence[Prompt]]
    answer: Callable[[Pack[Any], Sequence[str]], Answer | Output]
    _: KW_ONLY
    about: str = ""
    # For a cascade: the arm whose replies it shares.
    shares: str = ""


@dataclass(frozen=True)
class PaidFunction:
    """A function that spends money by itself. Its answers are kept until `version` changes."""

    name: str
    answer: Callable[[Pack[Any]], Answer | BaseModel]
    _: KW_ONLY
    version: str
    about: str = ""


Arm = Floor | ModelArm | PaidFunction


def role_of(arm: Arm) -> str:
    return arm.role if isinstance(arm, Floor) else "paid"


def whole_arm(
    contract: type[BaseModel],
    parts: str | Mapping[str, str],
    *,
    name: str = "whole",
    show: Callable[[Pack[Any]], str] = lambda pack: pack.text,
    max_tokens: int = 1024,
    tag: str | None = None,
    about: str = "one call a pack, with all of the instructions",
) -> ModelArm:
    """An arm that sends the fixed `parts`, the contract, and then the pack as `show` gives it.

    With `tag`, the reply is asked for inside that tag, and not under a JSON schema.
    """
    named = {"instructions": parts} if isinstance(parts, str) else parts

    @cache
    def fixed() -> tuple[Part, ...]:
        where = f"between <{tag}> and </{tag}>" if tag else "and nothing else"
        outline = f"Reply with one JSON object {where}:\n{describe(json_schema(contract))}"
        return (*(Part(n, text.strip()) for n, text in named.items()), Part("contract", outline))

    def requests(pack: Pack[Any]) -> list[Prompt]:
        return [
            Prompt(
                parts=(*fixed(), Part("pack", show(pack), "user", fixed=False)),
                schema=None if tag else json_schema(contract),
                max_tokens=max_tokens,
                stop=(f"</{tag}>",) if tag else (),
            )
        ]

    def answer(pack: Pack[Any], replies: Sequence[str]) -> Output:
        offered = read_object(replies[0], contract.model_fields, tag or "answer")
        fields, extras = admit(contract, offered)
        if not fields:
            raise Unreadable("no field of the reply fits the answer's type")
        return Output(fields, extras)

    return ModelArm(name, requests, answer, about=about)
