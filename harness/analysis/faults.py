"""Packs that an arm lost to the way it was run, and not to its own judgement."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from harness.analysis.arms import ArmResult
from harness.core.counting import Counts
from harness.core.replies import CUT_OFF
from harness.records.rows import Row

Kind = Literal["failed", "cut off", "crashed", "other words"]


@dataclass(frozen=True)
class Fault:
    arm: ArmResult
    kind: Kind
    rows: tuple[Row, ...]


def _kind(row: Row) -> Kind | None:
    if row.status == "failed":
        return "failed"
    unread = row.status != "answered" or (row.fallbacks and row.flaws)
    if unread and any(call.finish in CUT_OFF for call in row.calls):
        return "cut off"
    return "crashed" if row.status == "crashed" else None


def faults_of(arms: Iterable[ArmResult]) -> tuple[Fault, ...]:
    """List each arm's failed calls, cut-off replies and crashes, the largest fault first."""
    found: dict[tuple[ArmResult, Kind], list[Row]] = defaultdict(list)
    for arm in arms:
        for row in arm.measured.values():
            if (row.status != "answered" or row.fallbacks) and row.checks and (kind := _kind(row)):
                found[arm, kind].append(row)
        # A paid arm that mostly answers outside the key's words has not been tried on the job.
        graded = [row for row in arm.measured.values() if row.checks and not _kind(row)]
        unfit = [row for row in graded if row.status == "unreadable" or row.misfits]
        if arm.paid and 2 * len(unfit) > len(graded):
            found[arm, "other words"] = unfit
    faults = (Fault(arm, kind, tuple(rows)) for (arm, kind), rows in found.items())
    return tuple(sorted(faults, key=lambda fault: -len(fault.rows)))


def with_right_answers(arm: ArmResult, rows: Sequence[Row]) -> ArmResult:
    """The arm as it would stand, had it got these rows right."""

    def right(row: Row) -> Row:
        checks = Counter(check.field for check in row.checks)
        counts = {
            name: Counts(checks[name], was and tuple((c, tp + fn, 0, 0) for c, tp, _, fn in was))
            for name, (_, was) in row.counts.items()
        }
        return replace(row, checks=tuple(c._replace(ok=True) for c in row.checks), counts=counts)

    mended = {row.pack: right(row) for row in rows}
    return replace(arm, measured={**arm.measured, **mended}) if rows else arm
