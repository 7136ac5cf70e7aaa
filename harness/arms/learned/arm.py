"""An automatic floor once it is fitted, and the files that it is kept in."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

from harness.arms.learned.curve import more_labels, smaller_samples
from harness.arms.learned.folds import Split
from harness.arms.learned.goal import Goal
from harness.arms.learned.model import Model, fit_models
from harness.arms.learned.store import kept, read
from harness.core.arms import Arm, Confident
from harness.core.contract import VALIDATED
from harness.core.files import digest
from harness.core.notices import Notice
from harness.core.pack import Pack
from harness.core.training import Training


class Fitted(Arm):
    """With a split, it answers each pack of that by the fit that left the pack's fold out."""

    def __init__(self, path: Path, stored: dict[str, Any], split: Split | None = None) -> None:
        self.name, self.role, self.about = stored["name"], stored["role"], stored["about"]
        self.notices = (
            *(split.notices if split else ()),
            *(Notice(**n) for n in stored["notices"]),
        )
        self.details, self.files = tuple(stored["model"].rules), (path,)
        self._stored, self._split = stored, split

    def run(self, pack: Pack[Any], replies: Sequence[str]) -> Confident:
        fold = self._split.fold_of(pack) if self._split else None
        model: Model = self._stored["model"] if fold is None else self._stored["folds"][fold]
        answer, chance = model.answer(pack)
        # Its values are those of keys, which the answer type's validators have been over.
        return Confident({**answer, VALIDATED: True} if answer else {}, float(f"{chance:.6g}"))

    def production(self) -> Arm:
        """The arm that answers every pack by the fit on everything."""
        return Fitted(self.files[0], self._stored)


def load(path: Path) -> Arm:
    """A fitted floor's `production()`, from its file alone."""
    return Fitted(path, read(path))


def fitted(arm: Arm, training: Training) -> Fitted:
    split, goal = Split(_without_scans(training)), Goal(training.kit, training.stakes)

    def fit() -> dict[str, Any]:
        parts = [split.sample.without(fold) for fold in split.folds]
        curve = smaller_samples(split.sample) if arm.name == "learned" else []
        # The larger of the curve's two is the first fold's own sample, where there are folds.
        samples = [split.sample, *(parts or curve[1:]), *curve[:1]]
        model, *rest = fit_models(arm.name, samples, goal)
        folds = rest[: len(parts)]
        notices = more_labels(split.sample, rest[-1], rest[0]) if curve else []
        about = model.about or arm.about
        if arm.name == "commonest" and any(fold.about != model.about for fold in folds):
            about += " (another in some folds, so it may score under chance)"
        said = {"name": arm.name, "role": arm.role, "about": about}
        return {**said, "notices": [*map(asdict, notices)], "model": model, "folds": folds}

    path = training.store / f"{arm.name}-{digest([_code(), split.digest, goal.terms])}.npz"
    return Fitted(path, kept(path, fit), split)


def _without_scans(training: Training) -> Training:
    """Where no row's file has text, the rows' other columns are still learned from."""
    every = [*training.packs, *training.examples]
    if all(pack.blind.is_scan and {*(pack.doc or ())} - {"id"} for pack in every):
        return training
    packs, examples = (
        [pack for pack in some if not pack.blind.is_scan]
        for some in (training.packs, training.examples)
    )
    return replace(training, packs=packs, examples=examples)


@cache
def _code() -> str:
    return digest([path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("*.py"))])
