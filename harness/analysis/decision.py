"""The one decision for a kit, across every model, prompt and floor."""

from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Literal

from harness.analysis.arms import ArmResult
from harness.analysis.contests import Contest
from harness.analysis.faults import Fault

Verdict = Literal[
    "no verdict",
    "keep the free code",
    "use the model",
    "use the model for part",
    "too close to call",
]
Obstacle = Literal[
    "",
    "no key",
    "no floor",
    "no model",
    "part of a run",
    "no price",
    "broken",
    "unlabelled",
    "gaps",
    "uneven",
    "free text",
    "which model",
]


@dataclass(frozen=True, kw_only=True)
class Decision:
    verdict: Verdict
    # The arm to use, and the one that runs today.
    arm: ArmResult | None
    current: ArmResult | None = None
    # Why there is no verdict, and for a broken run the faults that could decide it.
    obstacle: Obstacle = ""
    deciding: tuple[Fault, ...] = ()
    contests: tuple[Contest, ...] = ()
    # The contest that the verdict rests on: the winner's, or else that of the best paid arm.
    subject: Contest | None = None
    # Paid arms that were measured on too few packs to take part.
    partial: tuple[ArmResult, ...] = ()
    # Prompts that were accepted on these packs, and then replaced.
    replaced: int = 0
    # Other arms against the current one, and the one that takes over or else comes nearest.
    challenges: tuple[Contest, ...] = ()
    switch: Contest | None = None

    @property
    def use(self) -> str:
        return self.arm.label if self.arm else ""

    @property
    def overall(self) -> list[Contest]:
        return [found for found in self.contests if not found.slice]

    @property
    def replacement(self) -> Contest | None:
        """The switch, where what runs today is paid for. The verdict is then told against that."""
        return self.switch if self.current and self.current.paid else None

    @property
    def grounds(self) -> Contest | None:
        """The contest that the verdict is told by."""
        return self.replacement or self.subject or self.switch

    @property
    def tries(self) -> int:
        return len(self.overall) + len(self.partial) + self.replaced

    @cached_property
    def more_packs(self) -> int | None:
        """Roughly how many would settle a close call: by one arm's win, or by ruling all out."""
        if self.verdict != "too close to call":
            return None
        left = [found for found in self.overall if in_the_running(found)]
        if self.replacement and not self.replacement.better:
            left = [found for found in self.challenges if not found.hopeless]
        left = [found for found in left if not found.doubt]
        lose = max((found.packs_to_lose() for found in left), default=inf)
        needed = min([lose, *(found.packs_to_win() for found in left)])
        return int(needed) if needed < inf else None


def in_the_running(found: Contest) -> bool:
    # A cascade that sends next to nothing is the floor again, and no number of packs rules it out.
    return not (found.hopeless or (found.arm.info.first and found.net <= 0))


def likeliest_to_pay(decision: Decision) -> ArmResult | None:
    """In a close call with stakes, the paid arm that is expected to cost less than free code."""
    found = decision.subject
    if decision.verdict == "too close to call" and found and found.arm.kit.stakes:
        return found.arm if found.lead > 0 else None
    return None
