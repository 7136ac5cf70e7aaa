"""The arm that most teams try first: one call a pack, with all of the instructions."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from harness.core.arms import Arm, ModelArm, Output, Role
from harness.core.contract import describe, json_schema
from harness.core.pack import Pack
from harness.core.prompt import Part, Prompt
from harness.core.replies import read_reply

if TYPE_CHECKING:
    from pydantic import BaseModel

# What comes before the rows that `compare` puts in a prompt. Saving looks for it.
EXAMPLES_HEADING = "Follow these examples, which are correct."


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
    call = WholeCall(contract, named, show, file, max_tokens, tag)
    return ModelArm(name, call.requests, call.answer, about=about, role=role, model=model)


@dataclass(frozen=True)
class WholeCall:
    """All that `whole_arm` sends and reads. It is a value, so that it can be saved."""

    contract: type[BaseModel]
    parts: Mapping[str, str]
    show: Callable[[Pack[Any]], str]
    file: bool
    max_tokens: int
    tag: str | None

    @staticmethod
    def of(arm: Arm) -> WholeCall | None:
        """The call of an arm that `whole_arm` made, and that shows a pack in the usual way."""
        if type(arm) is not ModelArm:
            return None
        call = getattr(arm.requests, "__self__", None)
        is_whole = isinstance(call, WholeCall) and arm.answer == call.answer
        return call if call and is_whole and call.show is _text else None

    def requests(self, pack: Pack[Any]) -> list[Prompt]:
        sent = pack.document if self.file else None
        text = _beside_the_file(pack) if sent and self.show is _text else self.show(pack)
        shown = Part("pack", text, "user", fixed=False, file=sent)
        now, before = self._prompt(shown, True), self._prompt(shown, False)
        return [before if now == before else replace(now, formerly=(before,))]

    def answer(self, pack: Pack[Any], replies: Sequence[str]) -> Output:
        return read_reply(self.contract, replies[0], self.tag or "answer")

    def _prompt(self, shown: Part, converted: bool) -> Prompt:
        return Prompt(
            parts=(*self._fixed[converted], shown),
            schema=None if self.tag else json_schema(self.contract, converted=converted),
            max_tokens=self.max_tokens,
            stop=(f"</{self.tag}>",) if self.tag else (),
        )

    @cached_property
    def _fixed(self) -> dict[bool, tuple[Part, ...]]:
        where = f"between <{self.tag}> and </{self.tag}>" if self.tag else "and nothing else"
        own = [Part(name, text.strip()) for name, text in self.parts.items()]
        fixed = {}
        for converted in (True, False):
            shape = describe(json_schema(self.contract, converted=converted))
            outline = f"Reply with one JSON object {where}:\n{shape}"
            fixed[converted] = (*own, Part("contract", outline))
        return fixed


def _beside_the_file(pack: Pack[Any]) -> str:
    """The other cells of its row. Some services refuse a message that has only a file."""
    assert pack.document
    return f"{pack.shown.removesuffix(pack.document.shown)}The document is attached."
