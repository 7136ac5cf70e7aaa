"""Answer packs that have no key, one at a time, as the rows that an analyst reads."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.calls.settings import Model
from harness.core.arms import Arm
from harness.core.errors import InputError
from harness.core.kit import Kit
from harness.core.pack import Answer, KeyedPack
from harness.data.dataset import Dataset
from harness.data.sources import Source, read_pack, sources
from harness.project import Project
from harness.records import baseline, history
from harness.records.rows import Row
from harness.run.cases import Case
from harness.run.evaluation import Evaluation
from harness.run.options import NO_MODEL, BuyOptions
from harness.run.station import fitting

if TYPE_CHECKING:
    from harness.analysis.overview import Analysis
    from harness.calls.buying import Purchase

Loaded = tuple[Source, KeyedPack]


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


def load_packs(
    kit: Kit, paths: Iterable[Path], like: Dataset, notices: list[str], required: Collection[str]
) -> Iterator[Loaded | InputError]:
    """Each pack at these paths, or what is wrong with it."""
    for path in paths:
        last = None
        for source in sources(path, kit, like, notices, required):
            try:
                if isinstance(source, InputError):
                    raise source
                yield source, read_pack(kit, source)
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
            best = accepted and accepted.best_free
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

    def case(self, pack: KeyedPack) -> Case:
        return Case(self.kit, pack, self.arm, self.model)

    def lacks_replies(self, pack: KeyedPack) -> bool:
        return self.evaluation.replies(self.case(pack)).state != "ready"

    def buy(self, packs: Iterable[KeyedPack], options: BuyOptions) -> "Purchase":
        """One buying phase for all the packs, so that the caps hold for them together."""
        self.advice = "the buying stopped before it"
        return self.evaluation.buy(list(map(self.case, packs)), options)

    def answer_all(
        self, packs: Iterable[Loaded | InputError]
    ) -> Iterator[AnswerRecord | InputError]:
        for loaded in packs:
            yield loaded if isinstance(loaded, InputError) else self._record(*loaded)

    def _record(self, source: Source, pack: KeyedPack) -> AnswerRecord | InputError:
        """Whatever goes wrong costs this one pack."""
        try:
            row = self.answer(pack)
            return AnswerRecord(
                str(source.document or source.file),
                pack.id,
                row.answer or {},
                self._remarks(pack, row),
            )
        except InputError as error:
            return source.fault(error)
        except Exception as error:
            return source.fault(InputError(f"the kit raised {type(error).__name__}: {error}"))

    def answer(self, pack: KeyedPack) -> Row:
        """A row that has an answer. Raises InputError, with the reason, where there is none."""
        case = self.case(pack)
        row, checked = self.evaluation.run_checked(case)
        if checked and isinstance(checked.error, InputError):
            raise checked.error
        if row.status == "unmeasured":
            who = f"{self.arm.name} on {self.model.name}" if self.model else self.arm.name
            lack = f"no reply of {who} is stored for this pack; {self.advice}"
            raise InputError(row.detail or lack)
        if row.status == "failed":
            set_aside = self.evaluation.replies(case).set_aside
            again = "; --run-paid --retry-set-aside buys it again" if set_aside else ""
            raise InputError(f"the call failed: {row.detail}{again}")
        if row.status == "crashed":
            raise InputError(f"the arm {self.arm.name} crashed: {row.detail[:300]}")
        if row.status == "scan":
            raise InputError(row.detail)
        if row.status == "unreadable":
            raise InputError(f"the reply cannot be read: {row.detail}")
        return row

    def _remarks(self, pack: KeyedPack, row: Row) -> dict[str, Any]:
        """Only what the kit looks for: an empty list would say that nothing was found."""
        kit, answer = self.kit, row.answer or {}
        remarks: dict[str, Any] = {}
        if row.misfits:
            remarks["misfits"] = [f"{name}: {why}" for name, why in row.misfits.items()]
        if row.confidence is not None:
            remarks["confidence"] = row.confidence
        if kit.evidence:
            remarks["evidence"] = list(
                dict.fromkeys(map(str, kit.evidence(pack.blind, fitting(answer))))
            )
        if kit.guardrails:
            remarks["guardrail_hits"] = [f"{hit.guardrail}: {hit.evidence}" for hit in row.hits]
            if kit.notes:
                remarks["acts_asked"] = list(row.asked)
        if self.arm.paid:
            due = () if row.status == "refused" else (graded.name for graded in kit.graded)
            remarks["left_out"] = [
                n for n in due if n in kit.answer.model_fields and n not in answer
            ]
            remarks["overridden"] = list(row.overrides)
            remarks["unread_replies"] = row.fallbacks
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
