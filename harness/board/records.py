"""The rows that the board shows for a kit: the baseline, with the latest run laid over it."""

from dataclasses import dataclass, replace

from harness.core.errors import InputError
from harness.project import Project
from harness.records.rows import CaseId
from harness.records.runs import KitRun
from harness.report.words import plural
from harness.run.evaluation import Evaluation

# A case that the latest run never reached says nothing against its accepted row.
_SILENT = ("unmeasured", "missing")


@dataclass(frozen=True)
class Overlay:
    run: KitRun
    # The cases taken from the latest run, and those of them that differ from an accepted row.
    latest: frozenset[CaseId] = frozenset()
    changed: frozenset[CaseId] = frozenset()
    accepted: bool = False

    @property
    def source(self) -> str:
        if not self.latest:
            return "Showing the accepted baseline." if self.accepted else "Nothing is recorded."
        if not self.accepted:
            return "Showing the latest run. No baseline has been accepted."
        return (
            f"Showing the accepted baseline, with {plural(len(self.latest), 'row')} from the "
            f"latest run laid over it ({len(self.changed) or 'none'} changed)."
        )


def overlay(accepted: KitRun | None, latest: KitRun | None) -> Overlay | None:
    if latest is None:
        return Overlay(accepted, accepted=True) if accepted else None
    arms = {arm.name for arm in latest.info.arms}
    base = {row.id: row for row in accepted.rows if row.arm in arms} if accepted else {}
    fresh = {row.id: row for row in latest.rows}
    fresh = {id: row for id, row in fresh.items() if row.status not in _SILENT or id not in base}
    changed = (
        id
        for id, row in fresh.items()
        if id in base and (base[id].input, base[id].result) != (row.input, row.result)
    )
    merged = base | fresh
    # A run with no model leaves placeholders, which a model's own rows make needless.
    modelled = {id.arm for id in merged if id.model}
    kept = sorted(id for id in merged if id.model or id.arm not in modelled)
    models = {m.name: m for run in (accepted, latest) if run for m in run.info.models}
    info = replace(latest.info, models=tuple(models[name] for name in sorted(models)))
    return Overlay(
        KitRun(info, tuple(merged[id] for id in kept)),
        frozenset(id for id, row in fresh.items() if row.status not in _SILENT),
        frozenset(changed),
        accepted is not None,
    )


def completed(project: Project, run: KitRun) -> KitRun:
    """The run with a bar and clean answers to compare with, as its report has them."""
    try:
        return Evaluation(project).with_context(run)
    except InputError:  # The record has an arm or a model that the project no longer has.
        return run
