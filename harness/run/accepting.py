"""Accept a run into the baseline, and write reports."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from harness.analysis.history import entries
from harness.core.files import safe_name, write_atomic
from harness.project import Project
from harness.records import baseline, history
from harness.records.rows import CaseId, Row
from harness.records.runs import KitRun, dump_record
from harness.report.pages import render
from harness.run.evaluation import Evaluation

REPORTS = "reports"
LATEST = "reports/latest"
RECORD = "run.jsonl"


def write_latest(evaluation: Evaluation, runs: Sequence[KitRun]) -> list[KitRun]:
    """Write this run's record and pages. Returns the runs as the pages show them."""
    project = evaluation.project
    folder = project.root / LATEST
    # The record goes first, so that it is kept whatever happens to the pages.
    write_atomic(folder / RECORD, dump_record(runs))
    shown = [evaluation.with_context(run) for run in runs]
    pages = render(shown, history.load(project.root))
    _write(folder, pages)
    for path in (*folder.glob("*.md"), *folder.glob("*.svg")):
        if path.name not in pages:
            path.unlink()
    return shown


def _write(folder: Path, pages: Mapping[str, str]) -> None:
    for name, text in pages.items():
        write_atomic(folder / name, text)


def accepted_runs(project: Project) -> list[KitRun]:
    """The whole baseline, less the kits and arms that the project no longer has."""
    return [
        KitRun(run.info, tuple(row for row in run.rows if row.arm in arms))
        for run in baseline.load_runs(project.root)
        if run.info.name in project.settings.kits
        for arms in [{arm.name for arm in run.info.arms}]
    ]


def undefined_models(project: Project, kits: Collection[str]) -> list[str]:
    """Models in the baseline that no setting here defines, so that nothing can replay them."""
    infos = (run.info for run in baseline.load_runs(project.root) if run.info.name in kits)
    return sorted({model.name for info in infos for model in info.models} - {*project.models.names})


def committed_pages(project: Project, runs: Sequence[KitRun]) -> dict[str, str]:
    return render(runs, history.load(project.root)) if runs else {}


def accept(
    evaluation: Evaluation, rows: Sequence[Row], drop: Iterable[CaseId], ran: Iterable[CaseId]
) -> None:
    """Rewrite these rows and no others, then render the committed reports from the baseline.

    `ran` adds the cases that have no row to keep: their arms too lose the rows of vanished packs.
    """
    project = evaluation.project
    known = [model for run in baseline.load_runs(project.root) for model in run.info.models]
    drop = [*drop, *_gone(project, [*ran, *(row.id for row in rows)])]
    baseline.update(project.root, rows, drop)
    everything = baseline.load_all(project.root)
    for name in {row.kit for row in rows} | {id.kit for id in drop}:
        models = {row.model for row in everything if row.kit == name}
        baseline.save_info(project.root, evaluation.header(name, models, known))
    runs = accepted_runs(project)
    for run in runs:
        history.record(project.root, run.info.name, entries(run))
    _write(project.root / REPORTS, committed_pages(project, runs))


def current_inputs(project: Project, kit: str) -> dict[tuple[str, str], str]:
    """The digest of each pack and probe trial as it now is, by probe and pack."""
    packs = (*project.corpus(kit).packs, *project.probe_packs(kit))
    return {(pack.probe, pack.id): pack.digest for pack in packs}


def _gone(project: Project, ran: Iterable[CaseId]) -> Iterator[CaseId]:
    """Rows of the arms that ran, for packs, trials and repeats that no longer exist."""
    groups = {(id.kit, id.model, id.arm) for id in ran}
    inputs = {kit: current_inputs(project, kit) for kit in {group[0] for group in groups}}
    for kit, model, arm in groups:
        repeats = project.table(kit).repeat.get(arm, 1)
        for id in baseline.load_arm(project.root, kit, model, arm):
            if (id.probe, id.pack) not in inputs[kit] or id.repeat >= repeats:
                yield id


def out_of_date(evaluation: Evaluation, kits: Collection[str]) -> Iterator[str]:
    """Each way in which the committed reports do not say what the baseline and the kits do."""
    project = evaluation.project
    runs = accepted_runs(project)
    for run in runs:
        name = run.info.name
        if name not in kits:
            continue
        now = evaluation.header(name, [model.name for model in run.info.models], run.info.models)
        if changed := [f for f, was in vars(run.info).items() if getattr(now, f) != was]:
            yield f"{name}: changed since its grades were accepted: {', '.join(changed)}"
        inputs = current_inputs(project, name)
        if old := [row for row in run.rows if inputs.get((row.probe, row.pack)) != row.input]:
            arms = ", ".join(sorted({row.arm for row in old}))
            yield f"{name}: {len(old)} accepted rows are for another pack or key ({arms})"
            for model in sorted({row.model for row in old} - {"", *project.models.names}):
                folder = f"{baseline.FOLDER}/{safe_name(name)}/{safe_name(model)}"
                yield f"  {model} is not defined here: first define it again, or delete {folder}"
    for name, text in committed_pages(project, runs).items():
        path = project.root / REPORTS / name
        written = path.read_bytes().replace(b"\r\n", b"\n") if path.is_file() else None
        if written != text.encode("utf-8", "backslashreplace"):
            yield f"{REPORTS}/{name} is not what the baseline renders"
