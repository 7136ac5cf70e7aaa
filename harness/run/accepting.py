"""Accept a run into the baseline, and write reports."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from harness.analysis.history import entries
from harness.core.files import write_atomic
from harness.project import Project
from harness.records import baseline, history
from harness.records.header import KitInfo, ModelInfo
from harness.records.rows import CaseId, Row
from harness.records.runs import RECORD, KitRun, dump_record
from harness.report.pages import render
from harness.run.freshness import current_packs

REPORTS = "reports"
LATEST = "reports/latest"
# It stands while an accept is under way, and names the kits that are being rewritten.
UNFINISHED = f"{baseline.FOLDER}/unfinished-accept.txt"


def write_latest_record(project: Project, runs: Sequence[KitRun]) -> None:
    write_atomic(project.root / LATEST / RECORD, dump_record(runs))


def write_latest_pages(project: Project, runs: Sequence[KitRun]) -> None:
    """Write this run's pages, and delete those of the run before."""
    folder, pages = project.root / LATEST, _render(project, runs, json=True)
    _write(folder, pages)
    for path in folder.iterdir():
        if path.suffix in (".md", ".svg", ".json") and path.name not in pages:
            path.unlink()


def _render(project: Project, runs: Sequence[KitRun], *, json: bool = False) -> dict[str, str]:
    return render(runs, history.load(project.root, (run.info.name for run in runs)), json=json)


def _write(folder: Path, pages: Mapping[str, str]) -> None:
    for name, text in pages.items():
        write_atomic(folder / name, text)


def accepted_runs(project: Project) -> list[KitRun]:
    """The whole baseline, less the kits and arms that the project no longer has."""
    runs = []
    for run in baseline.load_runs(project.root):
        if run.info.name in project.settings.kits:
            arms = {arm.name for arm in run.info.arms}
            runs.append(KitRun(run.info, tuple(row for row in run.rows if row.arm in arms)))
    return runs


def undefined_models(project: Project, kits: Collection[str]) -> list[str]:
    """Models in the baseline that no setting here defines, so that nothing can replay them."""
    infos = (run.info for run in baseline.load_runs(project.root) if run.info.name in kits)
    return sorted({model.name for info in infos for model in info.models} - {*project.models.names})


def committed_pages(project: Project, runs: Sequence[KitRun]) -> dict[str, str]:
    return _render(project, runs) if runs else {}


def accept(
    project: Project,
    header_of: Callable[[str, Sequence[Row], Iterable[ModelInfo]], KitInfo],
    rows: Sequence[Row],
    drop: Iterable[CaseId],
    ran: Iterable[CaseId],
) -> None:
    """Rewrite these rows and no others, then render the committed reports from the baseline.

    `ran` adds the cases that have no row to keep: their arms too lose the rows of vanished packs.
    """
    drop = [*drop, *_gone(project, [*ran, *(row.id for row in rows)])]
    kits = {row.kit for row in rows} | {id.kit for id in drop} | {*unfinished(project)}
    write_atomic(project.root / UNFINISHED, "".join(f"{name}\n" for name in sorted(kits)))
    baseline.update(project.root, rows, drop)
    everything = baseline.load_all(project.root)
    for name in project.kit_names:
        own = [row for row in everything if row.kit == name]
        # A merge may have left a header in conflict.
        if name in kits or (own and baseline.header_version(project.root, name) is None):
            known = baseline.known_models(project.root, name)
            baseline.save_info(project.root, header_of(name, own, known))
    runs = accepted_runs(project)
    for run in runs:
        history.record(project.root, run.info.name, entries(run))
    _write(project.root / REPORTS, committed_pages(project, runs))
    (project.root / UNFINISHED).unlink()


def unfinished(project: Project) -> list[str]:
    """The kits of an accept that was cut short."""
    path = project.root / UNFINISHED
    return path.read_text("utf-8").split() if path.exists() else []


def _gone(project: Project, ran: Iterable[CaseId]) -> Iterator[CaseId]:
    """Rows of the arms that ran, for packs, trials and repeats that no longer exist."""
    groups = {(id.kit, id.model, id.arm) for id in ran}
    packs = {kit: current_packs(project, kit) for kit in {group[0] for group in groups}}
    for kit, model, arm in groups:
        repeats = project.table(kit).repeat.get(arm, 1)
        for id in baseline.load_arm(project.root, kit, model, arm):
            if (id.pack, id.probe) not in packs[kit] or id.repeat >= repeats:
                yield id
