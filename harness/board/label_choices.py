"""What a labeller can pick or type for a pack."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from harness.board.label_queue import Queue
from harness.core.kit import Kit
from harness.core.pack import Answer
from harness.data.labels import distinct_answers
from harness.values.tree import ValueType

# The keys 1 to 9.
SHORTCUTS = 9


@dataclass(frozen=True)
class Pick:
    answer: Answer
    # Where it comes from. No arm is ever named.
    tags: tuple[str, ...]


@dataclass(frozen=True)
class Box:
    """A field that is typed, with the choices that a few letters narrow down."""

    name: str
    text: str
    choices: tuple[str, ...]
    is_list: bool
    # Whether any text will do, and the choices are only those typed so far.
    is_open: bool


def picks(kit: Kit, names: Sequence[str], offered: Mapping[str, Sequence[Answer]]) -> list[Pick]:
    """The answers offered under each tag. A lone field of few classes has each on a fixed key."""
    classes = _choices(_kind(kit, names[0])) if len(names) == 1 else ()
    fixed = [{names[0]: choice} for choice in classes] if len(classes) <= SHORTCUTS else []
    given = [answer for answers in offered.values() for answer in answers]

    def tags(answer: Answer) -> tuple[str, ...]:
        return tuple(
            tag
            for tag, answers in offered.items()
            if any(len(distinct_answers(kit, [answer, other])) == 1 for other in answers)
        )

    return [Pick(answer, tags(answer)) for answer in distinct_answers(kit, [*fixed, *given])]


def boxes(queue: Queue, names: Sequence[str], start: Answer, form: Mapping[str, str]) -> list[Box]:
    """A box for each field. It holds what was typed and refused, or else the value in `start`."""
    found = []
    for name in names:
        kind = _kind(queue.kit, name)
        in_list, value = kind.item().choices, start.get(name)
        choices = tuple(map(_cell, in_list or _choices(kind) or queue.choices(name)))
        if value is None or (kind.choices and len(names) == 1):
            text = ""
        elif in_list and isinstance(value, list):
            text = "".join(f"{_cell(item)}; " for item in value)
        else:
            text = _cell(value)
        is_open = any(member.is_text and not member.choices for member in kind.members)
        found.append(Box(name, form.get(f"field.{name}", text), choices, bool(in_list), is_open))
    return found


def _kind(kit: Kit, name: str) -> ValueType:
    return next((field.kind for field in kit.graded if field.name == name), ValueType())


def _choices(kind: ValueType) -> tuple[Any, ...]:
    return (*kind.choices, None) if kind.choices and kind.nullable else kind.choices


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
