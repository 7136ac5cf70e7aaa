"""The saved version that a log is written under and watched against."""

from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path

from harness.arms.chain import Review
from harness.core.files import digest
from harness.core.kit import Kit
from harness.errors import InputError
from harness.project import Project
from harness.run.answerer import Answerer, accepted_analysis, find_kit
from harness.run.saving.card import Card, card_of
from harness.run.saving.kits import kit_of
from harness.run.saving.manifest import read_manifest
from harness.serving.folder import is_saved_folder
from harness.serving.log import Log, Shipped
from harness.values.annotations import record_of
from harness.values.tree import ValueType


@dataclass(frozen=True)
class Promise:
    kit: Kit
    card: Card
    # It tells this version from any other.
    saved: str
    # Its name on the hub, where a folder has it.
    encoder: str = ""

    def shipped(self, encoder: str) -> Shipped:
        card, fields = self.card, record_of(self.kit.answer).fields
        is_person = card.next_stage == Review.name and card.agreement_promised is None
        options = {
            "encoder": encoder,
            "agreement": card.agreement_promised,
            "volume": card.volume,
            "error_cost": card.error_cost,
            "review_cost" if is_person else "usd_per_row": card.next_usd,
        }
        return Shipped(
            saved=self.saved,
            arm=card.arm,
            model=card.model,
            fields={name: _kind(kind) for name, kind in fields.items()},
            next_stage=card.next_stage,
            next_is_person=is_person,
            options={name: value for name, value in options.items() if value is not None},
        )


def _kind(kind: ValueType) -> str:
    """Labels must stay labels, though few rows with many classes would be taken for free text."""
    if not any(node.choices and node.python_type is not bool for node in kind.walk()):
        return ""
    if kind.has_parts:
        return "choices" if kind.is_set else ""
    return "choice"


def promise_of(source: object, answerer: Answerer) -> Promise:
    if isinstance(source, str | PathLike) and is_saved_folder(source):
        return _folder_promise(Path(source))
    model = answerer.model.name if answerer.model else ""
    return _project_promise(answerer.project, answerer.kit.name, answerer.arm.name, model)


def _folder_promise(folder: Path) -> Promise:
    manifest = read_manifest(folder)
    return Promise(kit_of(manifest), manifest.card, manifest.digest, manifest.encoder)


def _project_promise(project: Project, kit: str, arm: str, model: str) -> Promise:
    """That of the accepted report. Accepting other results makes another version."""
    accepted = accepted_analysis(project, kit)
    card = card_of(accepted, arm, model) if accepted else Card(kit=kit, arm=arm, model=model)
    return Promise(project.kit(kit), card, digest(asdict(card)))


def promise_behind(source: str, log: Log) -> Promise:
    """That of a saved folder, or of the arm of a project that last wrote to the log."""
    if is_saved_folder(source):
        return _folder_promise(Path(source))
    project, kit = find_kit(source)
    if not (shipped := log.shipped.get(log.entries[-1].saved)):
        raise InputError("the log no longer names its arm; give the whole file", file=log.file)
    return _project_promise(project, kit, shipped.arm, shipped.model)
