"""What an arm is given to prepare itself with."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from harness.core.notices import Notice
from harness.core.pack import KeyedPack
from harness.core.stakes import Stakes

if TYPE_CHECKING:
    from harness.core.arms import Arm
    from harness.core.kit import Kit


@dataclass(frozen=True, kw_only=True)
class Routing:
    """A cascade's two arms, fitted, and the confidences at or under which a pack is sent on."""

    first: Arm
    then: Arm
    # For each pack that can be scored: learned without that pack.
    thresholds: Mapping[str, float] = field(default_factory=dict)
    # For new packs: learned on them all.
    shipped: float
    # The share of the scored packs that is sent, and the report's curve.
    sent: float = 0.0
    curve: tuple[tuple[float, float, float | None], ...] = ()
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Training:
    """Only the harness's own arms see this. None of them may answer a pack from its own key."""

    kit: Kit
    # Every pack that is to be scored, whichever of them this run selects.
    packs: Sequence[KeyedPack]
    # The packs of a training file or split, which are never scored. There may be none.
    examples: Sequence[KeyedPack] = ()
    stakes: Stakes | None = None
    # The folder that relative paths start from, and one outside git in which to keep a fit.
    root: Path
    store: Path
    # Learns when the first arm should hand a pack to the second.
    route: Callable[[Arm, Arm], Routing] | None = None
