"""One arm of one kit, made ready to answer new packs for `harness answer` and `harness.load`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.arms.cascade import Cascade
from harness.calls.settings import Model
from harness.core.arms import AnswerFunction, Arm, answer_or_raise
from harness.core.copies import own_copy
from harness.core.kit import Kit
from harness.core.pack import NEEDS_OCR, KeyedPack, Pack
from harness.errors import InputError
from harness.project import Project
from harness.records import baseline, history
from harness.run.cases import Case
from harness.run.evaluation import Evaluation
from harness.run.input_columns import InputColumns, load_input_columns
from harness.run.options import BuyOptions, no_model
from harness.run.replay import CaseReplies
from harness.run.station import CheckedOutput

if TYPE_CHECKING:
    from harness.analysis.overview import Analysis
    from harness.calls.purchase import Purchase


@dataclass(frozen=True)
class Answerer:
    """It answers packs that have no key. Only `buy` calls a model."""

    evaluation: Evaluation
    kit: Kit
    arm: Arm
    model: Model | None
    columns: InputColumns
    # What to say of a pack that has no reply.
    advice: str = "pass --run-paid to buy it"

    @classmethod
    def named(
        cls, project: Project, kit: str, arm: str | None = None, model: str | None = None
    ) -> "Answerer":
        """An arm by name. By default the kit's bar or best free arm, and its usual model."""
        job, evaluation = project.kit(kit), Evaluation(project, own=True)
        if not arm:
            accepted = None if job.bar else accepted_analysis(project, kit)
            best = accepted and accepted.bar
            arm = best.name if best and job.arm(best.name).answers_new_packs else job.bar_floor.name
        chosen, asked = job.arm(arm), None
        if chosen.needs_model:
            listed = project.table(kit).models
            if not (name := model or chosen.model or next(iter(listed), project.models.default)):
                raise no_model()
            asked = project.models.get(name)
        shipped = evaluation.fits.shipped(job, chosen, asked)
        columns = load_input_columns(project, kit)
        if not chosen.needs_fit:
            columns = InputColumns(columns.names)
        return cls(evaluation, job, shipped, asked, columns)

    @classmethod
    def recommended(cls, project: Project, kit: str) -> "Answerer":
        """The arm and model that the accepted report says to use."""
        accepted = accepted_analysis(project, kit)
        if not (accepted and (use := accepted.decision.arm)):
            raise InputError(f"no accepted report of {kit} recommends an arm; run `harness accept`")
        if use.paid and (found := accepted.decision.subject) and found.slice:
            cause = f"{use.name} is recommended on the slice {found.slice} alone"
            raise InputError(f"{cause}, and a new pack does not say if it belongs; name an arm")
        if not project.kit(kit).arm(use.name).answers_new_packs:
            cause = f"the report says to use {use.name}, of which there is only a log here"
            other = f", such as {accepted.bar.name}" if accepted.bar else ""
            raise InputError(f"{cause}; go on asking that system itself, or name an arm{other}")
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

    def answer(self, packs: Sequence[KeyedPack]) -> list[CheckedOutput | InputError]:
        """Each pack's answer, or the reason why it has none. The arm gets them as one batch."""
        cases = list(map(self._case, packs))
        found = list(map(self.evaluation.replies, cases))
        # A kit that may refuse a pack must see it before the arm does.
        batched = [n for n, one in enumerate(found) if one.is_readable and not self.kit.refuse]
        outcomes = self.arm.run_batch(
            [own_copy(packs[n].blind) for n in batched],
            [found[n].texts for n in batched],
        )
        functions = list(map(self.evaluation.answering, cases, found))
        for n, outcome in zip(batched, outcomes, strict=True):
            functions[n] = partial(_replay_outcome, outcome)
        return list(map(self._checked, cases, functions, found))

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
            return InputError(NEEDS_OCR)
        if checked.status == "unreadable":
            return InputError(f"the reply cannot be read: {checked.detail}")
        return checked


def _replay_outcome(outcome: Any, pack: Pack[Any]) -> Any:
    return answer_or_raise(outcome)


def accepted_analysis(project: Project, kit: str) -> "Analysis | None":
    if kit not in project.settings.kits or not (run := baseline.load_kit(project.root, kit)):
        return None
    from harness.analysis.overview import analyse

    arms = {arm.name for arm in project.kit(kit).arms}
    rows = tuple(row for row in run.rows if row.arm in arms)
    return analyse(replace(run, rows=rows), history.load_kit(project.root, kit))


def find_kit(kit: Kit | str | PathLike[str]) -> tuple[Project, str]:
    """The project and name of a kit that is given as itself, by name, or by its folder."""
    if isinstance(kit, Kit):
        project = Project.find()
        project.use(kit, None, None, None)
        return project, kit.name
    project = Project.find()
    if isinstance(kit, str) and (kit in project.kit_names or not Path(kit).is_dir()):
        return project, kit
    project = Project(Path(kit).resolve())
    if len(project.kit_names) != 1:
        kits = ", ".join(project.kit_names) or "none"
        raise InputError(
            f"name a kit, or the folder of a project with one kit; this has {kits}", file=kit
        )
    return project, project.kit_names[0]
