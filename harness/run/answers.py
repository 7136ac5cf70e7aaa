"""Answer packs that have no key, one at a time, as the rows that an analyst reads."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.arms.cascade import Cascade, Unsure
from harness.calls.settings import Model
from harness.core.arms import Arm
from harness.core.errors import InputError
from harness.core.kit import Kit
from harness.core.notices import Notice
from harness.core.pack import Answer, KeyedPack
from harness.data.dataset import Dataset
from harness.data.sources import Contents, read_source, sources
from harness.project import Project
from harness.records import baseline, history
from harness.run.cases import Case
from harness.run.evaluation import Evaluation
from harness.run.options import NO_MODEL, BuyOptions
from harness.run.station import CheckedOutput, acts_asked, guard

if TYPE_CHECKING:
    from harness.analysis.overview import Analysis
    from harness.calls.buying import Purchase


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


def read_files(
    kit: Kit, paths: Iterable[Path], like: Dataset, notices: list[Notice], required: Collection[str]
) -> Iterator[Contents | InputError]:
    """Each pack at these paths, not yet parsed, or what is wrong with it."""
    for path in paths:
        last = None
        for source in sources(path, kit, like, notices, required):
            try:
                if isinstance(source, InputError):
                    raise source
                contents = read_source(kit, source)
                source.encodings = None  # It lists every file so far, and must not go to a worker.
                yield contents
            except InputError as error:
                # A fault in a table's headings is one fault, however many rows it costs.
                if last != (last := str(error)):
                    yield error


@dataclass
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

    def case(self, pack: KeyedPack) -> Case:
        return Case(self.kit, pack, self.arm, self.model)

    def lacks_replies(self, pack: KeyedPack) -> bool:
        return self.evaluation.replies(self.case(pack)).state != "ready"

    def buy(self, packs: Iterable[KeyedPack], options: BuyOptions) -> "Purchase":
        """One buying phase for all the packs, so that the caps hold for them together."""
        self.advice = "the buying stopped before it"
        return self.evaluation.buy(list(map(self.case, packs)), options)

    def parse(self, contents: Contents | InputError) -> KeyedPack | InputError:
        try:
            return contents if isinstance(contents, InputError) else contents.parse(self.kit)
        except InputError as error:
            return error

    def record(self, contents: Contents | InputError) -> AnswerRecord | InputError:
        """Whatever goes wrong costs this one pack."""
        if isinstance(pack := self.parse(contents), InputError):
            return pack
        assert isinstance(contents, Contents)
        source = contents.source
        file = str(source.document or source.file)
        try:
            checked = self.answer(pack)
            return AnswerRecord(file, pack.id, {**checked.rechecked}, self._remarks(pack, checked))
        except Unsure:
            return AnswerRecord(file, pack.id, {}, {"send_to": self.arm.shares})
        except InputError as error:
            return source.fault(error)
        except Exception as error:
            return source.fault(InputError(f"the kit raised {type(error).__name__}: {error}"))

    def answer(self, pack: KeyedPack) -> CheckedOutput:
        """Raises InputError, with the reason, where there is no answer."""
        case, evaluation = self.case(pack), self.evaluation
        found = evaluation.replies(case)
        if found.damaged:
            raise InputError(found.detail)
        if found.state == "absent":
            who = f"{self.arm.name} on {self.model.name}" if self.model else self.arm.name
            raise InputError(f"no reply of {who} is stored for this pack; {self.advice}")
        if found.state == "failed":
            again = "; --run-paid --retry-set-aside buys it again" if found.set_aside else ""
            raise InputError(f"the call failed: {found.detail}{again}")
        checked = evaluation.check(case, evaluation.answering(case, found), found)
        if isinstance(checked.error, InputError):
            raise checked.error
        if checked.status == "crashed":
            raise InputError(f"the arm {self.arm.name} crashed: {checked.detail[:300]}")
        if checked.status == "scan":
            raise InputError(checked.detail)
        if checked.status == "unreadable":
            raise InputError(f"the reply cannot be read: {checked.detail}")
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
