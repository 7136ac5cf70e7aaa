"""Arms in a row, each passing on what it should not keep."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from math import inf
from typing import Any

from harness.core.arms import Arm, Planned, RecordedReply
from harness.core.notices import Notice, note
from harness.core.pack import Pack
from harness.core.routing import Gate, Routing
from harness.core.stakes import Stakes
from harness.errors import InputError
from harness.stats.routing import FEWEST, HeldOut, learn_routing

AWAITS_LABELS = "chain-awaits-labels"


@dataclass(frozen=True)
class Review(Arm):
    """A person as a chain's last stage, at `usd` a row. The grader takes them to be right."""

    usd: float

    name = "review"
    about = "a person, who is assumed to be right"
    paid = True
    answers_new_packs = False

    def __post_init__(self) -> None:
        if not (isinstance(self.usd, int | float) and 0 <= self.usd < inf):
            raise InputError(f"a review costs 0 or more dollars, not {self.usd!r}")

    def plan(self, pack: Pack[Any]) -> Sequence[Planned]:
        return [RecordedReply(arm=self.name, text="", usd=self.usd, source=self.name)]

    def run(self, pack: Pack[Any], replies: Sequence[str]) -> Any:
        return {}  # No arm may see a key.


class Chain(Arm):
    """Stages in a row. Each passes on what it doubts, cannot answer, or disagrees on.

    Those choices are learned from the stages' own replies, so it costs nothing more to try. An
    `optional` chain is left out of the results where one of its stages answers nothing.

    >>> from harness import Recorded
    >>> cheap, dear = Recorded("mini", "mini.csv"), Recorded("gpt", "gpt.csv")
    >>> Chain("mini-then-gpt", cheap, dear, Review(0.5)).about
    'mini, then gpt, then review, each on what the one before passes on'
    """

    needs_fit = paid = True

    def __init__(self, name: str, *stages: Arm, about: str = "", optional: bool = False) -> None:
        if mistake := _mistake(stages):
            raise InputError(f"the chain {name} {mistake}")
        self.name, self.stages, self.optional = name, stages, optional
        names = ", then ".join(stage.name for stage in stages)
        self.about = about or f"{names}, each on what the one before passes on"
        self.shares = [stage.name for stage in stages if not isinstance(stage, Review)][-1]
        self.columns = tuple(column for stage in stages for column in stage.columns)
        # Its rows are filed under its last model, unless a stage runs with each of the kit's.
        models = [stage.model for stage in stages if stage.needs_model]
        self.needs_model = bool(models)
        self.model = models[-1] if models and all(models) else ""

    @property
    def is_reviewed(self) -> bool:
        return isinstance(self.stages[-1], Review)

    def plan(self, pack: Pack[Any]) -> Sequence[Planned]:
        """To learn the gates, every pack needs its replies. Other models' stages buy their own."""
        own = (s for s in self.stages if s.paid and s.model in ("", self.model))
        return [planned for stage in own for planned in stage.plan(pack)]

    def learn(self, table: HeldOut | None) -> tuple[Routing, tuple[Notice, ...]]:
        """Its gates, from its stages' held-out answers. There are none before buying."""
        first = self.stages[0]
        if table is None:
            return Routing(first.name), ()
        if table.unlabelled:
            text = "No chain is tried until every disagreement has a label."
            return Routing(first.name), (note(AWAITS_LABELS, text, packs=table.unlabelled),)
        if self.is_reviewed and not (table.in_dollars and table.ratio):
            text = "A review is weighed only with stakes and a label on every row."
            return Routing(first.name), (note("review-not-weighed", text),)
        if len(table.clusters) < FEWEST:
            text = f"A chain needs {FEWEST} unrelated documents to learn from, so none was tried."
            return Routing(first.name), (note("cascade-few-rows", text, least=FEWEST),)
        notices = []
        signals = (outcome.signal for outcome in table.arms[first.name].values())
        if not first.paid and all(signal.confidence is None for signal in signals):
            text = f"{first.name} gives no confidence, so a chain sends on every document."
            notices.append(note("cascade-no-confidence", text, arm=first.name))
        if self.is_reviewed:
            text = "The figures assume that a person gets every reviewed document right."
            notices.append(note("review-assumed-right", text))
        return learn_routing(table, self.stages), tuple(notices)


@dataclass(eq=False)
class Cascade(Chain):
    """A chain of two: `first`, and `then` for what `first` passes on."""

    name: str
    first: Arm
    then: Arm
    _: KW_ONLY
    about: str = ""
    optional: bool = False

    def __post_init__(self) -> None:
        first, then, about = self.first, self.then, self.about
        super().__init__(self.name, first, then, optional=self.optional)
        self.about = about or f"{first.name}, and {then.name} where {first.name} is unsure"


def _mistake(stages: Sequence[Arm]) -> str:
    if len(stages) < 2 or not all(isinstance(s, Arm) and not isinstance(s, Chain) for s in stages):
        return "takes two or more arms, none of them a chain"
    if len({stage.name for stage in stages}) < len(stages):
        return "has two stages of one name"
    if any(isinstance(stage, Review) for stage in stages[:-1]):
        return "can have a review only as its last stage"
    return "" if stages[-1].paid else "must end in a paid arm or a review"


class Routed(Arm):
    """A chain with its gates: some for each scored pack, or the same for all new packs."""

    paid = True

    def __init__(
        self,
        chain: Chain,
        stages: Sequence[Arm],
        stakes: Stakes | None,
        by_pack: Mapping[str, Sequence[Gate]],
        shipped: Sequence[Gate] = (),
    ) -> None:
        self.name, self.about, self.shares = chain.name, chain.about, chain.shares
        self.needs_model, self.model = chain.needs_model, chain.model
        self.stages, self.stakes, self._by_pack, self.shipped = stages, stakes, by_pack, shipped

    def gates(self, pack: Pack[Any]) -> Sequence[Gate]:
        """Empty for a pack that has no reply to learn from."""
        return self._by_pack.get(pack.id, self.shipped)

    def plan(self, pack: Pack[Any]) -> Sequence[Planned]:
        """It has no reply of its own. `run.stages` asks those stages that a pack reaches."""
        return [RecordedReply(arm=self.name)]


class Unsure(InputError):
    """A new pack must go to a person, or to the system whose log the chain learned from."""


@dataclass(frozen=True, eq=False)
class Elsewhere(Arm):
    """A shipped chain's last stage, where that cannot be asked from here."""

    name: str

    def run(self, pack: Pack[Any], replies: Sequence[str]) -> Any:
        raise Unsure(f"this one was passed on; send it to {self.name}")
