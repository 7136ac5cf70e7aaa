"""An automatic floor in a run: its fits, made two at a time and stored by what they stand on."""

import warnings
from dataclasses import asdict, replace
from functools import cache
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from harness.arms.cross_fitting import CrossFitted
from harness.arms.fingerprint import source_digest
from harness.arms.folds import Sample, Split
from harness.arms.learned.curve import curve_samples, more_labels
from harness.arms.learned.goal import Goal
from harness.arms.learned.model import AutoFitted, AutoLearner
from harness.arms.learner import FittedArm
from harness.arms.store import load_or_make
from harness.core.arms import Arm
from harness.core.files import digest
from harness.core.kit import Kit
from harness.core.notices import Notice
from harness.core.stakes import Stakes
from harness.core.training import Fit, Training
from harness.values import blanks, numbers


def prepare(arm: Arm, training: Training) -> Fit:
    split, goal = Split(_without_scans(training)), Goal(training.kit, training.stakes)
    samples = {fold: split.sample.without(fold) for fold in (None, *split.folds)}
    stem = training.store / _prefix(arm, goal)
    summary_path = Path(f"{stem}{digest([split.sample.digest, split.crossed])}.summary.npz")
    summary = load_or_make(summary_path, lambda: _fit_all(arm, goal, stem, samples))

    @cache
    def fit_without(fold: int | None) -> AutoFitted:
        return _stored_fits(arm, goal, stem, [samples[fold]])[0]

    return Fit(
        CrossFitted(arm, fit_without, split, {}),
        about=summary["about"],
        notices=(*split.notices, *(Notice(**notice) for notice in summary["notices"])),
        details=tuple(summary["rules"]),
        files=(summary_path, *(_path(stem, sample) for sample in samples.values())),
        weights=_path(stem, split.sample),
    )


def ship(arm: Arm, training: Training) -> Fit:
    sample, goal = Split(_without_scans(training)).sample, Goal(training.kit, training.stakes)
    stem = training.store / _prefix(arm, goal)
    (fitted,) = _stored_fits(arm, goal, stem, [sample])
    return Fit(FittedArm(arm.name, fitted, arm.role), weights=_path(stem, sample))


def restore(arm: Arm, kit: Kit, stakes: Stakes | None, weights: Path) -> Arm | None:
    if not weights.name.startswith(_prefix(arm, Goal(kit, stakes))):
        return None
    return FittedArm(arm.name, AutoFitted.load(weights), arm.role)


def _fit_all(arm: Arm, goal: Goal, stem: Path, samples: dict[int | None, Sample]) -> dict[str, Any]:
    """Store the fit on everything and each fold's, and give what the report says of them."""
    curve = curve_samples(samples[None]) if arm.name == "learned" else []
    fits = _stored_fits(arm, goal, stem, [*samples.values(), *curve])
    whole, folds, on_curve = fits[0], fits[1 : len(samples)], fits[len(samples) :]
    notices = [more_labels(samples[None], *on_curve)] if curve else []
    about = whole.about or arm.about
    if arm.name == "commonest" and any(fold.about != whole.about for fold in folds):
        about += " (another in some folds, so it may score under chance)"
    return {"about": about, "rules": whole.rules, "notices": [*map(asdict, notices)]}


def _stored_fits(arm: Arm, goal: Goal, stem: Path, samples: list[Sample]) -> list[AutoFitted]:
    """One learner makes those that are not stored yet, so that they share their features."""
    learner = AutoLearner(arm.name, goal)

    def stored(sample: Sample) -> AutoFitted:
        fitted: AutoFitted = load_or_make(_path(stem, sample), lambda: learner.fit(sample.examples))
        return fitted

    if all(_path(stem, sample).exists() for sample in samples):
        return [stored(sample) for sample in samples]
    import sklearn.svm  # noqa: F401 - the limit below reaches only libraries that are loaded.

    # Two at a time: scikit-learn solves one while Python makes the matrix of the next.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"), ThreadPool(2) as pool:
        return pool.map(stored, samples, 1)


def _prefix(arm: Arm, goal: Goal) -> str:
    """The start of a fit's file name, which covers all that it stands on but its examples."""
    return f"{arm.name}-{digest([_code(), goal.terms])}-"


def _path(stem: Path, sample: Sample) -> Path:
    return Path(f"{stem}{sample.digest}.npz")


@cache
def _code() -> str:
    parsers = [Path(module.__file__ or "") for module in (blanks, numbers)]
    return source_digest([*sorted(Path(__file__).parent.glob("*.py")), *parsers])


def _without_scans(training: Training) -> Training:
    """Where no row's file has text, the rows' other columns are still learned from."""
    every = [*training.packs, *training.train]
    if all(pack.blind.is_scan and {*(pack.doc or ())} - {"id"} for pack in every):
        return training
    return replace(
        training,
        packs=[pack for pack in training.packs if not pack.blind.is_scan],
        train=[pack for pack in training.train if not pack.blind.is_scan],
    )
