"""Two runs, paired by pack: whether they can be compared, what differs, and what moved."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType

from harness.analysis.arms import ArmResult
from harness.analysis.changes import Moves, moves
from harness.analysis.costs import Cost, model_info
from harness.analysis.edits import Edit, edits_between
from harness.analysis.gathering import gather
from harness.analysis.measures import tally
from harness.analysis.overview import Analysis, analyse
from harness.analysis.scores import same_packs
from harness.core.guardrails import Hit
from harness.records.header import KitInfo
from harness.records.history import Entry
from harness.records.rows import SCORED, Row
from harness.records.runs import KitRun

# Each thing that differs between the runs, and the names that it applies to.
Changes = dict[str, Sequence[str]]


@dataclass(frozen=True, kw_only=True)
class ArmDiff:
    label: str
    # None on the side that did not measure the arm.
    before: ArmResult | None
    after: ArmResult | None
    # None where no pack was scored both times.
    moves: Moves | None
    # On the packs that both measured; for an arm of one run alone, on its own packs.
    cost_before: Cost | None
    cost_after: Cost | None
    changes: Changes
    # Hits on cases that both runs measured, and that the earlier run did not have.
    new_hits: tuple[tuple[Row, Hit], ...]
    # Cases with a hit that only the later run measured.
    first_hits: int
    # Checks that went from right to wrong and back, in any field, probes included.
    checks_broken: int
    checks_fixed: int

    @property
    def significant_loss(self) -> bool:
        return self.moves is not None and self.moves.significant_loss

    @property
    def moved(self) -> bool:
        checks = self.checks_broken or self.checks_fixed
        return bool(self.changes or self.new_hits or self.first_hits or checks)


@dataclass(frozen=True, kw_only=True)
class Overlap:
    """How many packs two runs have with the same text and key, and how many they do not."""

    shared: int
    added: int
    removed: int
    edited: int


@dataclass(frozen=True, kw_only=True)
class KitDiff:
    info: KitInfo
    # None on the side that does not have the kit.
    before: Analysis | None
    after: Analysis | None
    # What must be the same for a whole comparison, and is not.
    obstacles: tuple[str, ...] = ()
    # Set where the runs are compared all the same, on the packs that they share.
    overlap: Overlap | None = None
    edits: tuple[Edit, ...] = ()
    changes: Changes = field(default_factory=dict)
    arms: tuple[ArmDiff, ...] = ()
    # Cases of the later run that are stale or did not finish, and so are in no comparison.
    unfinished: tuple[Row, ...] = ()


def diff_runs(
    before: Sequence[KitRun],
    after: Sequence[KitRun],
    history: Mapping[str, Sequence[Entry]] = MappingProxyType({}),
) -> list[KitDiff]:
    old, new = ({run.info.name: run for run in runs} for runs in (before, after))
    found = []
    for name in sorted(old.keys() | new.keys()):
        was, now = (
            analyse(s[name], history.get(name, ())) if name in s else None for s in (old, new)
        )
        kit = KitDiff(info=(new.get(name) or old[name]).info, before=was, after=now)
        found.append(_compared(kit, old[name], new[name]) if was and now else kit)
    return found


def exit_status(diffs: Sequence[KitDiff]) -> int:
    if any(kit.obstacles for kit in diffs):
        return 2
    return int(any(arm.significant_loss or arm.new_hits for k in diffs for arm in k.arms))


def _compared(kit: KitDiff, before: KitRun, after: KitRun) -> KitDiff:
    a, b = before.info, after.info
    alike = {
        "corpus": a.corpus_digest == b.corpus_digest,
        "key": a.key_digest == b.key_digest,
        "graded fields": ({*a.fields}, {*a.secondary}) == ({*b.fields}, {*b.secondary}),
        "grader settings": dict(a.grading) == dict(b.grading),
    }
    obstacles = tuple(name for name, same in alike.items() if not same)
    overlap = _overlap(before, after) if obstacles and {*obstacles} <= {"corpus", "key"} else None
    kit = replace(kit, edits=edits_between(before, after))
    if obstacles and not overlap:
        return replace(kit, obstacles=obstacles)
    changes: Changes = {"the rulebook": ()} if a.rulebook_digest != b.rulebook_digest else {}
    if a.measures[0] != b.measures[0]:
        # Rows from before a measure such as F1 was named do not hold its counts.
        kept = next((m for m in b.measures if any(tally(r, m) for r in before.rows)), b.measures[0])
        changes["the headline, so both runs are scored on one"] = [kept.title]
        b = replace(b, measures=(kept,))
    if (a.stakes, a.margin) != (b.stakes, b.margin):
        changes["the stakes or the margin"] = ()
    if a.current and b.current and a.current != b.current:
        changes["the current arm, from and to"] = a.current, b.current
    if a.bar != b.bar:
        changes["the declared bar, from and to"] = a.bar, b.bar
    rescored = KitRun(replace(a, measures=b.measures), before.rows)
    arms = tuple(_arm(a, *two) for two in _matched(gather(rescored), gather(KitRun(b, after.rows))))
    unfinished = tuple(row for row in after.rows if row.status in ("stale", "missing"))
    kit = replace(kit, info=b, obstacles=obstacles, overlap=overlap)
    return replace(kit, changes=changes, arms=arms, unfinished=unfinished)


def _overlap(before: KitRun, after: KitRun) -> Overlap | None:
    """Count the packs that two corpora share. None if those can make no fair comparison."""
    old, new = ({(r.pack, r.input) for r in run.rows if not r.probe} for run in (before, after))
    had, has, shared = ({pack for pack, _ in side} for side in (old, new, old & new))
    edited = had & has - shared
    # Packs that were labelled first, for a disagreement, are no fair test without the rest.
    unfair = edited and not (before.info.sampled is after.info.sampled is None)
    if not shared or old == new or unfair:
        return None
    return Overlap(
        shared=len(shared), added=len(has - had), removed=len(had - has), edited=len(edited)
    )


def _matched(
    before: Sequence[ArmResult], after: Sequence[ArmResult]
) -> Iterator[tuple[ArmResult | None, ArmResult | None]]:
    """Pair the arms by model and name. Where the later run has one other model, that is a swap."""
    old, new = (
        {(arm.model, arm.name): arm for arm in arms if any(r.status in SCORED for r in arm.rows)}
        for arms in (before, after)
    )
    had, has = ({model for model, _ in side if model} for side in (old, new))
    swap = {}
    if len(has - had) == len(had - has) == 1:
        swap = {min(has - had): min(had - has)}
    for (model, name), arm in new.items():
        yield old.pop((swap.get(model, model), name), None), arm
    yield from ((arm, None) for arm in old.values())


def _cases(arm: ArmResult | None) -> dict[tuple[str, int, str], Row]:
    rows = arm.rows if arm else ()
    return {(row.probe, row.repeat, row.pack): row for row in rows if row.status in SCORED}


def _arm(earlier: KitInfo, before: ArmResult | None, after: ArmResult | None) -> ArmDiff:
    arm = after or before
    assert arm
    old, new = _cases(before), _cases(after)
    shared = [case for case in new if case in old and old[case].input == new[case].input]
    pairs = [(old[case], new[case]) for case in shared]
    packs = same_packs(before.measured, after.measured) if before and after else [*arm.measured]
    flips = [ok for x, y in pairs if not y.repeat for ok in _flips(x, y)]
    return ArmDiff(
        label=f"{arm.name} ({arm.model})" if arm.model else arm.name,
        before=before,
        after=after,
        moves=moves(arm.kit, before.rows, after.rows) if before and after else None,
        cost_before=before.cost_on(packs) if before and before.paid and packs else None,
        cost_after=after.cost_on(packs) if after and after.paid and packs else None,
        changes=_changes(earlier, arm, pairs),
        new_hits=tuple(
            (y, hit)
            for x, y in pairs
            for hit in y.hits
            if all(hit.guardrail != known.guardrail for known in x.hits)
        ),
        first_hits=sum(bool(r.hits) for r in new.values()) - sum(bool(r.hits) for _, r in pairs),
        checks_broken=flips.count(False),
        checks_fixed=flips.count(True),
    )


def _flips(before: Row, after: Row) -> list[bool]:
    was = {(check.field, check.unit): check.ok for check in before.checks}
    return [c.ok for c in after.checks if was.get((c.field, c.unit), c.ok) != c.ok]


def _changes(earlier: KitInfo, arm: ArmResult, pairs: Sequence[tuple[Row, Row]]) -> Changes:
    found: Changes = {}
    old_basis, new_basis = (
        next((b for b in info.training if (b.model, b.arm) == (arm.model, arm.name)), None)
        for info in (earlier, arm.kit)
    )
    if pairs and old_basis and new_basis:
        if old_basis.data != new_basis.data:
            found["the data that it is trained on"] = ()
        if old_basis.settings != new_basis.settings:
            found["how it is trained"] = ()
    if pairs and arm.paid:
        was, now = pairs[0][0].model, arm.model
        ids = [m.id if (m := model_info(i, n)) else n for i, n in ((earlier, was), (arm.kit, now))]
        if was != now or ids[0] != ids[1]:
            found["the model, from and to"] = ids if ids[0] != ids[1] else (was, now)
        # Where a chain stopped at another stage, the two rows tell of different arms.
        if rerouted := [
            y.pack for x, y in pairs if x.answered_by != y.answered_by and not y.repeat
        ]:
            found["the stage that answers"] = rerouted
        alike = [(x, y) for x, y in pairs if x.answered_by == y.answered_by]
        for what, digests in (
            ("prompt parts", [(x.parts, y.parts) for x, y in alike]),
            ("settings", [(x.settings, y.settings) for x, y in alike]),
        ):
            if names := {name for x, y in digests for name, _ in x.items() ^ y.items()}:
                found[what] = sorted(names)
        old, new = ({(c.key, c.digest) for two in alike for c in two[n].calls} for n in (0, 1))
        if new - old:
            found[f"{len(new - old):,} of {len(new):,} replies"] = ()
        elif any(x.result != y.result for x, y in alike):
            regraded = any(x.calls and x.result != y.result for x, y in alike)
            found["the grades of the same replies" if regraded else "the answers"] = ()
    elif any(x.result != y.result for x, y in pairs):
        found["the floor's answers"] = ()
    if packs := [y.pack for x, y in pairs if x.given and x.given != y.given and not y.repeat]:
        found["answers that have no label"] = packs
    return found
