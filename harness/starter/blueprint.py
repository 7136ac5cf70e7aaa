"""The kit of a comparison, as plain values from which its objects and its source are both made."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations, product
from typing import NamedTuple

from harness.arms.chain import Cascade, Chain, Review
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
    # Dollars for a person to do one row.
    review_cost: float | None = None

    @property
    def about(self) -> str:
        return f"The job is to give each row its {', '.join(label.field for label in self.labels)}"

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

    @property
    def paid_names(self) -> list[str]:
        return [*self.recorded, *(plan.name for plan in self.model_plans())]

    def chains(self) -> list[tuple[str, ...]]:
        """The stages of the few chains that are worth a try. A log that is free is in none."""
        paid = [name for name in self.paid_names if self.prices.get(name) != 0]
        chains: list[tuple[str, ...]] = [("learned", name) for name in paid]
        if self.review_cost is not None:
            before = [("learned",), *((name,) for name in paid), *chains]
            chains += [(*stages, "review") for stages in before]
        # The cheapest before the dearest. Of two that prices do not rank, either may be cheaper.
        pairs = list(permutations(paid, 2)) if len(paid) == 2 else []
        if self.prices.keys() >= {*paid} and len({self.prices[name] for name in paid}) > 1:
            ranked = sorted(paid, key=self.prices.__getitem__)
            pairs = [(ranked[0], ranked[-1])]
        chains += [*pairs, *(("learned", *pair) for pair in pairs)]
        # A log gives no answer to a new row, so no later stage could be run on what it passes on.
        return [stages for stages in chains if self.recorded.keys().isdisjoint(stages[:-1])]

    def kit(self) -> Kit:
        names = self.paid_names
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
        stage = {arm.name: arm for arm in (floors[-1], *paid)}
        if self.review_cost is not None:
            if "review" in stage:
                raise InputError("with --review-cost, `review` is a person; rename that log")
            stage["review"] = Review(self.review_cost)
        arms = [*floors, *paid]
        for chain in self.chains():
            kind = Cascade if len(chain) == 2 else Chain
            arms.append(kind("-then-".join(chain), *(stage[n] for n in chain), optional=True))
        return Kit(
            name=self.name, about=self.about, answer=answer, arms=arms, measures=[self.measure]
        )
