"""The rows that `harness answer` gives: each pack's answer, and what a reader should check."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from harness.arms.chain import Routed, Unsure
from harness.core.kit import Kit
from harness.core.pack import Answer, KeyedPack
from harness.data.sources import Contents, Source
from harness.errors import InputError
from harness.run.answerer import Answerer, Traced
from harness.run.station import CheckedOutput, acts_asked, guard

# A pack as it was read, or why it could not be.
Given = Contents | InputError

_OWN_COLUMNS = {"file", "line", "confidence", "answered_by", "unfamiliar", "send_to", "misfits"}


@dataclass(frozen=True)
class AnswerRecord:
    """One pack's answer, and `remarks` on it: evidence, guardrail hits and the like."""

    file: str
    id: str
    answer: Answer
    remarks: Mapping[str, Any]
    # The names of the answer type, which a row that was passed on does not show.
    fields: Collection[str] = ()
    # Of a table's row: its line, and where it has no id, the input cells to join it by.
    line: int | None = None
    inputs: Mapping[str, Any] = field(default_factory=dict)

    def parts(self) -> tuple[Answer, Answer, Answer, Answer]:
        """The row's groups of columns. An answer field keeps its name in a clash."""
        taken = {*self.fields, *self.answer}
        line: dict[str, Any] = {"line": self.line} if self.line else {}
        place, remarks, line = (
            {f"pack_{name}" if name in taken else name: value for name, value in ours.items()}
            for ours in ({"file": self.file, "id": self.id}, self.remarks, line)
        )
        taken.update(_OWN_COLUMNS, remarks)
        inputs = {f"input_{n}" if n in taken else n: cell for n, cell in self.inputs.items()}
        return place, self.answer, remarks, line | inputs

    def row(self) -> dict[str, Any]:
        return {name: value for part in self.parts() for name, value in part.items()}


def parse(kit: Kit, given: Given) -> KeyedPack | InputError:
    try:
        return given if isinstance(given, InputError) else given.parse(kit)
    except InputError as error:
        return error


def record_of(
    answerer: Answerer, source: Source, pack: KeyedPack, traced: Traced
) -> AnswerRecord | InputError:
    result = traced.result
    if isinstance(result, Unsure):
        answer, remarks = {}, dict[str, Any](send_to=traced.send_to)
    elif isinstance(result, InputError):
        return source.fault(result)
    else:
        try:
            answer, remarks = {**result.rechecked}, _remarks(answerer, pack, result)
        except InputError as error:
            return source.fault(error)
        except Exception as error:
            return source.fault(InputError(f"the kit raised {type(error).__name__}: {error}"))
    if answerer.is_learned:
        remarks["unfamiliar"] = traced.unfamiliar
    file, fields = str(source.document or source.file), tuple(answerer.kit.answer.model_fields)
    inputs = {} if source.has_own_id else source.cells or {}
    return AnswerRecord(file, pack.id, answer, remarks, fields, source.line, inputs)


def with_every_column(answerer: Answerer, record: AnswerRecord) -> AnswerRecord | None:
    """A record with all the columns that a learned arm's rows can have, if those can be known."""
    kit = answerer.kit
    if not answerer.is_learned or kit.station or kit.refuse or kit.evidence or kit.guardrails:
        return None
    remarks = ["confidence", "unfamiliar"]
    if isinstance(answerer.arm, Routed):
        remarks += ["answered_by", "send_to"]
    if answerer.paid_stages:
        remarks += ["left_out", "overridden", "unread_replies"]
    answer = dict.fromkeys(record.fields)
    return replace(record, answer=answer, remarks=dict.fromkeys([*remarks, "misfits"]), line=1)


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
