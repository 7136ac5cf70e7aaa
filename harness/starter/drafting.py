"""A comparison as the source of a kit. `harness compare` runs this text, and --out keeps it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from harness.core.errors import InputError
from harness.core.kit import Kit
from harness.starter.inferring import LabelColumn

_KIT = """{head}


class Answer(BaseModel):
{fields}

floors = auto_floors()
{paid}
kit = Kit(
    name={name},
    about={about},
    answer=Answer,
    arms={arms},
    measures=[{measure}],
)
"""
_PAID = """paid = [
{}]
# Each sends on only what the last floor is unsure of, and needs no more replies.
cascades = [Cascade(f"learned-then-{{arm.name}}", floors[-1], arm) for arm in paid]
"""
_IMPORTS = {
    "datetime.": "import datetime",
    "Decimal": "from decimal import Decimal",
    "CHOICES": "from typing import Literal",
}


def arm_name(text: str) -> str:
    return re.sub(r"[-_]{2,}", "-", re.sub(r"[^a-z0-9_]+", "-", text.lower())).strip("-_")


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


@dataclass(frozen=True, kw_only=True)
class Draft:
    name: str
    about: str
    labels: Sequence[LabelColumn]
    measure: str
    # By arm: a column of the data, or a file.
    recorded: Mapping[str, str] = field(default_factory=dict)
    usd_per_pack: float | None = None
    models: Sequence[str] = ()
    # By name. Where there is one, its name shows nowhere.
    prompts: Mapping[str, str] = field(default_factory=dict)
    max_tokens: int = 1024
    send: str = "text"

    def kit(self) -> Kit:
        module: dict[str, Any] = {"__name__": f"{self.name}_kit"}
        exec(compile(self.source(), f"<the kit of {self.name}>", "exec", dont_inherit=True), module)
        kit: Kit = module["kit"]
        return kit

    def source(self) -> str:
        paid = dict(self._paid())
        if len(paid) < len(self.recorded) + len(self._askings()) or "" in paid:
            raise InputError("each model, prompt and set of answers needs its own name, in a-z")
        head = (
            f'"""The job of {self.name}, and the arms that compete for it."""',
            *self._imports(),
            *self._choices(),
            *self._prompts(),
        )
        return _KIT.format(
            head="\n\n".join(filter(None, head)),
            fields="".join(self._fields()),
            paid=_PAID.format("".join(f"    {arm},\n" for arm in paid.values())) if paid else "",
            arms="[*floors, *paid, *cascades]" if paid else "floors",
            **{part: _literal(getattr(self, part)) for part in ("name", "about", "measure")},
        )

    def _imports(self) -> Iterator[str]:
        kinds = " ".join(label.annotation for label in self.labels)
        yield "\n".join(line for sign, line in _IMPORTS.items() if sign in kinds)
        yield "from pydantic import BaseModel"
        used = {
            "Cascade": self.recorded or self.models,
            "Kit": True,
            "Recorded": self.recorded,
            "auto_floors": True,
            "whole_arm": self.models,
        }
        yield f"from harness import {', '.join(name for name in used if used[name])}"

    def _choices(self) -> Iterator[str]:
        for label in (label for label in self.labels if label.choices):
            listed = [_literal(choice) for choice in label.choices]
            line = f"{_alias(label)} = Literal[{', '.join(listed)}]"
            lines = "".join(f"    {choice},\n" for choice in listed)
            yield line if len(line) <= 100 else f"{_alias(label)} = Literal[\n{lines}]"

    def _fields(self) -> Iterator[str]:
        for label in self.labels:
            yield f"    {label.field}: {label.annotation.replace('CHOICES', _alias(label))}\n"

    def _prompts(self) -> Iterator[str]:
        for name, text in self.prompts.items() if self.models else ():
            escaped = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"').rstrip()
            yield f'{self._constant(name)} = """\\\n{escaped}\n"""'

    def _constant(self, prompt: str) -> str:
        return "PROMPT" + f"_{prompt.upper().replace('-', '_')}" * (len(self.prompts) > 1)

    def _paid(self) -> Iterator[tuple[str, str]]:
        price = "" if self.usd_per_pack is None else f", usd_per_pack={self.usd_per_pack!r}"
        for name, source in self.recorded.items():
            yield name, f"Recorded({_literal(name)}, {_literal(source)}{price})"
        for model, prompt, file in self._askings():
            name = (
                arm_name(f"{model}-{prompt}" if len(self.prompts) > 1 else model) + "-file" * file
            )
            options = (
                f"name={_literal(name)}, model={_literal(model)}, max_tokens={self.max_tokens}"
            )
            yield (
                name,
                f"whole_arm(Answer, {self._constant(prompt)}, {options}{', file=True' * file})",
            )

    def _askings(self) -> list[tuple[str, str, bool]]:
        files = [False, True] if self.send == "both" else [self.send == "file"]
        return list(product(self.models, self.prompts, files))


def _alias(label: LabelColumn) -> str:
    return f"{label.field.title().replace('_', '')}Label"
