"""Whether the committed reports still say what the baseline and the kits do."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from harness.core.files import safe_name
from harness.core.grading import Measure
from harness.records import baseline
from harness.records.formats import VERSION
from harness.records.runs import KitRun
from harness.run.accepting import REPORTS, accepted_runs, committed_pages, current_inputs
from harness.run.evaluation import Evaluation
from harness.run.runs import header_of

# Parts of a header that an upgrade can change: always, and where it reads a file otherwise.
_WORKED_OUT = {"notices", "bar_named"}
_FROM_FILES = {"corpus_digest", "key_digest", "keyed"}


class Discrepancy(NamedTuple):
    words: str
    # Whether upgrading pytest-floors is enough to explain it.
    by_upgrade: bool = False


def out_of_date(evaluation: Evaluation, kits: Collection[str]) -> Iterator[Discrepancy]:
    project = evaluation.project
    runs = accepted_runs(project)
    versions = {run.info.name: baseline.header_version(project.root, run.info.name) for run in runs}
    for run in runs:
        if run.info.name in kits:
            yield from _of_kit(evaluation, run, versions[run.info.name] != VERSION)
    upgraded = any(version != VERSION for version in versions.values())
    for name, text in committed_pages(project, runs).items():
        path = project.root / REPORTS / name
        written = path.read_bytes().replace(b"\r\n", b"\n") if path.is_file() else None
        if written != text.encode("utf-8", "backslashreplace"):
            yield Discrepancy(f"{REPORTS}/{name} is not what the baseline renders", upgraded)


def _of_kit(evaluation: Evaluation, run: KitRun, upgraded: bool) -> Iterator[Discrepancy]:
    project, name = evaluation.project, run.info.name
    now = header_of(evaluation, name, run.rows, run.info.models)
    corrected = {pack.id for pack in project.corpus(name).packs if upgraded and pack.corrected}
    if changed := [part for part, was in vars(run.info).items() if getattr(now, part) != was]:
        excused = _WORKED_OUT | (_FROM_FILES if corrected else set())
        if _shipped_headline_moved(project.table(name).module, run.info.measures, now.measures):
            excused.add("measures")
        words = f"{name}: changed since its grades were accepted: {', '.join(changed)}"
        yield Discrepancy(words, upgraded and excused.issuperset(changed))
    inputs = current_inputs(project, name)
    if old := [row for row in run.rows if inputs.get((row.probe, row.pack)) != row.input]:
        arms = ", ".join(sorted({row.arm for row in old}))
        words = f"{name}: {len(old)} accepted rows are for another pack or key ({arms})"
        yield Discrepancy(words, excused_rows := all(row.pack in corrected for row in old))
        for model in sorted({row.model for row in old} - {"", *project.models.names}):
            folder = f"{baseline.FOLDER}/{safe_name(name)}/{safe_name(model)}"
            words = f"  {model} is not defined here: first define it again, or delete {folder}"
            yield Discrepancy(words, excused_rows)


def _shipped_headline_moved(module: str, was: Sequence[Measure], now: Sequence[Measure]) -> bool:
    """A kit that comes with the harness is upgraded with it, and may put another measure first."""
    shipped = module.startswith("harness.kits.")
    return shipped and len(was) == len(now) and all(measure in now for measure in was)
