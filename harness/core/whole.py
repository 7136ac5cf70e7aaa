"""The arm that most teams try first: one call a pack, with all of the instructions."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from harness.core.arms import ModelArm, Output, Role
from harness.core.contract import describe, json_schema
from harness.core.pack import Pack
from harness.core.prompt import Part, Prompt
from harness.core.replies import read_reply

if TYPE_CHECKING:
    from pydantic import BaseModel


def _text(pack: Pack[Any]) -> str:
    return pack.text


def whole_arm(
    contract: type[BaseModel],
    parts: str | Mapping[str, str],
    *,
    name: str = "whole",
    show: Callable[[Pack[Any]], str] = _text,
    file: bool = False,
    max_tokens: int = 1024,
    tag: str | None = None,
    about: str = "one call a pack, with all of the instructions",
    role: Role = "rival",
    model: str = "",
) -> ModelArm:
    """An arm that sends the fixed `parts`, the contract, and then the pack as `show` gives it.

    With `tag`, the reply is asked for inside that tag, and not under a JSON schema. With `file`,
    a pack's PDF or image is sent in place of the text that was read from it.
    """
    named = {"instructions": parts} if isinstance(parts, str) else parts

    @cache
    def fixed(converted: bool) -> tuple[Part, ...]:
        where = f"between <{tag}> and </{tag}>" if tag else "and nothing else"
        shape = describe(json_schema(contract, converted=converted))
        outline = f"Reply with one JSON object {where}:\n{shape}"
        return (*(Part(n, text.strip()) for n, text in named.items()), Part("contract", outline))

    def prompt(shown: Part, converted: bool) -> Prompt:
        return Prompt(
            parts=(*fixed(converted), shown),
            schema=None if tag else json_schema(contract, converted=converted),
            max_tokens=max_tokens,
            stop=(f"</{tag}>",) if tag else (),
        )

    def requests(pack: Pack[Any]) -> list[Prompt]:
        sent = pack.document if file else None
        text = _beside_the_file(pack) if sent and show is _text else show(pack)
        shown = Part("pack", text, "user", fixed=False, file=sent)
        now, before = prompt(shown, True), prompt(shown, False)
        return [before if now == before else replace(now, formerly=(before,))]

    def answer(pack: Pack[Any], replies: Sequence[str]) -> Output:
        return read_reply(contract, replies[0], tag or "answer")

    return ModelArm(name, requests, answer, about=about, role=role, model=model)


def _beside_the_file(pack: Pack[Any]) -> str:
    """The other cells of its row. Some services refuse a message that has only a file."""
    assert pack.document
    return f"{pack.shown.removesuffix(pack.document.shown)}The document is attached."
