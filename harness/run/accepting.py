"""Accept a run into the baseline, write reports, and tell whether they are out of date."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from harness.analysis.arms import awaiting_labels
from harness.analysis.history import entries
from harness.analysis.overview import analyse
from harness.core.files import safe_name, write_atomic
from harness.project import Project
from harness.records import baseline, history
from harness.records.rows import CaseId, Row
from harness.records.runs import RECORD, KitRun, dump_record
from harness.report.pages import render
from harness.report.words import file_stem
from harness.run.context import with_context
from harness.run.evaluation import Evaluation
from harness.run.freshness import current_packs, is_current, recheck
from harness.run.outcomes import has_moved

REPORTS = "reports"
LATEST = "reports/latest"
# It stands while an accept is under way, and names the kits that are being rewritten.
UNFINISHED = f"{baseline.FOLDER}/unfinished-accept.txt"


def write_latest(evaluation: Evaluation, rows: Iterable[Row]) -> list[KitRun]:
    """Replace the record and the pages in reports/latest. Returns the runs that they show."""
    folder = evaluation.project.root / LATEST
    runs = [
        KitRun(evaluation.refits.header(run.info, run.rows), run.rows)
        for run in evaluation.gather(rows)
    ]
    # The record goes first, so that it is kept whatever happens to the pages.
    write_atomic(folder / RECORD, dump_record(runs))
    shown = [with_context(evaluation, run) for run in runs]
    pages = _render(evaluation.project, shown, json=True)
    for name, text in pages.items():
        write_atomic(folder / name, text)
    for path in folder.iterdir():
        if path.suffix in (".md", ".svg", ".json") and path.name not in pages:
            path.unlink()
    return shown


def html_path(project: Project, kit: str) -> Path:
    """The accepted report as one file. It quotes rows, so it is kept where git does not look."""
    return project.root / LATEST / f"{file_stem(kit)}.html"


def _render(project: Project, runs: Sequence[KitRun], *, json: bool = False) -> dict[str, str]:
    earlier = history.load(project.root, (run.info.name for run in runs))
    return render(runs, earlier, json=json) if runs else {}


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


def verdicts_at_risk(evaluation: Evaluation, rows: Sequence[Row]) -> dict[str, int]:
    """The kits whose accepted verdict these rows would erase, with how many labels each lacks."""
    project, found = evaluation.project, {}
    for was in accepted_runs(project):
        name = was.info.name
        own = [row for row in rows if row.kit == name]
        if not own or project.corpus(name).sampled is None:
            continue
        packs = current_packs(project, name)
        kept = (row for row in was.rows if is_current(row, packs.get((row.pack, row.probe))))
        [run] = evaluation.gather({row.id: row for row in (*kept, *own)}.values())
        now = analyse(run)
        waiting = awaiting_labels(now.arms)
        if waiting and now.decision.obstacle and not analyse(was).decision.obstacle:
            found[name] = len(waiting)
    return found


def accept(
    evaluation: Evaluation,
    rows: Sequence[Row],
    drop: Iterable[CaseId] = (),
    ran: Collection[CaseId] = (),
) -> list[Row]:
    """Accept these rows and no others, then render the committed reports from the baseline.

    Returns the rows that did not run and are no longer current. They are marked, and not scored.
    `ran` adds the cases that have no row to keep: their arms too lose the rows of vanished packs.
    """
    project = evaluation.project
    drop = [*drop, *_gone(project, [*ran, *(row.id for row in rows)])]
    kits = {row.kit for row in rows} | {id.kit for id in drop} | {*unfinished(project)}
    write_atomic(project.root / UNFINISHED, "".join(f"{name}\n" for name in sorted(kits)))
    marked = _left_behind(evaluation, rows, {*ran, *drop})
    merged = {row.id: row for row in (*baseline.load_all(project.root), *marked, *rows)}
    dropped = set(drop) - {row.id for row in rows}
    everything = [row for id, row in merged.items() if id not in dropped]
    # The headers come first, since a refit is held to the baseline as it was.
    headers = []
    for name in project.kit_names:
        own = [row for row in everything if row.kit == name]
        # A merge may have left a header in conflict.
        if name in kits or (own and baseline.header_version(project.root, name) is None):
            known = baseline.known_models(project.root, name)
            headers.append(evaluation.header_to_keep(name, own, known))
    baseline.update(project.root, [*marked, *rows], drop)
    for info in headers:
        baseline.save_info(project.root, info)
        html_path(project, info.name).unlink(missing_ok=True)
    evaluation.accepted_rows.clear()
    evaluation.refits.forget()
    runs = accepted_runs(project)
    for run in runs:
        history.record(project.root, run.info.name, entries(run))
    for name, text in _render(project, runs).items():
        write_atomic(project.root / REPORTS / name, text)
    (project.root / UNFINISHED).unlink()
    return [row for row in everything if row.outdated]


def _left_behind(evaluation: Evaluation, rows: Sequence[Row], ran: set[CaseId]) -> list[Row]:
    """The accepted rows whose mark must change, once these rows are accepted beside them."""
    project, new, marked = evaluation.project, {row.id: row for row in rows}, []
    for kit in {row.kit for row in rows}:
        arms = {arm.name for arm in project.kit(kit).arms}
        accepted = [row for row in baseline.load_all(project.root, kit) if row.arm in arms]
        pairs = [(row, new[row.id]) for row in accepted if row.id in new]
        adds = len(pairs) < sum(row.kit == kit for row in rows)
        left = [row for row in accepted if row.id not in new and row.id not in ran]
        trained = any(evaluation.refits.basis((kit, row.model, row.arm)) for row in left)
        # Where nothing is added and nothing moves, the baseline is as much of one piece as it was.
        if adds or trained or any(was.outdated or has_moved(was, now) for was, now in pairs):
            moved = recheck(evaluation, left, pairs).moved
            flipped = (row for row in left if row.outdated != (row.id in moved))
            marked += [replace(row, outdated=not row.outdated) for row in flipped]
    return marked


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


def out_of_date(evaluation: Evaluation, kits: Collection[str]) -> Iterator[str]:
    """A line for each thing that an accept would rewrite."""
    project = evaluation.project
    runs = accepted_runs(project)
    for run in runs:
        if run.info.name in kits:
            yield from _changes_of_kit(evaluation, run)
    for name, text in _render(project, runs).items():
        path = project.root / REPORTS / name
        written = path.read_bytes().replace(b"\r\n", b"\n") if path.is_file() else None
        if written != text.encode("utf-8", "backslashreplace"):
            yield f"{REPORTS}/{name} is not what the baseline renders"


def _changes_of_kit(evaluation: Evaluation, run: KitRun) -> Iterator[str]:
    project, name = evaluation.project, run.info.name
    now = evaluation.header_to_keep(name, run.rows, run.info.models)
    if changed := [part for part, was in vars(run.info).items() if getattr(now, part) != was]:
        yield f"{name}: changed since its grades were accepted: {', '.join(changed)}"
    packs = current_packs(project, name)
    old = [row for row in run.rows if not is_current(row, packs.get((row.pack, row.probe)))]
    marked = [row for row in run.rows if row.outdated]
    for rows, why in ((old, "for another pack or key"), (marked, "marked out of date")):
        if rows:
            arms = ", ".join(sorted({row.arm for row in rows}))
            yield f"{name}: {len(rows)} accepted rows are {why} ({arms})"
    for model in sorted({row.model for row in old + marked} - {"", *project.models.names}):
        folder = f"{baseline.FOLDER}/{safe_name(name)}/{safe_name(model)}"
        yield f"  {model} is not defined here: first define it again, or delete {folder}"
