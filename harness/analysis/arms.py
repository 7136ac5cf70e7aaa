"""One arm's results: its score, its costs and what each pack is worth."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import fsum

from harness.analysis.costs import Cost, cost_of, losses, max_loss
from harness.analysis.measures import Tally, cluster_means, extreme, tallies, wording_effect
from harness.analysis.partial_key import (
    Unlabelled,
    competes,
    estimated_mean,
    estimated_score,
)
from harness.analysis.scores import Score, score
from harness.core.grading import Measure
from harness.records.header import ArmInfo, KitInfo, Route
from harness.records.rows import Row
from harness.stats import betting
from harness.stats.intervals import Interval
from harness.stats.overlap import widened


@dataclass(frozen=True, kw_only=True, eq=False)
class ArmResult:
    """One floor, or one paid arm with one model."""

    kit: KitInfo
    model: str
    info: ArmInfo
    # The arm's name, with the model's where the run has several.
    label: str
    # Every row, probes and repeats too.
    rows: Sequence[Row]
    # By pack, the clean first answers.
    measured: Mapping[str, Row]
    # Whether it was measured on every pack that can be scored.
    complete: bool
    # The packs that it lacks, if they are few enough for it to be compared on the rest.
    gaps: frozenset[str] = frozenset()
    # The packs that some option lacks, which are left out where all are set side by side.
    unshared: frozenset[str] = frozenset()
    # Empty unless only the disagreements and a sample are labelled.
    unlabelled: Unlabelled
    # Only in a what-if: packs whose rows are another arm's, and whether each is taken as right.
    assumed: Mapping[str, bool] = field(default_factory=dict)
    _tallies: dict[Measure, dict[str, Tally]] = field(default_factory=dict, init=False)

    def shared(self, packs: Collection[str]) -> list[str]:
        """Those of the packs that the other options have too, if there are any."""
        return [pack for pack in packs if pack not in self.unshared] or [*packs]

    def on(self, packs: Iterable[str]) -> "ArmResult":
        """The arm as if only these packs had been weighed."""
        kept = {*packs} | {p for p, row in self.measured.items() if row.checks} - self.worth.keys()
        if self.measured.keys() <= kept:
            return self
        ties, disputed = self.unlabelled.ties & kept, self.unlabelled.disputed & kept
        return replace(
            self,
            measured={pack: row for pack, row in self.measured.items() if pack in kept},
            unlabelled=replace(self.unlabelled, ties=ties, disputed=disputed),
            assumed={pack: right for pack, right in self.assumed.items() if pack in kept},
        )

    @property
    def name(self) -> str:
        return self.info.name

    @property
    def role(self) -> str:
        return self.info.role

    @property
    def paid(self) -> bool:
        return self.info.is_paid

    @property
    def contends(self) -> bool:
        """Whether it is a paid arm that the decision could name."""
        return self.paid and self.role not in ("control", "ceiling")

    @property
    def comparable(self) -> bool:
        return self.complete or bool(self.gaps)

    @property
    def is_free_option(self) -> bool:
        unjudged = self.unlabelled.disputed and not competes(self.info)
        return self.kit.is_free_option(self.info) and not unjudged

    @property
    def waiting(self) -> bool:
        """Whether it gets no verdict until more of its disagreements are labelled."""
        return bool(self.unlabelled.disputed) and competes(self.info)

    @property
    def measure(self) -> Measure:
        return self.kit.measures[0]

    @cached_property
    def scored(self) -> bool:
        return any(row.checks for row in self.measured.values())

    @cached_property
    def clusters(self) -> Mapping[str, str]:
        return {pack: row.cluster for pack, row in self.measured.items() if row.cluster}

    def tallies(self, measure: Measure) -> Mapping[str, Tally]:
        if measure not in self._tallies:
            found = tallies(self.measured.values(), measure)
            for pack in self.assumed.keys() & found.keys():
                found[pack] = extreme(found[pack], measure, right=self.assumed[pack])
            self._tallies[measure] = found
        return self._tallies[measure]

    @cached_property
    def headline(self) -> Mapping[str, Tally]:
        return self.tallies(self.measure)

    @cached_property
    def score(self) -> Score | None:
        found = self._score_on_these_wordings()
        if not (found and found.interval and self.kit.worded_alike):
            return found
        shares = {pack: each.share for pack, each in self.headline.items()}
        effect = wording_effect(shares, self.clusters, self.kit.worded_alike)
        return replace(found, interval=widened(found.interval, found.rate, effect, Interval(0, 1)))

    def _score_on_these_wordings(self) -> Score | None:
        if self.kit.sampled is not None:
            return estimated_score(self.headline, self.unlabelled.sample, len(self.unlabelled))
        found = score(self.headline.values(), self.measure)
        if not (found and self.stopped_early):
            return found
        # An interval for a fixed size does not hold after a stop that the results decided.
        if not found.count or found.count.total > found.packs:
            return replace(found, interval=None)
        shares = {pack: 2 * each.share - 1 for pack, each in self.headline.items()}
        ends = betting.interval(cluster_means(shares, self.clusters))
        return replace(found, interval=Interval(*((end + 1) / 2 for end in ends)))

    @property
    def stopped_early(self) -> bool:
        return bool(self.kit.sequential and self.paid and not self.complete)

    @cached_property
    def cost(self) -> Cost | None:
        """What its first answers to clean packs cost. None for a floor."""
        return self.cost_on(self.measured) if self.paid else None

    def cost_on(self, packs: Iterable[str]) -> Cost:
        return cost_of(self.kit, self.model, (self.measured[pack] for pack in packs))

    @property
    def price(self) -> float | None:
        """Dollars a pack in calls. None is unknown."""
        sends_none = self.route and self.cost and not (self.route.sent or self.cost.calls)
        return self.cost.a_pack if self.cost and not sends_none else 0.0

    @property
    def route(self) -> Route | None:
        """What it learned, if it is a cascade that does."""
        return next((route for route in self.info.routes if route.model == self.model), None)

    @cached_property
    def shares(self) -> dict[str, float]:
        """For a chain, the share of its packs that each stage answered."""
        stages = self.route.stages if self.route and self.measured else ()
        # The rows of an earlier release do not say, and had only two stages to choose from.
        by = [
            row.answered_by or stages[bool(row.calls)] for row in self.measured.values() if stages
        ]
        return {stage: by.count(stage) / len(by) for stage in stages}

    @property
    def is_idle(self) -> bool:
        """Whether it is an optional chain that does just what a shorter one, or one arm, does."""
        return self.info.optional and 0 in self.shares.values() and not self.kit.handover

    @cached_property
    def losses(self) -> Mapping[str, float]:
        return losses(self.kit, self.measured.values())

    @cached_property
    def max_loss(self) -> float:
        return max_loss(self.kit, self.measured.values())

    @cached_property
    def worth(self) -> Mapping[str, float]:
        """By pack, what the decision goes by: minus its mistakes' cost, or else the share right."""
        if self.kit.stakes:
            values = {pack: -usd for pack, usd in self.losses.items()}
            values |= {p: 0.0 if right else -self.max_loss for p, right in self.assumed.items()}
        else:
            values = {pack: tally.share for pack, tally in self.headline.items()}
        # Only differences are taken, so any value serves for a pack on which the arms tie.
        return values | dict.fromkeys(self.unlabelled.ties, 0.0)

    @property
    def worth_is_mean(self) -> bool:
        """Whether the decision is on the mean worth. F1 is no mean, and nor is a count of units."""
        if self.kit.stakes:
            return True
        found = self.score if self.measure.unit else None
        in_units = found and found.count and found.count.total > found.packs
        return self.measure.right_or_wrong and not in_units

    @cached_property
    def loss(self) -> float | None:
        """Dollars a pack in mistakes."""
        if self.kit.sampled is not None:
            return estimated_mean(self.losses, self.unlabelled.sample, len(self.unlabelled))
        return fsum(self.losses.values()) / len(self.losses) if self.losses else None

    @property
    def known_loss(self) -> float:
        """`loss`, or with no sample to estimate it from, what the labelled packs add to it."""
        if self.loss is not None:
            return self.loss
        return fsum(self.losses.values()) / max(1, len(self.losses) + len(self.unlabelled))

    @property
    def known_cost(self) -> float:
        """Dollars a pack in mistakes and calls, as far as those are known."""
        return self.known_loss + (self.price or 0.0)


def awaiting_labels(arms: Iterable[ArmResult]) -> set[str]:
    """The packs that must be labelled before all of these arms get a verdict."""
    return {pack for arm in arms if arm.waiting for pack in arm.unlabelled.disputed}
