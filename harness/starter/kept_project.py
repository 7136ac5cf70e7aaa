"""`harness compare --out`: a comparison as an ordinary project, with all that it has paid for."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.calls.settings import Model
from harness.core.files import copy_file, write_atomic
from harness.data.dataset import OPTIONS
from harness.data.dataset_reader import files_of
from harness.data.key_files import key_files
from harness.errors import InputError
from harness.project import Project
from harness.project.settings import FILE, as_toml
from harness.records.header import dump_info
from harness.run.evaluation import Evaluation
from harness.run.selection import Selection
from harness.starter import kits
from harness.starter.comparison import Comparison
from harness.starter.kit_source import kit_source
from harness.starter.start import Started, start
from harness.starter.template_files import fill


def check_folder(folder: Path) -> None:
    """Refuse a folder that is in use. Call it before anything is bought."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError("--out needs a new or empty folder", file=folder)


def keep(job: Comparison, evaluation: Evaluation, folder: Path) -> Started:
    name, asked = job.kit.name, job.options
    module = kits.free_module(folder, name) if re.match("(?!test)[a-z]", name) else "job_kit"

    def copied(file: Path, under: str = "") -> str:
        place = Path("corpora", name, under, file.name)
        copy_file(file, folder / place)
        return place.as_posix()

    packs, column = _copy_data(job, asked.file, folder, "")
    hidden = job.kit.hidden_columns
    recorded = {
        arm: source if source in hidden else copied(Path(source), f"recorded/{arm}")
        for arm, source in job.blueprint.recorded.items()
    }
    table = {
        "module": module,
        "packs": packs,
        "train": asked.train and _copy_data(job, asked.train, folder, "train")[0],
        "file": column,
        **{part: getattr(job.dataset, part) for part in OPTIONS},
        "leave_out": list(job.left_out) or None,
        "margin": asked.margin,
        "stakes": job.stakes and dump_info(job.stakes),
    }
    tables = [as_toml(("kits", name), table)]
    for model in job.blueprint.models:
        if settings := _model_table(evaluation.project, evaluation.project.models.get(model)):
            tables.append(as_toml(("models", model), settings))
    limits = vars(evaluation.project.models.limits)
    if any(cap is not None for cap in limits.values()):
        tables.append(as_toml(["limits"], limits))
    write_atomic(folder / f"{module}.py", kit_source(replace(job.blueprint, recorded=recorded)))
    write_atomic(folder / FILE, fill("harness.toml.in") + "".join(f"\n{t}\n" for t in tables))
    evaluation.copy_to(Project(folder), evaluation.plan(name, Selection()))
    return start(folder, name, whole=True)


def _copy_data(job: Comparison, data: Path, folder: Path, under: str) -> tuple[str, str | None]:
    """Copy a dataset, with the files that it names. Gives its place, and its column of files."""
    dataset = replace(job.dataset, source=data.absolute(), split=None, cluster=None)
    named, column = files_of(job.kit, dataset)
    files = [data, *key_files(data), *named] if data.is_dir() else [data, *named]
    paths = [Path(os.path.normpath(file.absolute())) for file in dict.fromkeys(files)]
    top = os.path.commonpath([path if path.is_dir() else path.parent for path in paths])
    places = [Path("corpora", job.kit.name, under, path.relative_to(top)) for path in paths]
    for path, place in zip(paths, places, strict=True):
        if path.is_file():
            copy_file(path, folder / place)
    return places[0].as_posix(), column


def _model_table(project: Project, model: Model) -> Mapping[str, Any]:
    """A model's settings, if it needs any. The project must replay without any variable."""
    if table := project.model_tables.get(model.name):
        return table
    if not model.from_variables:
        return {}
    return {
        part: getattr(model, part)
        for part in ("model", "service", "provider", "base_url", "key_variable")
    }
