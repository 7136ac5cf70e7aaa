"""The rows that `harness answer` gives: each pack's answer, and what a reader should check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from harness.arms.chain import Unsure
from harness.core.kit import Kit
from harness.core.pack import Answer, KeyedPack
from harness.data.sources import Contents, Source
from harness.errors import InputError
from harness.run.answerer import Answerer
from harness.run.station import CheckedOutput, acts_asked, guard

# A pack as it was read, or why it could not be.
Given = Contents | InputError


@dataclass(frozen=True)
class AnswerRecord:
    """One pack's answer, and `remarks` on it: evidence, guardrail hits and the like."""

    file: str
    id: str
    answer: Answer
    remarks: Mapping[str, Any]

    def parts(self) -> tuple[Answer, Answer, Answer]:
        """The row's three groups of columns. An answer field keeps its name in a clash."""
        place, remarks = (
            {f"pack_{name}" if name in self.answer else name: v for name, v in ours.items()}
            for ours in ({"file": self.file, "id": self.id}, self.remarks)
        )
        return place, self.answer, remarks

    def row(self) -> dict[str, Any]:
        place, answer, remarks = self.parts()
        return {**place, **answer, **remarks}


def parse(kit: Kit, given: Given) -> KeyedPack | InputError:
    try:
        return given if isinstance(given, InputError) else given.parse(kit)
    except InputError as error:
        return error


def answer_batch(answerer: Answerer, batch: Sequence[Given]) -> list[AnswerRecord | InputError]:
    """The row of each pack. Whatever goes wrong costs one pack."""
    packs = [parse(answerer.kit, given) for given in batch]
    answers = iter(answerer.answer([pack for pack in packs if not isinstance(pack, InputError)]))
    records: list[AnswerRecord | InputError] = []
    for given, pack in zip(batch, packs, strict=True):
        if isinstance(pack, InputError):
            records.append(pack)
        else:
            assert isinstance(given, Contents)
            records.append(_record(answerer, given.source, pack, next(answers)))
    return records


def _record(
    answerer: Answerer, source: Source, pack: KeyedPack, answer: CheckedOutput | InputError
) -> AnswerRecord | InputError:
    file = str(source.document or source.file)
    if isinstance(answer, Unsure):
        return AnswerRecord(file, pack.id, {}, {"send_to": answerer.sends_to})
    if isinstance(answer, InputError):
        return source.fault(answer)
    try:
        return AnswerRecord(file, pack.id, {**answer.rechecked}, _remarks(answerer, pack, answer))
    except InputError as error:
        return source.fault(error)
    except Exception as error:
        return source.fault(InputError(f"the kit raised {type(error).__name__}: {error}"))


def _remarks(answerer: Answerer, pack: KeyedPack, checked: CheckedOutput) -> dict[str, Any]:
    """The remarks that this kit looks for. An empty list says that nothing was found."""
    kit, blind = answerer.kit, pack.blind
    remarks: dict[str, Any] = {}
    if checked.misfits:
        remarks["misfits"] = [f"{name}: {why}" for name, why in checked.misfits.items()]
    if checked.answered_by:
        remarks["answered_by"] = checked.answered_by
    if checked.confidence is not None:
        remarks["confidence"] = checked.confidence
    if kit.evidence:
        remarks["evidence"] = [*dict.fromkeys(map(str, kit.evidence(blind, checked.fitting)))]
    if kit.guardrails:
        hits = guard(kit, blind, checked, None, answerer.project.grading)
        remarks["guardrail_hits"] = [f"{hit.guardrail}: {hit.evidence}" for hit in hits]
        if kit.notes:
            remarks["acts_asked"] = list(acts_asked(kit, blind))
    if answerer.paid_stages:
        due = [graded.name for graded in kit.graded if graded.name in kit.answer.model_fields]
        left_out = [name for name in due if name not in checked.rechecked]
        remarks["left_out"] = [] if checked.status == "refused" else left_out
        remarks["overridden"] = list(checked.overrides)
        remarks["unread_replies"] = checked.fallbacks
    return remarks
