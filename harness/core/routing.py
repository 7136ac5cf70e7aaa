"""When a stage of a chain passes a row on. It is plain data, so what was graded can ship."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import fsum
from typing import Any, NamedTuple

from harness.core.stakes import Stakes, spelled

# The share of held-out rows that a learned floor may take to be like none of its classes.
UNFAMILIAR_SHARE = 0.07


class Signal(NamedTuple):
    """All that a gate knows of one stage's answer. None of it comes from a key."""

    # The same for answers that grade alike. None where the reply failed or cannot be read.
    answer: str | None = ""
    confidence: float | None = None
    # The dollars that its mistakes are expected to cost, where each field's chance is known.
    risk: float | None = None
    unfamiliar: bool = False


@dataclass(frozen=True)
class Gate:
    """What one stage passes on."""

    # Rows whose sureness is at or under this. With None, none is passed on for that reason.
    threshold: float | None = None
    # Whether sureness is minus the risk, in place of the confidence.
    by_risk: bool = False
    # Rows with no confidence, with no answer, and with one that no earlier stage gave.
    unrated: bool = True
    unanswered: bool = True
    disputed: bool = False

    def sureness(self, signal: Signal) -> float | None:
        if not self.by_risk:
            return signal.confidence
        return None if signal.risk is None else -signal.risk

    def passes_on(self, signal: Signal, earlier: Iterable[Signal] = ()) -> bool:
        if signal.answer is None:
            return self.unanswered
        # No gate can learn this from its rows, in which every class is a known one.
        if signal.unfamiliar:
            return True
        if self.disputed and is_disputed(signal, earlier):
            return True
        if (sureness := self.sureness(signal)) is None:
            return self.unrated
        return self.threshold is not None and sureness <= self.threshold


@dataclass(frozen=True)
class Routing:
    """What a chain learned: a gate for each stage but the last."""

    first: str
    # For each pack that can be scored: learned without that pack.
    by_pack: Mapping[str, Sequence[Gate]] = field(default_factory=dict)
    # For new packs: learned on them all.
    shipped: tuple[Gate, ...] = ()
    # The share of the scored packs that the first stage passes on, and the report's curve.
    sent: float = 0.0
    curve: tuple[tuple[float, float, float | None], ...] = ()
    # For each pack that was learned from: the stage at which its own gates stop it.
    stops: Mapping[str, str] = field(default_factory=dict)


def is_disputed(signal: Signal, earlier: Iterable[Signal]) -> bool:
    answers = {one.answer for one in earlier} - {None}
    return bool(answers) and signal.answer not in answers


def risk(stakes: Stakes, answer: Mapping[str, Any], chances: Mapping[str, float]) -> float:
    """The sum over fields of the chance of a mistake, times what that mistake would cost."""

    def cost(name: str) -> float:
        given = name, spelled(answer.get(name))
        listed = [usd for (field, _, got), usd in stakes.listed.items() if (field, got) == given]
        return max(listed, default=stakes.cost(name, None, answer.get(name)))

    return round(fsum((1 - chance) * cost(name) for name, chance in chances.items()), 9)
