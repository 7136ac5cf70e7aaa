"""Arms that must prepare themselves before a run: what they are given, and what they give back."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from harness.core.arms import Arm
from harness.core.kit import Kit
from harness.core.notices import Notice
from harness.core.pack import KeyedPack
from harness.core.routing import Routing
from harness.core.stakes import Stakes


@dataclass(frozen=True, kw_only=True)
class Training:
    """Only the harness's own arms see this. None of them may answer a pack from its own key."""

    kit: Kit
    # Every pack that is to be scored, whichever of them this run selects.
    packs: Sequence[KeyedPack]
    # The packs of a training file or split, which are never scored. There may be none.
    train: Sequence[KeyedPack] = ()
    # By paid arm: the unlabelled packs that it answered, each with that answer as its key.
    logs: Mapping[str, Sequence[KeyedPack]] = field(default_factory=dict)
    # Only a free arm's fit may depend on them, and only on their `ratios`.
    stakes: Stakes | None = None
    # The column that the packs' ids came from, where one was named.
    id_column: str | None = None
    # That of the packs' table, which bears on how its numbers are read.
    separator: str = ""
    # The folder that relative paths start from, and one outside git in which to keep a fit.
    root: Path
    store: Path
    # Whether the keys are only a log's answers.
    keys_are_logged: bool = False
    # What one arm has worked out from all this, for the next that is given it.
    shared: dict[str, Any] = field(default_factory=dict, init=False, repr=False, compare=False)


@dataclass(frozen=True)
class Fit:
    """An arm that is ready to answer, and what the report should say of it."""

    arm: Arm
    _: KW_ONLY
    about: str = ""
    notices: tuple[Notice, ...] = ()
    details: tuple[str, ...] = ()
    routing: Routing | None = None
    rows_per_second: float | None = None
    # For an arm that is trained: digests of what it learned from, and of its settings and the
    # user's code. They are the same on every machine.
    examples: str = ""
    learner: str = ""
    # The stored files that it stands on, and the one of them that `restore` takes.
    files: tuple[Path, ...] = ()
    weights: Path | None = None

    @property
    def stored_as(self) -> str:
        """A name that changes with the learner and its examples. Empty if nothing is stored."""
        file = self.weights or next(iter(self.files), None)
        return file.name if file else ""


class Fittable(Arm):
    """An arm that answers nothing itself, and gives the arm that does."""

    needs_fit = True
    # Whether it is given `Training.logs`.
    learns_from_logs = False

    def prepare(self, training: Training) -> Fit:
        """The arm that answers the scored packs. A run asks for it once."""
        raise NotImplementedError

    def ship(self, training: Training) -> Fit:
        """The arm that answers new packs, with all that there is to learn from."""
        return self.prepare(training)

    def restore(self, kit: Kit, stakes: Stakes | None, weights: Path) -> Arm | None:
        """The shipped arm from its weights, with no data. None if they do not suit this job."""
        return None
