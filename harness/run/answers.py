"""Answer packs that have no key, as the rows that an analyst reads."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from harness.arms.cascade import Cascade, Unsure
from harness.calls.settings import Model
from harness.core.arms import AnswerFunction, Arm, answer_or_raise
from harness.core.copies import own_copy
from harness.core.errors import InputError
from harness.core.kit import Kit
from harness.core.pack import Answer, KeyedPack, Pack
from harness.data.sources import Contents, Source
from harness.project import Project
from harness.records import baseline, history
from harness.run.cases import Case
from harness.run.evaluation import Evaluation
from harness.run.options import NO_MODEL, BuyOptions
from harness.run.replay import CaseReplies
from harness.run.station import CheckedOutput, acts_asked, guard

if TYPE_CHECKING:
    from harness.analysis.overview import Analysis
    from harness.calls.purchase import Purchase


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


@dataclass(frozen=True)
class Answerer:
    """One arm of one kit, ready to answer a user's own packs. Only `buy` opens a socket."""

    evaluation: Evaluation
    kit: Kit
    arm: Arm
    model: Model | None = None
    # The columns that it learned from. Without one, it would still answer, and badly.
    columns: tuple[str, ...] = ()
    # What to say of a pack that has no reply.
    advice: str = "pass --run-paid to buy it"

    @classmethod
    def named(
        cls, project: Project, kit: str, arm: str | None = None, model: str | None = None
    ) -> "Answerer":
        """By default the kit's bar, or else the best free arm, with the project's default model."""
        job, evaluation = project.kit(kit), Evaluation(project, own=True)
        if not arm:
            accepted = None if job.bar else accepted_analysis(project, kit)
            best = accepted and accepted.bar
            arm = best.name if best and job.arm(best.name).answers_new_packs else job.bar_floor.name
        chosen, asked = job.arm(arm), None
        if chosen.needs_model:
            listed = project.table(kit).models
            if not (name := model or chosen.model or next(iter(listed), project.models.default)):
                raise InputError(NO_MODEL)
            asked = project.models.get(name)
        shipped = evaluation.fits.shipped(job, chosen, asked)
        return cls(
            evaluation,
            job,
            shipped,
            asked,
            _usual_columns(project, kit) if chosen.needs_fit else (),
        )

    @classmethod
    def recommended(cls, project: Project, kit: str) -> "Answerer":
        """The arm and model that the accepted report says to use."""
        accepted = accepted_analysis(project, kit)
        if not (accepted and (use := accepted.decision.arm)):
            raise InputError(f"no accepted report of {kit} recommends an arm; run `harness accept`")
        if use.paid and (found := accepted.decision.subject) and found.slice:
            cause = f"{use.name} is recommended on the slice {found.slice} alone"
            raise InputError(f"{cause}, and a new pack does not say if it belongs; name an arm")
        return cls.named(project, kit, use.name, use.model or None)

    @property
    def hands_over(self) -> bool:
        """Whether it is a cascade whose paid arm is only a log."""
        declared = self.kit.arm(self.arm.name)
        return isinstance(declared, Cascade) and not declared.then.answers_new_packs

    def lacks_replies(self, pack: KeyedPack) -> bool:
        return self.evaluation.replies(self._case(pack)).state != "ready"

    def estimate(self, packs: Iterable[KeyedPack], options: BuyOptions) -> str:
        return self.evaluation.estimate(list(map(self._case, packs)), options)

    def buy(self, packs: Iterable[KeyedPack], options: BuyOptions) -> "Purchase":
        return self.evaluation.buy(list(map(self._case, packs)), options)

    def _case(self, pack: KeyedPack) -> Case:
        return Case(self.kit, pack, self.arm, self.model)

    def parse(self, contents: Contents | InputError) -> KeyedPack | InputError:
        try:
            return contents if isinstance(contents, InputError) else contents.parse(self.kit)
        except InputError as error:
            return error

    def records(self, given: Sequence[Contents | InputError]) -> list[AnswerRecord | InputError]:
        """The row of each pack in a batch. Whatever goes wrong costs one pack."""
        packs = list(map(self.parse, given))
        answers = iter(self.answer([pack for pack in packs if not isinstance(pack, InputError)]))
        records: list[AnswerRecord | InputError] = []
        for contents, pack in zip(given, packs, strict=True):
            if isinstance(pack, InputError):
                records.append(pack)
            else:
                assert isinstance(contents, Contents)
                records.append(self._record(contents.source, pack, next(answers)))
        return records

    def _record(
        self, source: Source, pack: KeyedPack, answer: CheckedOutput | InputError
    ) -> AnswerRecord | InputError:
        file = str(source.document or source.file)
        if isinstance(answer, Unsure):
            return AnswerRecord(file, pack.id, {}, {"send_to": self.arm.shares})
        if isinstance(answer, InputError):
            return source.fault(answer)
        try:
            return AnswerRecord(file, pack.id, {**answer.rechecked}, self._remarks(pack, answer))
        except InputError as error:
            return source.fault(error)
        except Exception as error:
            return source.fault(InputError(f"the kit raised {type(error).__name__}: {error}"))

    def answer(self, packs: Sequence[KeyedPack]) -> list[CheckedOutput | InputError]:
        """Each pack's answer, or the reason why it has none. The arm gets them as one batch."""
        cases = list(map(self._case, packs))
        found = list(map(self.evaluation.replies, cases))
        batched = [n for n, replies in enumerate(found) if self._can_batch(replies)]
        outcomes = self.arm.run_batch(
            [own_copy(packs[n].blind) for n in batched],
            [[reply.text for reply in found[n].replies] for n in batched],
        )
        functions = list(map(self.evaluation.answering, cases, found))
        for n, outcome in zip(batched, outcomes, strict=True):
            functions[n] = partial(_replay_outcome, outcome)
        return list(map(self._checked, cases, functions, found))

    def _can_batch(self, found: CaseReplies) -> bool:
        """A kit that may refuse a pack must see each one before the arm does."""
        if found.state != "ready" or found.error or self.kit.refuse:
            return False
        return all(reply.finish != "unreadable" for reply in found.replies)

    def _checked(
        self, case: Case, function: AnswerFunction, found: CaseReplies
    ) -> CheckedOutput | InputError:
        if found.damaged:
            return InputError(found.detail)
        if found.state == "absent":
            who = f"{self.arm.name} on {self.model.name}" if self.model else self.arm.name
            return InputError(f"no reply of {who} is stored for this pack; {self.advice}")
        if found.state == "failed":
            again = "; --run-paid --retry-set-aside buys it again" if found.set_aside else ""
            return InputError(f"the call failed: {found.detail}{again}")
        checked = self.evaluation.check(case, function, found)
        if isinstance(checked.error, InputError):
            return checked.error
        if checked.status == "crashed":
            return InputError(f"the arm {self.arm.name} crashed: {checked.detail[:300]}")
        if checked.status == "scan":
            return InputError(checked.detail)
        if checked.status == "unreadable":
            return InputError(f"the reply cannot be read: {checked.detail}")
        return checked

    def _remarks(self, pack: KeyedPack, checked: CheckedOutput) -> dict[str, Any]:
        """Only what the kit looks for: an empty list would say that nothing was found."""
        kit, blind = self.kit, pack.blind
        remarks: dict[str, Any] = {}
        if checked.misfits:
            remarks["misfits"] = [f"{name}: {why}" for name, why in checked.misfits.items()]
        if checked.confidence is not None:
            remarks["confidence"] = checked.confidence
        if kit.evidence:
            remarks["evidence"] = [*dict.fromkeys(map(str, kit.evidence(blind, checked.fitting)))]
        if kit.guardrails:
            hits = guard(kit, blind, checked, None, self.evaluation.project.grading)
            remarks["guardrail_hits"] = [f"{hit.guardrail}: {hit.evidence}" for hit in hits]
            if kit.notes:
                remarks["acts_asked"] = list(acts_asked(kit, blind))
        if self.arm.paid and not self.hands_over:
            due = () if checked.status == "refused" else (graded.name for graded in kit.graded)
            remarks["left_out"] = [
                n for n in due if n in kit.answer.model_fields and n not in checked.rechecked
            ]
            remarks["overridden"] = list(checked.overrides)
            remarks["unread_replies"] = checked.fallbacks
        return remarks


def _replay_outcome(outcome: Any, pack: Pack[Any]) -> Any:
    return answer_or_raise(outcome)


def _usual_columns(project: Project, kit: str) -> tuple[str, ...]:
    corpus = project.corpus(kit)
    rows = [pack.doc for pack in corpus.packs if type(pack.doc) is dict]
    return tuple(name for name in corpus.inputs if rows and all(name in row for row in rows))


def accepted_analysis(project: Project, kit: str) -> "Analysis | None":
    if kit not in project.settings.kits or not (run := baseline.load_kit(project.root, kit)):
        return None
    from harness.analysis.overview import analyse

    arms = {arm.name for arm in project.kit(kit).arms}
    rows = tuple(row for row in run.rows if row.arm in arms)
    return analyse(replace(run, rows=rows), history.load_kit(project.root, kit))
