"""Paid calls from the board. Its caps hold over its whole life, and not for each click."""

from dataclasses import dataclass, field
from threading import Lock

from harness.calls.settings import Model
from harness.core.errors import InputError
from harness.core.kit import Kit
from harness.project import Project
from harness.report.words import dollars, plural
from harness.run.cases import Case
from harness.run.evaluation import Evaluation
from harness.run.options import BuyOptions

_NO_MODEL = "No model is set. Start the board with --model NAME."


@dataclass(kw_only=True)
class BoardBudget:
    """What the command line allows, and how much of it is used."""

    run_paid: bool = False
    model_name: str | None = None
    max_usd: float | None = None
    max_calls: int | None = None
    usd: float = 0.0
    calls: int = 0
    _lock: Lock = field(default_factory=Lock)
    _uncounted: bool = False

    def model(self, project: Project) -> Model | None:
        name = self.model_name or project.models.default
        return project.models.get(name) if name else None

    def _caps(self, project: Project) -> tuple[float | None, int | None]:
        limits = project.models.limits
        return (
            limits.max_usd if self.max_usd is None else self.max_usd,
            limits.max_calls if self.max_calls is None else self.max_calls,
        )

    def barred(self, project: Project, kit: Kit) -> str:
        """Why the model cannot be asked, if it cannot."""
        paid = [arm for arm in kit.arms if arm.paid]
        if not paid:
            return "This kit has no paid arm."
        if not self.run_paid:
            return "Paid calls are off. Start the board with --run-paid to allow them."
        if self._uncounted:
            return "A purchase broke off, so the caps cannot be kept. Start the board again."
        if self.model(project) is None and all(arm.needs_model for arm in paid):
            return _NO_MODEL
        max_usd, max_calls = self._caps(project)
        if max_calls is not None and self.calls >= max_calls:
            return f"The board has reached its cap of {plural(max_calls, 'call')}."
        if max_usd and self.usd >= max_usd:
            return f"The board has reached its cap of {dollars(max_usd)}."
        return ""

    def terms(self, project: Project) -> str:
        model, (max_usd, max_calls) = self.model(project), self._caps(project)
        calls = f"{self.calls:,}" + ("" if max_calls is None else f" of {max_calls:,}")
        spent = "" if max_usd is None else f" Spent: {dollars(self.usd)} of {dollars(max_usd)}."
        return f"{f'Asks {model.name}. ' if model else ''}Calls so far: {calls}.{spent}"

    def ask(self, evaluation: Evaluation, case: Case) -> str:
        """Buy what the case lacks, and say what came of it."""
        project = evaluation.project
        # One purchase at a time, or two clicks could each spend all that is left.
        with self._lock:
            if why := self.barred(project, case.kit):
                raise InputError(why)
            if not case.paid:
                raise InputError(f"{case.arm.name} is a floor, and needs no model")
            if case.lacks_model:
                raise InputError(_NO_MODEL)
            if evaluation.replies(case).state == "ready":
                return f"No call was needed: {case.arm.name} already has all that it asks for."
            max_usd, max_calls = self._caps(project)
            options = BuyOptions(
                max_usd=None if max_usd is None else max(0.0, max_usd - self.usd),
                max_calls=None if max_calls is None else max_calls - self.calls,
                progress=False,
            )
            try:
                purchase = evaluation.buy([case], options)
            except Exception:
                self._uncounted = True
                raise
            self.calls += purchase.calls
            self.usd += purchase.usd or 0.0
            return purchase.describe()

    def close(self) -> None:
        """Wait for a purchase that is under way, so that what it paid for is kept."""
        with self._lock:
            self.run_paid = False
