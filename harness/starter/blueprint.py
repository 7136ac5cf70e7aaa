"""The kit of a comparison, as plain values from which its objects and its source are both made."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from harness.arms.chain import Cascade
from harness.arms.recorded import Recorded
from harness.arms.trained import auto_floors
from harness.core.arms import Arm
from harness.core.kit import Kit
from harness.core.whole import whole_arm
from harness.errors import InputError
from harness.starter.label_columns import LabelColumn
from harness.values.containers import Record


def arm_name(text: str) -> str:
    return re.sub(r"[-_]{2,}", "-", re.sub(r"[^a-z0-9_]+", "-", text.lower())).strip("-_")


class ModelPlan(NamedTuple):
    """An arm that asks one model with one prompt, and sends it either the text or the file."""

    name: str
    model: str
    prompt: str
    file: bool


@dataclass(frozen=True, kw_only=True)
class Blueprint:
    name: str
    labels: Sequence[LabelColumn]
    measure: str
    # By arm: a column of the data, the column of each field, or a file.
    recorded: Mapping[str, str | Mapping[str, str]] = field(default_factory=dict)
    # By arm: dollars a row.
    prices: Mapping[str, float] = field(default_factory=dict)
    # What the logs' words mean in the key.
    map: Mapping[str, str] = field(default_factory=dict)
    models: Sequence[str] = ()
    # By name. Where there is one, its name shows nowhere.
    prompts: Mapping[str, str] = field(default_factory=dict)
    send: str = "text"
    # Empty for the default.
    encoder: str = ""

    @property
    def about(self) -> str:
        noun = "column" if len(self.labels) == 1 else "columns"
        return f"Fill in the {noun} {', '.join(label.column for label in self.labels)}"

    @property
    def max_tokens(self) -> int:
        """A reply's ceiling. It goes by the type alone, so that a new row changes no request."""
        return sum(1024 if label.type.has_parts else 128 for label in self.labels)

    def model_plans(self) -> list[ModelPlan]:
        files = [False, True] if self.send == "both" else [self.send == "file"]
        plans = []
        for model, prompt, file in product(self.models, self.prompts, files):
            name = arm_name(f"{model}-{prompt}" if len(self.prompts) > 1 else model)
            plans.append(ModelPlan(f"{name}-file" if file else name, model, prompt, file))
        return plans

    def prompt_text(self, name: str) -> str:
        """A prompt with the line ends that it would have in source, so --out buys nothing."""
        return re.sub(r"\r\n?", "\n", self.prompts[name]).rstrip()

    def kit(self) -> Kit:
        names = [*self.recorded, *(plan.name for plan in self.model_plans())]
        if len(set(names)) < len(names) or "" in names:
            raise InputError("each model, prompt and set of answers needs its own name, in a-z")
        answer = Record("Answer", {label.field: label.type for label in self.labels}).python_type
        paid: list[Arm] = [
            Recorded(name, source, usd_per_pack=self.prices.get(name), map=self.map)
            for name, source in self.recorded.items()
        ]
        for name, model, prompt, file in self.model_plans():
            text = self.prompt_text(prompt)
            paid.append(
                whole_arm(
                    answer, text, name=name, model=model, max_tokens=self.max_tokens, file=file
                )
            )
        floors = auto_floors(encoder=self.encoder)
        cascades = [Cascade(f"learned-then-{a.name}", floors[-1], a) for a in paid if a.paid]
        arms = [*floors, *paid, *cascades]
        return Kit(
            name=self.name, about=self.about, answer=answer, arms=arms, measures=[self.measure]
        )
