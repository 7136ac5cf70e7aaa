"""A floor, with a paid arm behind it for the packs that the floor is unsure of."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from harness.core.arms import Arm, BatchArm, Confident, Planned, RecordedReply
from harness.core.copies import own_copy
from harness.core.notices import Notice, note
from harness.core.pack import Pack
from harness.core.training import Fit, Routing
from harness.errors import InputError
from harness.stats.cascade import FEWEST, HeldOut, is_sent, learn_routing


@dataclass(eq=False)
class Cascade(Arm):
    """`first`, and `then` where `first` is unsure. The threshold is learned.

    `first` is a free arm that returns `Confident`. The cascade uses the replies of `then`, so it
    costs nothing more to try.

    >>> from harness import Floor, Recorded
    >>> guess = Floor("guess", lambda pack: Confident({"urgent": False}, 0.5))
    >>> Cascade("guess-then-gpt", guess, Recorded("gpt", "gpt.csv")).shares
    'gpt'
    """

    name: str
    first: Arm
    then: Arm
    _: KW_ONLY
    about: str = ""

    needs_fit = paid = True

    def __post_init__(self) -> None:
        first, then = self.first, self.then
        if not (isinstance(first, Arm) and isinstance(then, Arm)) or first.paid or not then.paid:
            raise InputError(f"the cascade {self.name} takes a free arm, and then a paid one")
        self.about = self.about or f"{first.name}, and {then.name} where {first.name} is unsure"
        self.shares, self.needs_model, self.model = then.name, then.needs_model, then.model
        self.columns = (*first.columns, *then.columns)

    def plan(self, pack: Pack[Any]) -> Sequence[Planned]:
        """To learn the threshold, every pack needs its reply."""
        return self.then.plan(pack)

    def fit(self, first: Arm, then: Arm, table: HeldOut | None) -> Fit:
        """From its two arms, fitted, and their held-out answers. There are none before buying."""
        routing = Routing(self.first.name)
        notices: tuple[Notice, ...] = ()
        if table and len(table.clusters) < FEWEST:
            text = f"A cascade needs {FEWEST} unrelated documents to learn from, so none was tried."
            notices = (note("cascade-few-rows", text, least=FEWEST),)
        elif table:
            routing = learn_routing(table, self.first.name, self.then.name)
            if all(one.confidence is None for one in table.arms[self.first.name].values()):
                text = f"{first.name} gives no confidence, so a cascade sends on every document."
                notices = (note("cascade-no-confidence", text, arm=first.name),)
        arm = _Routed(self, first, then, routing.thresholds, None)
        return Fit(arm, about=self.about, notices=notices, routing=routing)

    def fit_at(self, first: Arm, then: Arm, routing: Routing) -> Fit:
        """With thresholds that were chosen by another rule."""
        arm = _Routed(self, first, then, routing.thresholds, None)
        return Fit(arm, about=self.about, routing=routing)

    def ship(self, first: Arm, then: Arm | None, threshold: float) -> Arm:
        """From its two arms as they are shipped. `then` is None where it is only a log."""
        return _Routed(self, first, then or _Elsewhere(self.then.name), {}, threshold)


class Unsure(InputError):
    """A new pack must go to the system whose log the cascade learned from."""


@dataclass(frozen=True, eq=False)
class _Elsewhere(Arm):
    name: str

    def run(self, pack: Pack[Any], replies: Sequence[str]) -> Any:
        raise Unsure(f"the free arm is unsure of this one; send it to {self.name}")


class _Routed(BatchArm):
    """A cascade with its thresholds: one for each scored pack, or one for all new packs."""

    paid = True

    def __init__(
        self, arm: Arm, first: Arm, then: Arm, by_pack: Mapping[str, float], other: float | None
    ) -> None:
        self.name, self.about, self.shares = arm.name, arm.about, arm.shares
        self.needs_model, self.model = arm.needs_model, arm.model
        self._first, self._then, self._by_pack, self._other = first, then, by_pack, other

    def _threshold(self, pack: Pack[Any]) -> float | None:
        return self._by_pack.get(pack.id, self._other)

    def kept(self, packs: Sequence[Pack[Any]]) -> list[Confident | None]:
        """The first arm's answer to each pack, or None where it is unsure or cannot answer."""
        answers = self._first.run_batch([own_copy(pack) for pack in packs], [()] * len(packs))
        kept = []
        for pack, given in zip(packs, answers, strict=True):
            threshold = self._threshold(pack)
            sure = (
                isinstance(given, Confident)
                and threshold is not None
                and not is_sent(given.confidence, threshold)
            )
            kept.append(given if sure else None)
        return kept

    def plan(self, pack: Pack[Any]) -> Sequence[Planned]:
        if self._threshold(pack) is None:
            # It only trained the threshold, or has no reply to learn from.
            return [RecordedReply(arm=self.name)]
        return () if self.kept([pack])[0] else self._then.plan(pack)

    def run_batch(self, packs: Sequence[Pack[Any]], replies: Sequence[Sequence[str]]) -> list[Any]:
        outcomes: list[Any] = self.kept(packs)
        sent = [at for at, given in enumerate(outcomes) if given is None]
        answers = self._then.run_batch([packs[at] for at in sent], [replies[at] for at in sent])
        for at, answer in zip(sent, answers, strict=True):
            outcomes[at] = answer
        return outcomes
