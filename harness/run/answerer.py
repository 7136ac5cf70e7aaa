"""One arm of one kit, made ready to answer new packs for `harness answer` and `harness.load`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from os.path import isdir, isfile
from pathlib import Path
from typing import TYPE_CHECKING

from harness.arms.chain import Routed, Unsure
from harness.calls.settings import Model
from harness.core.arms import Arm, BatchArm
from harness.core.kit import Kit
from harness.core.pack import NEEDS_OCR, KeyedPack
from harness.errors import InputError
from harness.project import Project
from harness.project.loading import shipped_kits
from harness.records import baseline, history
from harness.run.cases import Case
from harness.run.evaluation import Evaluation
from harness.run.input_columns import InputColumns, load_input_columns
from harness.run.options import BuyOptions, no_model
from harness.run.replay import CaseReplies
from harness.run.stages import stage_model, walk
from harness.run.station import CheckedOutput

if TYPE_CHECKING:
    from harness.analysis.overview import Analysis


class OnlyALog(InputError):
    """The recommended system is known here only by its log."""

    arm = ""


class NoReply(InputError):
    """A pack needs a reply that is not stored, and was not bought."""


@dataclass(frozen=True)
class Traced:
    """One pack's way through the stages: where it stopped, and with what."""

    result: CheckedOutput | InputError
    stage: str = ""
    # The answers of the stages that passed it on, by name.
    passed: Mapping[str, CheckedOutput] = field(default_factory=dict)
    # What its replies cost when they were bought. None is unknown.
    usd: float | None = 0.0

    @property
    def send_to(self) -> str:
        """The stage that must answer it, and was not asked."""
        return self.stage if isinstance(self.result, Unsure | NoReply) else ""

    @property
    def unfamiliar(self) -> bool:
        seen = [*self.passed.values(), self.result]
        return any(isinstance(one, CheckedOutput) and one.unfamiliar for one in seen)


# Buys what one stage's cases lack, into the evaluation, and says why it stopped short, if it did.
Buy = Callable[[Evaluation, Sequence[Case]], str]


@dataclass(frozen=True)
class Answerer:
    """It answers packs that have no key. It remembers nothing, so threads can share it."""

    project: Project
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
        return cls(project, job, shipped, asked, columns)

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
            error = OnlyALog(f"{cause}; go on asking that system itself, or name an arm{other}")
            error.arm = use.name
            raise error
        return cls.named(project, kit, use.name, use.model or None)

    @property
    def stages(self) -> Sequence[Arm]:
        return self.arm.stages if isinstance(self.arm, Routed) else [self.arm]

    @property
    def is_learned(self) -> bool:
        return isinstance(self.arm, BatchArm | Routed) or self.kit.arm(self.arm.name).needs_fit

    @property
    def paid_stages(self) -> list[tuple[Arm, Model | None]]:
        paid = [arm for arm in self.stages if arm.paid]
        return [(arm, stage_model(arm, self.model, self.project.models)) for arm in paid]

    def estimate(self, packs: Iterable[KeyedPack], options: BuyOptions) -> str:
        """In a chain it is a bound: a pack that reaches one paid stage may reach them all."""
        packs = list(packs)
        if isinstance(self.arm, Routed):
            traces = zip(packs, self.trace(packs), strict=True)
            packs = [pack for pack, traced in traces if isinstance(traced.result, NoReply)]
        cases = [Case(self.kit, p, arm, model) for p in packs for arm, model in self.paid_stages]
        return self._evaluation().estimate(cases, options)

    def trace(
        self, packs: Sequence[KeyedPack], buy: Buy | None = None, stage: Arm | None = None
    ) -> list[Traced]:
        """Take packs through the stages, or to one `stage` alone. Each is asked for one batch."""
        evaluation, stopped = self._evaluation(), ""

        def ask(cases: Sequence[Case]) -> list[CaseReplies]:
            nonlocal stopped
            if buy and cases and cases[0].paid:
                stopped = buy(evaluation, cases) or stopped
            return evaluation.ask(cases)

        arm, models = stage or self.arm, self.project.models
        model = stage_model(stage, self.model, models) if stage else self.model
        cases = [Case(self.kit, pack, arm, model) for pack in packs]
        found = walk(arm, cases, models, ask) if isinstance(arm, Routed) else ask(cases)
        return [
            Traced(
                InputError(stopped) if stopped and one.state == "absent" else self._checked(one),
                one.stage.arm.name if one.stage else arm.name,
                one.passed,
                _cost(one),
            )
            for one in found
        ]

    def _evaluation(self) -> Evaluation:
        """A new one for each batch, since it keeps the replies and failures that it meets."""
        return Evaluation(self.project, own=True)

    def _checked(self, found: CaseReplies) -> CheckedOutput | InputError:
        if found.damaged:
            return InputError(found.detail)
        if found.state == "absent":
            who = f"{self.arm.name} on {self.model.name}" if self.model else self.arm.name
            return NoReply(f"no reply of {who} is stored for this pack; {self.advice}")
        if found.state == "failed":
            again = "; --run-paid --retry-set-aside buys it again" if found.set_aside else ""
            return InputError(f"the call failed: {found.detail}{again}")
        checked = found.checked
        assert checked
        if isinstance(checked.error, InputError):
            return checked.error
        if checked.status == "crashed":
            return InputError(f"the arm {self.arm.name} crashed: {checked.detail[:300]}")
        if checked.status == "scan":
            return InputError(NEEDS_OCR)
        if checked.status == "unreadable":
            return InputError(f"the reply cannot be read: {checked.detail}")
        return replace(checked, answered_by=found.stage.arm.name) if found.stage else checked


def _cost(found: CaseReplies) -> float | None:
    prices = [reply.usd for reply in found.calls]
    return None if None in prices else sum(filter(None, prices), 0.0)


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
    if isinstance(kit, str) and kit in project.kit_names:
        return project, kit
    # Unlike Path's methods, these never raise for a name that is no path.
    if not isdir(kit):  # noqa: PTH112
        if isinstance(kit, str) and kit in shipped_kits():
            return project, kit
        if isfile(kit):  # noqa: PTH113
            raise InputError("this is a file; name a kit or a folder", file=kit)
        known = ", ".join(sorted({*project.kit_names, *shipped_kits()}))
        cause = f"no kit is named {str(kit)!r}, and no folder either"
        raise InputError(f"{cause}; the kits are {known}")
    project = Project(Path(kit).resolve())
    if len(project.kit_names) != 1:
        kits = ", ".join(project.kit_names) or "none"
        raise InputError(
            f"name a kit, or the folder of a project with one kit; this has {kits}", file=kit
        )
    return project, project.kit_names[0]
