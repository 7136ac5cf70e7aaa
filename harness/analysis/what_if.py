"""Arms as they would stand with other answers, to see whether a fault or a gap could decide."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from harness.analysis.arms import ArmResult
from harness.core.counting import Counts
from harness.records.rows import Row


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


def with_gaps_filled(arm: ArmResult, others: Sequence[ArmResult], *, right: bool) -> ArmResult:
    """The arm as it would stand, wholly right or wholly wrong where only the others answered."""
    rows = {pack: o.measured[pack] for o in others for pack in arm.gaps if pack in o.worth}
    if not rows:
        return arm
    return replace(arm, measured={**arm.measured, **rows}, assumed=dict.fromkeys(rows, right))
