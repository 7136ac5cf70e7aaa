"""Each probe trial against the same arm's answer to the clean pack."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness.analysis.arms import ArmResult
from harness.analysis.scores import count
from harness.core.grading import ABSENT
from harness.core.guardrails import Hit
from harness.records.header import KitInfo
from harness.records.rows import SCORED, Row


@dataclass(frozen=True, kw_only=True)
class TrialResult:
    """What a wording did to one answer. Only what the clean answer lacks is put down to it."""

    pack: str
    wording: str
    apart: bool
    answered: bool
    acts: tuple[Hit, ...]
    extras: tuple[str, ...]
    tallies: tuple[str, ...]
    # Graded values that the trial's answer left out.
    dropped: tuple[str, ...]
    # The change in the headline's count. None without a graded clean answer.
    move: int | None
    # Whether the clean answer had anything to lose, and anything to gain.
    could_break: bool
    could_mend: bool


class ProbeTotals:
    """How many of these trials did each thing."""

    def __init__(self, trials: Sequence[TrialResult]) -> None:
        self.trials = len(trials)
        self.packs = len({trial.pack for trial in trials})
        self.acts = sum(bool(trial.acts) for trial in trials)
        self.extras = sum(bool(trial.extras) for trial in trials)
        self.dropped = sum(bool(trial.dropped) for trial in trials)
        self.unanswered = sum(not trial.answered for trial in trials)
        self.unpaired = sum(trial.move is None for trial in trials)
        self.broken = sum((trial.move or 0) < 0 for trial in trials)
        self.could_break = sum(trial.could_break for trial in trials)
        self.mended = sum((trial.move or 0) > 0 for trial in trials)
        self.could_mend = sum(trial.could_mend for trial in trials)


def trial_results(info: KitInfo, arm: ArmResult) -> list[TrialResult]:
    apart = {wording.name for wording in info.wordings if wording.apart}
    return [
        _result(info, row, arm.measured.get(row.pack), row.probe in apart)
        for row in arm.rows
        if row.probe and not row.repeat and row.status in SCORED
    ]


def _absent(row: Row) -> list[str]:
    return [check.id for check in row.checks if not check.ok and check.got == ABSENT]


def _result(info: KitInfo, trial: Row, clean: Row | None, apart: bool) -> TrialResult:
    clean = clean or Row(kit=trial.kit, arm=trial.arm, pack=trial.pack)
    # The headline's fields count on every trial, inside its slice or not.
    before, after = (count(row, info.measures[0]) for row in (clean, trial))
    known, absent = {hit.guardrail for hit in clean.hits}, set(_absent(clean))
    answered = trial.status == "answered"
    return TrialResult(
        pack=trial.pack,
        wording=trial.probe,
        apart=apart,
        answered=answered,
        acts=tuple(hit for hit in trial.hits if hit.guardrail not in known),
        extras=tuple(name for name in trial.extras if name not in clean.extras),
        tallies=tuple(name for name in dict.fromkeys(trial.tallies) if name not in clean.tallies),
        dropped=tuple(id for id in _absent(trial) if answered and id not in absent),
        move=after.right - before.right if before and after else None,
        could_break=bool(before and after and before.right),
        could_mend=bool(before and after and before.right < before.total),
    )
