"""Paid calls from the board. Its caps hold over its whole life, and not for each click."""

from dataclasses import dataclass, field, replace

from harness.calls.budget import CAP_REACHED, Budget
from harness.calls.settings import Model
from harness.core.arms import Arm
from harness.core.kit import Kit
from harness.core.notices import Notice
from harness.errors import InputError
from harness.project import Project
from harness.run.cases import Case
from harness.run.evaluation import Evaluation
from harness.run.options import BuyOptions
from harness.run.selection import Selection, chosen_models
from harness.words import dollars, plural

_NO_MODEL = "No model is set. Start the board with --model NAME."


def askable(kit: Kit) -> list[Arm]:
    """The paid arms that can answer a new text, as a log and a cascade on one cannot."""
    recorded = {arm.name for arm in kit.arms if not arm.answers_new_packs}
    return [arm for arm in kit.arms if arm.paid and not recorded & {arm.name, arm.shares}]


@dataclass(kw_only=True)
class BoardBudget:
    """What the command line allows, and how much of it is used."""

    run_paid: bool = False
    model_name: str | None = None
    max_usd: float | None = None
    max_calls: int | None = None
    spent: Budget = field(default_factory=Budget)
    _uncounted: bool = False

    def model(self, project: Project, kit: Kit, arm: Arm) -> Model | None:
        if not arm.needs_model:
            return None
        named = arm.model or self.model_name
        selection = Selection(models=(named,) if named else ())
        return next(iter(chosen_models(project, selection, kit.name)), None)

    def _caps(self, project: Project) -> BuyOptions:
        # A click is a wish to try again, even where an earlier call was paid for and cut short.
        options = BuyOptions(
            max_usd=self.max_usd,
            max_calls=self.max_calls,
            progress=False,
            retry_set_aside=True,
            budget=self.spent,
        )
        return options.within(project.models.limits)

    def barred(self, project: Project, kit: Kit) -> str:
        """Why the model cannot be asked, if it cannot."""
        if not (paid := askable(kit)):
            return "This kit has no paid arm that can answer a new text."
        if not self.run_paid:
            return "Paid calls are off. Start the board with --run-paid to allow them."
        if self._uncounted:
            return "A purchase broke off, so the caps cannot be kept. Start the board again."
        if all(arm.needs_model and not self.model(project, kit, arm) for arm in paid):
            return _NO_MODEL
        caps = self._caps(project)
        used_up = self.spent.used_up(caps.max_usd, caps.max_calls)
        return _for_the_board(used_up).text if used_up else ""

    def terms(self, project: Project, kit: Kit) -> str:
        """Who would be asked, and how much of each cap is used."""
        caps, models = self._caps(project), (self.model(project, kit, a) for a in askable(kit))
        names = " or ".join(dict.fromkeys(model.name for model in models if model))
        said = f"Asks {names}. " if names else ""
        said += f"Calls so far: {self.spent.calls:,}"
        said += "." if caps.max_calls is None else f" of {caps.max_calls:,}."
        if caps.max_usd:
            said += f" Spent: {dollars(self.spent.usd)} of {dollars(caps.max_usd)}."
        return said

    def ask(self, evaluation: Evaluation, case: Case) -> str:
        """Buy what the case lacks, and say what came of it."""
        project = evaluation.project
        with self.spent.lock:
            if why := self.barred(project, case.kit):
                raise InputError(why)
            if case.lacks_model:
                raise InputError(_NO_MODEL)
            if evaluation.replies(case).state == "ready":
                return f"No call was needed: {case.arm.name} already has all that it asks for."
            try:
                purchase = evaluation.buy([case], self._caps(project))
            except Exception:
                self._uncounted = True
                raise
            stopped = purchase.stopped and _for_the_board(purchase.stopped)
            causes = (f"A call failed: {why}" for why in dict.fromkeys(purchase.failures.values()))
            return "\n".join([replace(purchase, stopped=stopped).describe(), *causes])

    def close(self) -> None:
        """Wait for a purchase that is under way, so that what it paid for is kept."""
        with self.spent.lock:
            self.run_paid = False


def _for_the_board(stop: Notice) -> Notice:
    """A command's advice, to run it again, does not fit a cap that holds until a restart."""
    if stop.code != CAP_REACHED or stop.args["setting"] not in ("max_calls", "max_usd"):
        return stop
    if stop.args["setting"] == "max_calls":
        cap, flag = plural(stop.args["cap"], "call"), "--max-calls"
    else:
        cap, flag = f"{dollars(stop.args['cap'])}, or the next call could", "--max-usd"
    text = f"The board has reached its cap of {cap}. To go on, start it with a higher {flag}."
    return replace(stop, text=text)
