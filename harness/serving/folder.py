"""Open a saved folder. It is only read, and nothing that it names is imported or run."""

import json
from dataclasses import replace
from os import PathLike
from os.path import isfile
from pathlib import Path
from typing import TYPE_CHECKING

from harness.arms.chain import Chain, Elsewhere, Routed
from harness.calls.settings import Limits, Models
from harness.core.arms import Arm
from harness.core.files import safe_name
from harness.core.kit import Kit
from harness.core.stakes import Stakes
from harness.core.state_dir import state_dir
from harness.core.whole import whole_arm
from harness.errors import InputError, NoEncoder
from harness.project import Project
from harness.run.answerer import Answerer
from harness.run.saving.bundle import Bundle
from harness.run.saving.kits import Absent, arms_of, kit_of
from harness.run.saving.manifest import (
    ENCODER,
    MANIFEST,
    Manifest,
    Stage,
    check_files,
    read_manifest,
)
from harness.run.saving.models import opened_model

if TYPE_CHECKING:
    from harness.arms.learned.model import AutoFitted


def is_saved_folder(path: str | PathLike[str]) -> bool:
    return isfile(Path(path, MANIFEST))  # noqa: PTH113 - unlike is_file, it never raises.


def open_folder(
    path: str | PathLike[str], arm: str | None = None, model: str | None = None
) -> Answerer:
    """A folder holds one arm. An `arm` or `model` that is asked for must be that one."""
    folder = Path(path)
    manifest = read_manifest(folder)
    card = manifest.card
    if (arm or card.arm) != card.arm or (model or card.model) != card.model:
        held = f"{card.arm} on {card.model}" if card.model else card.arm
        raise InputError(f"holds only {held}; for another, run `harness save`", file=folder)
    check_files(manifest, folder)
    fits = {}
    for stage in manifest.stages:
        if stage.kind == "weights":
            from harness.arms.encoders.encoder import with_encoder_at
            from harness.arms.learned.model import AutoFitted

            fit = AutoFitted.load(folder / stage.weights)
            fits[stage.name] = with_encoder_at(fit, _encoder_name(manifest, folder))
    return open_bundle(Bundle(manifest, fits))


def open_bundle(bundle: Bundle) -> Answerer:
    manifest, card = bundle.manifest, bundle.manifest.card
    kit = kit_of(manifest)
    stages = [_arm(bundle, kit, stage) for stage in manifest.stages]
    arm = stages[0]
    if len(stages) > 1:
        last = stages[-1] if stages[-1].paid else Absent(stages[-1].name, paid=True)
        stakes = Stakes(**manifest.stakes) if manifest.stakes else None
        arm = Routed(Chain(card.arm, *stages[:-1], last), stages, stakes, {}, manifest.gates)
    kit = replace(kit, arms=[arm, Absent("not-saved", manifest.reading.hidden)], bar="")
    project = _project(manifest, kit)
    model = project.models.get(card.model) if card.model else None
    return Answerer(project, kit, arm, model, manifest.reading.columns)


def _project(manifest: Manifest, kit: Kit) -> Project:
    """One whose data is gone. Its replies are kept by the ledger, and never in what is shared.

    Keys and caps are those of the working folder: a saved one cannot allow itself to spend.
    """
    reading = manifest.reading
    table = {"module": manifest.kit.module, "packs": f"data{reading.suffix}", **reading.options}
    project = Project(state_dir() / "saved" / safe_name(kit.name), {"kits": {kit.name: table}})
    project.use(kit, None, None, None)
    project.models = Models({}, None, Limits())
    if any(stage.paid for stage in manifest.stages):
        here = Project.find()
        saved = {name: opened_model(name, model, here) for name, model in manifest.models.items()}
        project.models = replace(here.models, by_name={**here.models.by_name, **saved})
    return project


def _arm(bundle: Bundle, kit: Kit, stage: Stage) -> Arm:
    if stage.kind == "elsewhere":
        return Elsewhere(stage.name)
    if stage.kind == "code":
        return arms_of(kit)[stage.name]
    if stage.kind == "prompt":
        return whole_arm(
            kit.answer,
            stage.parts,
            name=stage.name,
            file=stage.file,
            max_tokens=stage.max_tokens,
            tag=stage.tag,
            model=stage.model,
        )
    return _learned(stage.name, bundle.fits[stage.name])


def _learned(name: str, fit: "AutoFitted") -> Arm:
    from harness.arms.encoders.encoder import Encoder, encoders_in, with_encoder_at
    from harness.arms.encoders.files import DEFAULT
    from harness.arms.learner import FittedArm

    mend = "Save it again --with-encoder, on a machine that has the one it was graded with"
    for encoder in encoders_in(fit):
        # A pickled copy may be on a machine that lacks the folder which held its encoder.
        if (folder := Path(encoder.name)).is_absolute() and not folder.is_dir():
            mend = f"This copy was pickled with its encoder at {folder}: put it there"
            if replace(encoder, name=DEFAULT) == Encoder.named(DEFAULT):
                fit = with_encoder_at(fit, DEFAULT)
    try:
        for encoder in encoders_in(fit):
            encoder.runtime()
    except NoEncoder as error:
        raise NoEncoder(f"{error.problem}. {mend}") from error
    return FittedArm(name, fit)


def _encoder_name(manifest: Manifest, folder: Path) -> str:
    if not manifest.has_encoder:
        return manifest.encoder
    # That library imports whatever classes this file names.
    if (file := folder / ENCODER / "modules.json").exists():
        for module in json.loads(file.read_bytes()):
            if not module["type"].startswith("sentence_transformers."):
                raise InputError(f"names the code {module['type']}, which is not run", file=file)
    return str((folder / ENCODER).resolve())
