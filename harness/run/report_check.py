"""Whether the committed reports still say what the baseline and the kits do."""

from collections.abc import Collection, Iterator

from harness.core.files import safe_name
from harness.records import baseline
from harness.records.runs import KitRun
from harness.run.accepting import REPORTS, accepted_runs, committed_pages
from harness.run.evaluation import Evaluation
from harness.run.freshness import current_packs, is_current


def out_of_date(evaluation: Evaluation, kits: Collection[str]) -> Iterator[str]:
    """A line for each thing that an accept would rewrite."""
    project = evaluation.project
    runs = accepted_runs(project)
    for run in runs:
        if run.info.name in kits:
            yield from _of_kit(evaluation, run)
    for name, text in committed_pages(project, runs).items():
        path = project.root / REPORTS / name
        written = path.read_bytes().replace(b"\r\n", b"\n") if path.is_file() else None
        if written != text.encode("utf-8", "backslashreplace"):
            yield f"{REPORTS}/{name} is not what the baseline renders"


def _of_kit(evaluation: Evaluation, run: KitRun) -> Iterator[str]:
    project, name = evaluation.project, run.info.name
    now = evaluation.header_of(name, run.rows, run.info.models)
    if changed := [part for part, was in vars(run.info).items() if getattr(now, part) != was]:
        yield f"{name}: changed since its grades were accepted: {', '.join(changed)}"
    packs = current_packs(project, name)
    if old := [row for row in run.rows if not is_current(row, packs.get((row.pack, row.probe)))]:
        arms = ", ".join(sorted({row.arm for row in old}))
        yield f"{name}: {len(old)} accepted rows are for another pack or key ({arms})"
        for model in sorted({row.model for row in old} - {"", *project.models.names}):
            folder = f"{baseline.FOLDER}/{safe_name(name)}/{safe_name(model)}"
            yield f"  {model} is not defined here: first define it again, or delete {folder}"
