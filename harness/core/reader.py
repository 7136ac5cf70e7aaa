"""Small closed questions about notes, and the three arms that are built on them."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from harness.core.arms import Floor, ModelArm, Output, Role
from harness.core.bare_replies import label_in
from harness.core.pack import Answer, Pack
from harness.core.prompt import Part, Prompt
from harness.core.replies import read_value
from harness.errors import Unreadable

Readings = Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Question:
    """A closed question. Each example is a text and its right choice."""

    name: str
    instructions: str
    choices: tuple[str, ...]
    examples: tuple[tuple[str, str], ...] = ()
    # The name of the reply's one field.
    field: str = "label"
    # What the model is to write for each choice, in order, where that is not the choice itself.
    # Labels can then be reworded without touching code or keys.
    labels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len(set(self.labels)) not in (0, len(self.choices)):
            raise ValueError(f"question {self.name}: give each choice a label of its own")
        for text, choice in self.examples:
            if choice not in self.choices:
                raise ValueError(f"question {self.name}: {choice!r} is not a choice, in {text!r}")

    @cached_property
    def _label_of(self) -> dict[str, str]:
        return dict(zip(self.choices, self.labels or self.choices, strict=True))

    @cached_property
    def _prefix(self) -> tuple[Part, ...]:
        choices = " or ".join(json.dumps(label) for label in self._label_of.values())
        contract = f'Reply in JSON: {{"{self.field}": {choices}}}'
        parts = [Part(f"{self.name} question", f"{self.instructions.strip()}\n{contract}")]
        for text, choice in self.examples:
            parts.append(Part(f"{self.name} examples", text, "user"))
            parts.append(Part(f"{self.name} examples", self.reply(choice), "assistant"))
        return tuple(parts)

    def reply(self, choice: str) -> str:
        """A choice as a reply spells it."""
        return json.dumps({self.field: self._label_of[choice]})

    def prompt(self, text: str) -> Prompt:
        return Prompt(
            parts=(*self._prefix, Part("note", text, "user", fixed=False)),
            schema={
                "type": "object",
                "properties": {self.field: {"type": "string", "enum": [*self._label_of.values()]}},
                "required": [self.field],
                "additionalProperties": False,
            },
            max_tokens=48,
        )

    def choice_in(self, reply: str) -> str | None:
        """The choice that a reply makes, or None if it makes none."""
        return self._read(reply)[0]

    def _read(self, reply: str) -> tuple[str | None, bool]:
        """The choice, and whether the reply had to be mended."""
        choice_of = {label: choice for choice, label in self._label_of.items()}
        try:
            said, mended = read_value(reply, self.field, list(choice_of))
        except Unreadable:
            return None, False
        return choice_of.get(label_in(said, list(choice_of))), mended


@dataclass(frozen=True)
class Ask:
    """One question about one piece of a pack. `id` is unique within the pack."""

    id: str
    question: Question
    text: str


@dataclass(frozen=True, kw_only=True)
class Reader:
    """A kit's closed questions, and the code that turns their choices into an answer."""

    asks: Callable[[Pack[Any]], Sequence[Ask]]
    answer: Callable[[Pack[Any], Readings], Answer]

    def floor(
        self, name: str, read: Callable[[Ask], str], *, role: Role = "rival", about: str = ""
    ) -> Floor:
        """The same code as the model's arm, with `read` where the model would be."""

        def answer(pack: Pack[Any]) -> Answer:
            return self.answer(pack, {ask.id: read(ask) for ask in self.asks(pack)})

        return Floor(name, answer, role=role, about=about)

    def arms(
        self, *, bar: Floor, fallback: Callable[[Ask], str], when: Callable[[Pack[Any]], bool]
    ) -> tuple[ModelArm, ModelArm]:
        """The `reader` arm, and the `cascade` arm that asks it only `when` a pack needs it.

        `fallback` is the bar floor's reading, which stands in for a reply that cannot be read.
        """

        def requests(pack: Pack[Any]) -> list[Prompt]:
            return [ask.question.prompt(ask.text) for ask in self.asks(pack)]

        def answer(pack: Pack[Any], replies: Sequence[str]) -> Output:
            readings, fallbacks, mended = {}, 0, 0
            for ask, reply in zip(self.asks(pack), replies, strict=True):
                choice, was_mended = ask.question._read(reply)
                if choice is None:
                    choice = fallback(ask)
                    fallbacks += 1
                elif was_mended:
                    mended += 1
                readings[ask.id] = choice
            fields = self.answer(pack, readings)
            return Output(fields, readings=readings, fallbacks=fallbacks, mended=mended)

        def cascade(pack: Pack[Any], replies: Sequence[str]) -> Answer | Output:
            return answer(pack, replies) if when(pack) else dict(bar.answer(pack))

        return (
            ModelArm("reader", requests, answer, about="one small closed question a note"),
            ModelArm(
                "cascade",
                lambda pack: requests(pack) if when(pack) else [],
                cascade,
                about=f"{bar.name}, with the reader behind it on the packs that need one",
                shares="reader",
            ),
        )
