"""`harness compare --out`: a comparison as an ordinary project, with all that it has paid for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from harness.calls.settings import Model
from harness.core.files import write_atomic
from harness.core.folders import check_replaceable, drafting
from harness.core.lean import seldom_collecting
from harness.core.progress import step
from harness.data.dataset import OPTIONS
from harness.errors import InputError
from harness.project import Project
from harness.project.reloading import forget_modules
from harness.project.settings import FILE, as_toml
from harness.records.header import dump_info
from harness.records.rows import Row
from harness.run.adopting import adopt
from harness.run.evaluation import Evaluation
from harness.starter import kits, workflows
from harness.starter.comparison import Comparison
from harness.starter.kept_data import copy_dataset, copy_log
from harness.starter.kit_source import kit_source
from harness.starter.start import Started, start
from harness.starter.template_files import fill


def check_folder(folder: Path, report: Path | None) -> None:
    """Refuse a folder that a finished project could not replace. Call it before any work."""
    place = folder.resolve()
    if place.exists() and (not place.is_dir() or any(place.iterdir())):
        raise InputError("--out needs a new or empty folder", file=folder)
    if report and report.resolve().is_relative_to(place):
        raise InputError("--report must be outside the folder of --out", file=report)
    check_replaceable(folder, "--out")


@step("Writing the project")
@seldom_collecting()
def keep(job: Comparison, evaluation: Evaluation, rows: Sequence[Row], folder: Path) -> Started:
    with drafting(folder, lambda: check_folder(folder, None)) as draft:
        write_job(job, evaluation.project, draft)
        project = Project(draft.resolve())
        forget_modules(project)  # Another project's kit may have the same name.
        try:
            adopt(project, job.kit.name, evaluation, rows)
        finally:
            forget_modules(project)
        return start(draft, job.kit.name, kept_as=folder.resolve().name)


def write_job(job: Comparison, project: Project, folder: Path) -> None:
    """Write the kit, its data and its settings. `project` is the one that defines its models."""
    name, asked = job.kit.name, job.options
    module = kits.free_module(folder, name) if re.match("(?!test)[a-z]", name) else "job_kit"
    data = folder / "corpora" / name

    def inside(path: Path) -> str:
        return path.relative_to(folder).as_posix()

    packs, column = copy_dataset(job, asked.file, data)
    hidden = job.kit.hidden_columns
    recorded = {
        arm: source
        if not isinstance(source, str) or source in hidden
        else inside(copy_log(job, arm, Path(source), data / "recorded" / arm))
        for arm, source in job.blueprint.recorded.items()
    }
    table = {
        "module": module,
        "packs": inside(packs),
        "train": asked.train and inside(copy_dataset(job, asked.train, data / "train")[0]),
        "file": column,
        **{part: getattr(job.dataset, part) for part in OPTIONS},
        "leave_out": list(job.left_out) or None,
        "margin": asked.margin,
        "volume": None if job.stakes else asked.volume,
        "current": asked.current,
        "stakes": job.stakes and dump_info(job.stakes),
    }
    tables = [as_toml(("kits", name), table)]
    for model in job.blueprint.models:
        if settings := _model_table(project, project.models.get(model)):
            tables.append(as_toml(("models", model), settings))
    limits = vars(project.models.limits)
    if any(cap is not None for cap in limits.values()):
        tables.append(as_toml(["limits"], limits))
    write_atomic(folder / f"{module}.py", kit_source(replace(job.blueprint, recorded=recorded)))
    write_atomic(folder / FILE, fill("harness.toml.in") + "".join(f"\n{t}\n" for t in tables))
    if any(pack.blind.has_ocr for pack in (*job.corpus.packs, *job.corpus.examples)):
        # CI must read the scans with the engine that the baseline stands on.
        required = workflows.requirements(workflows.installed_from())
        write_atomic(
            folder / workflows.REQUIREMENTS, f"{required}rapidocr=={version('rapidocr')}\n"
        )


def _model_table(project: Project, model: Model) -> Mapping[str, Any]:
    """A model's settings. The project must replay with no variable, and after a preset moves."""
    if model.is_stub:
        return {}
    table = project.model_tables.get(model.name, {})
    if model.from_variables and not table:
        parts = ("model", "service", "provider", "base_url", "key_variable")
        return {part: getattr(model, part) for part in parts}
    return {"model": model.model, **table}
