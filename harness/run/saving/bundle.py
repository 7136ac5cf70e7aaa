"""A shipped arm as plain data, which can be written to a folder, or pickled."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from harness.arms.chain import Elsewhere, Routed
from harness.calls.settings import Model, Models
from harness.core.arms import Arm
from harness.core.kit import Kit
from harness.core.whole import WholeCall
from harness.data.dataset import OPTIONS, Dataset
from harness.data.dataset_reader import DatasetReader
from harness.data.sources import Source
from harness.errors import InputError
from harness.records.header import dump_info
from harness.run.input_columns import InputColumns
from harness.run.saving.card import Card
from harness.run.saving.kits import saved_kit
from harness.run.saving.manifest import Manifest, Reading, Stage
from harness.run.saving.models import saved_model
from harness.run.stages import stage_model

if TYPE_CHECKING:
    from harness.arms.learned.model import AutoFitted
    from harness.run.answerer import Answerer


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    # By stage.
    fits: Mapping[str, AutoFitted]


def bundle_of(answerer: Answerer, card: Card | None = None) -> Bundle:
    project, kit, arm = answerer.project, answerer.kit, answerer.arm
    card = card or Card(
        kit=kit.name, arm=arm.name, model=answerer.model.name if answerer.model else ""
    )
    reading = reading_of(kit, project.dataset(kit.name), answerer.columns)
    return bundled(kit, arm, card, reading, project.models)


def bundled(kit: Kit, arm: Arm, card: Card, reading: Reading, models: Models) -> Bundle:
    """`arm` is ready for new packs, and the card names the model that it runs with."""
    arms = arm.stages if isinstance(arm, Routed) else [arm]
    usual = models.get(card.model) if card.model else None
    asked = {stage.name: stage_model(stage, usual, models) for stage in arms}
    fits = {stage.name: fit for stage in arms if (fit := _weights(stage))}
    stages = [_stage(kit, stage, asked[stage.name], stage.name in fits) for stage in arms]
    own = [one for one, stage in zip(arms, stages, strict=True) if stage.kind == "code"]
    manifest = Manifest(
        kit=saved_kit(kit, own),
        card=card,
        reading=reading,
        stages=tuple(stages),
        models={m.name: saved_model(m) for m in (usual, *asked.values()) if m},
    )
    if isinstance(arm, Routed):
        manifest = replace(manifest, gates=tuple(arm.shipped), stakes=dump_info(arm.stakes))
    return Bundle(manifest, fits)


def needs_its_data(name: str) -> InputError:
    return InputError(
        f"{name} is a function that was fitted in memory, and a saved folder holds no code, "
        "nor data to fit it again. Load it from its project; or store its model yourself, and give "
        "the kit a Floor that reads it"
    )


def _weights(arm: Arm) -> AutoFitted | None:
    if (fitted := getattr(arm, "fitted", None)) is None:
        return None
    from harness.arms.learned.model import AutoFitted
    from harness.arms.learner import FittedArm

    if not isinstance(arm, FittedArm):
        return None
    if not isinstance(fitted, AutoFitted):
        raise needs_its_data(arm.name)
    return fitted


def _stage(kit: Kit, arm: Arm, model: Model | None, has_weights: bool) -> Stage:
    if isinstance(arm, Elsewhere):
        return Stage(name=arm.name, kind="elsewhere")
    stage = Stage(name=arm.name, kind="code", paid=arm.paid, model=model.name if model else "")
    if (call := WholeCall.of(arm)) and call.contract is kit.answer:
        stage = replace(stage, kind="prompt", parts=dict(call.parts), tag=call.tag)
        return replace(stage, file=call.file, max_tokens=call.max_tokens)
    return replace(stage, kind="weights") if has_weights else stage


def reading_of(kit: Kit, dataset: Dataset, columns: InputColumns, *, look: bool = True) -> Reading:
    """A `look` at the first rows finds the columns, if they are not given, and that of files."""
    reader = DatasetReader(kit, dataset, hidden=kit.hidden_columns)
    sources = reader.sources() if look else iter(())
    first = next((source for source in sources if isinstance(source, Source)), None)
    if first and first.cells and not columns.names:
        columns = columns._replace(names=tuple(name for name in first.cells if name != "id"))
    options = {name: getattr(dataset, name) for name in OPTIONS}
    options["file"] = reader.file_column or dataset.file
    # Rows that came in memory have typed cells, as JSON rows do.
    suffix = dataset.path.suffix if dataset.path else ".jsonl"
    if dataset.is_folder:
        suffix = ".pdf" if first and first.document else ""
    return Reading(
        suffix=suffix,
        options={name: _listed(value) for name, value in options.items() if value is not None},
        columns=columns,
        hidden=kit.hidden_columns,
    )


def _listed(option: object) -> object:
    """Columns may have been named in any collection, such as a frame's index."""
    if isinstance(option, Mapping):
        return dict(option)
    return list(option) if isinstance(option, Iterable) and not isinstance(option, str) else option
