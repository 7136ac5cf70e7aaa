"""What an arm is given to prepare itself with."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from harness.core.pack import KeyedPack
from harness.core.stakes import Stakes

if TYPE_CHECKING:
    from harness.core.kit import Kit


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
