"""A floor, with a paid arm behind it for the packs that the floor is unsure of."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from harness.core.arms import Arm, Confident, Planned, RecordedReply
from harness.core.copies import own_copy
from harness.core.errors import InputError
from harness.core.pack import Pack
from harness.core.training import Routing, Training
from harness.stats.cascade import is_sent


@dataclass(frozen=True, eq=False)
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
        vars(self).update(
            about=self.about or f"{first.name}, and {then.name} where {first.name} is unsure",
            shares=then.name,
            needs_model=then.needs_model,
            model=then.model,
            columns=(*first.columns, *then.columns),
        )

    def plan(self, pack: Pack[Any]) -> Sequence[Planned]:
        """To learn the threshold, every pack needs its reply."""
        return self.then.plan(pack)

    def fit(self, training: Training) -> Arm:
        assert training.route
        return _Routed(self, training.route(self.first, self.then))


class Unsure(InputError):
    """A new pack must go to the system whose log the cascade learned from."""


@dataclass(frozen=True, eq=False)
class _Elsewhere(Arm):
    name: str

    def run(self, pack: Pack[Any], replies: Sequence[str]) -> Any:
        raise Unsure(f"the free arm is unsure of this one; send it to {self.name}")


@dataclass(frozen=True, eq=False)
class _Routed(Arm):
    declared: Cascade
    learned: Routing
    is_shipped: bool = False

    paid = True

    def __post_init__(self) -> None:
        same = ("name", "about", "shares", "needs_model", "model")
        vars(self).update({part: getattr(self.declared, part) for part in same})
        vars(self).update(routing=self.learned, notices=self.learned.notices)

    def production(self) -> Arm:
        first, then = self.learned.first.production(), self.learned.then
        then = then.production() if self.declared.then.answers_new_packs else _Elsewhere(then.name)
        return _Routed(self.declared, replace(self.learned, first=first, then=then), True)

    def _threshold(self, pack: Pack[Any]) -> float | None:
        return self.learned.shipped if self.is_shipped else self.learned.thresholds.get(pack.id)

    def _sure_answer(self, pack: Pack[Any]) -> Confident | None:
        try:
            given = self.learned.first.run(own_copy(pack), ())
        except Exception:  # A floor that cannot answer is as unsure as it can be.
            return None
        threshold = self._threshold(pack)
        if not isinstance(given, Confident) or threshold is None:
            return None
        return None if is_sent(given.confidence, threshold) else given

    def plan(self, pack: Pack[Any]) -> Sequence[Planned]:
        if self._threshold(pack) is None:
            # It only trained the threshold, or has no reply to learn from.
            return [RecordedReply(arm=self.name)]
        return () if self._sure_answer(pack) else self.learned.then.plan(pack)

    def run(self, pack: Pack[Any], replies: Sequence[str]) -> Any:
        return self._sure_answer(pack) or self.learned.then.run(pack, replies)
