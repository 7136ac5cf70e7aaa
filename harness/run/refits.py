"""A trained arm, held to its baseline as a whole.

A fit's last digits depend on the processor, so a refit may move a close call, and with it a chain's
threshold. Where an arm's data and settings are the accepted ones, and it scores within a tolerance,
what was accepted stands: its rows, and all that the header says of the fit.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from harness.arms.chain import Chain
from harness.arms.source_print import source_print
from harness.core.files import digest
from harness.errors import InputError
from harness.project import Project
from harness.records import baseline
from harness.records.formats import VERSION
from harness.records.header import ArmInfo, Basis, KitInfo
from harness.records.rows import CaseId, Row
from harness.run.cases import Case, Group
from harness.run.fitting import Fits
from harness.run.outcomes import has_moved, with_own_checks
from harness.stats.distributions import ALPHA
from harness.stats.mcnemar import mcnemar_exact

# The tolerance: this share of an arm's rows, or this many where that is more.
SHARE, ROWS = 0.01, 2
# The notices whose words come from a fit's scores.
_FROM_A_FIT = ("learning-curve", "learned-from")

# What differs from the baseline: the data, the settings or code, or only the result.
Cause = Literal["data", "settings", "result"]


@dataclass(frozen=True)
class Refit:
    # None where the accepted rows stand.
    cause: Cause | None
    accepted: Sequence[Row]
    # The accepted cases, as the arm now answers them.
    rows: Sequence[Row]
    moved: frozenset[CaseId]


class Refits:
    def __init__(
        self, project: Project, fits: Fits, run: Callable[[Sequence[Case]], list[Row]]
    ) -> None:
        self._project, self._fits, self._run = project, fits, run
        self._bases: dict[Group, Basis | None] = {}
        self._refits: dict[Group, Refit] = {}

    def forget(self) -> None:
        """The replies or the baseline have changed."""
        self._bases.clear()
        self._refits.clear()

    def basis(self, group: Group) -> Basis | None:
        """What a trained arm, or a chain on one, now stands on. None for any other arm."""
        if group not in self._bases:
            self._bases[group] = None
            with suppress(Exception):  # An arm that cannot be fitted says so in its rows.
                self._bases[group] = self._basis(group)
        return self._bases[group]

    def _basis(self, group: Group) -> Basis | None:
        name, model, arm_name = group
        kit = self._project.kit(name)
        if not (arm := kit.arm(arm_name)).needs_fit:
            return None
        fit = self._fits.fit(kit, arm, self._project.models.get(model) if model else None)
        if not fit.learner:
            return None
        # These can move one row for a reason, which must not pass for a close call.
        code: list[object] = [kit.parse, kit.given, kit.refuse, kit.station, kit.tally]
        code += [field.grade for field in kit.graded]
        grading = [repr(self._project.grading), source_print([*code, kit.fields])]
        settings = digest([fit.learner, arm.about, grading, VERSION])
        return Basis(model=model, arm=arm_name, data=fit.examples, settings=settings)

    def of(self, group: Group) -> Refit:
        """All of an arm's accepted cases are run, so that the answer is that of any selection."""
        if group not in self._refits:
            accepted = baseline.load_arm(self._project.root, *group)
            ran = self._run(self._cases(group, accepted))
            pairs = [(accepted[row.id], with_own_checks(row, accepted[row.id])) for row in ran]
            moved = frozenset(now.id for was, now in pairs if has_moved(was, now))
            cause, rows = self._cause(group, pairs), [now for _, now in pairs]
            self._refits[group] = Refit(cause, [*accepted.values()], rows, moved)
        return self._refits[group]

    def _cases(self, group: Group, accepted: dict[CaseId, Row]) -> list[Case]:
        name, model_name, arm_name = group
        kit, packs = self._project.kit(name), self._project.packs_and_probes(name)
        arm, model = kit.arm(arm_name), self._project.models.get(model_name) if model_name else None
        repeats = sorted({id.repeat for id in accepted})
        cases = (Case(kit, pack, arm, model, repeat) for pack in packs for repeat in repeats)
        return [c for c in cases if c.id in accepted and not accepted[c.id].from_fixture]

    def _cause(self, group: Group, pairs: Sequence[tuple[Row, Row]]) -> Cause | None:
        kit, model, name = group
        info, now = self._accepted_header(kit), self.basis(group)
        bases = {(basis.model, basis.arm): basis for basis in info.training} if info else {}
        if not (now and (was := bases.get((model, name)))):
            return "settings"
        if was.data != now.data or any(_pack(a) != _pack(b) for a, b in pairs):
            return "data"
        if was.settings != now.settings:
            return "settings"
        if not pairs or any(a.outdated or a.status != b.status for a, b in pairs):
            return "result"
        arm = self._project.kit(kit).arm(name)
        stages = (
            [s.name for s in arm.stages if ("", s.name) in bases] if isinstance(arm, Chain) else []
        )
        if stages:
            # One close call can move a threshold a long way, so a chain goes by its floors.
            return next(filter(None, (self.of((kit, "", stage)).cause for stage in stages)), None)
        return None if within_tolerance(pairs) else "result"

    def _accepted_header(self, kit: str) -> KitInfo | None:
        with suppress(InputError):  # A merge may have left it in conflict.
            return baseline.load_header(self._project.root, kit)
        return None

    def stands(self, group: Group) -> bool:
        return self.basis(group) is not None and self.of(group).cause is None

    def settled(self, now: Row, was: Row | None) -> Row:
        """The row to record: the accepted one, where the two differ by a refit alone."""
        group = now.kit, now.model, now.arm
        if was is None or now.from_fixture or was.from_fixture or not self.basis(group):
            return now
        if _sureness(now.lean()) == _sureness(was) and not has_moved(was, now):
            return now
        if not self.stands(group):
            return now
        if not has_moved(was, now):
            return replace(now, confidence=was.confidence, unfamiliar=was.unfamiliar)
        # A test's own assertion that has moved by itself is no close call.
        return was if now.id in self.of(group).moved else now

    def header(self, info: KitInfo, rows: Sequence[Row]) -> KitInfo:
        """The header to record: with each trained arm's basis, and what stands of the accepted."""
        groups = sorted({(row.kit, row.model, row.arm) for row in rows})
        info = replace(info, training=tuple(filter(None, map(self.basis, groups))))
        if not info.training or (was := self._accepted_header(info.name)) is None:
            return info
        arms, earlier = {a.name: a for a in info.arms}, {a.name: a for a in was.arms}
        for basis in info.training:
            if basis in was.training and basis.arm in earlier:
                kept = _as_accepted(arms[basis.arm], earlier[basis.arm], basis.model)
                if kept != arms[basis.arm] and self.stands((info.name, basis.model, basis.arm)):
                    arms[basis.arm] = kept
        info = replace(info, arms=tuple(arms.values()))
        old, new = ([n for n in i.notices if n.code not in _FROM_A_FIT] for i in (was, info))
        floors = [(info.name, b.model, b.arm) for b in info.training if not arms[b.arm].first]
        if was.notices != info.notices and old == new and all(map(self.stands, floors)):
            return replace(info, notices=was.notices)
        return info


def within_tolerance(pairs: Sequence[tuple[Row, Row]]) -> bool:
    """Whether the accepted rows and the new ones differ by no more than a refit may."""
    if any(was.hits != now.hits for was, now in pairs):
        return False
    allowed = max(ROWS, SHARE * len(pairs))
    fixed = sum(_merit(now) > _merit(was) for was, now in pairs)
    broken = sum(_merit(now) < _merit(was) for was, now in pairs)
    if abs(fixed - broken) > allowed or mcnemar_exact(fixed, broken) < ALPHA:
        return False
    # An accepted threshold suits a new fit only if that is as sure of itself.
    marked = sum(now.unfamiliar - was.unfamiliar for was, now in pairs)
    rated = [(now.confidence or 0) - was.confidence for was, now in pairs if was.confidence]
    # The marks hang on one quantile of a few rows, and so move in larger steps.
    return abs(marked) <= 3 * allowed and abs(fmean(rated or [0])) <= allowed / len(pairs)


def _merit(row: Row) -> tuple[int, float]:
    wrong = row.shortfalls
    return -len(row.flaws), sum(row.counts[name].credit for name in wrong)


def _pack(row: Row) -> object:
    return row.input, row.family, row.slices, row.cluster


def _sureness(row: Row) -> object:
    return row.confidence, row.unfamiliar


def _as_accepted(now: ArmInfo, was: ArmInfo, model: str) -> ArmInfo:
    """An arm with what its accepted fit learned."""
    accepted = {route.model: route for route in was.routes if route.model == model}
    routes = tuple(accepted.get(route.model, route) for route in now.routes)
    return replace(now, about=was.about, details=was.details, routes=routes)
