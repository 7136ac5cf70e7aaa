"""An automatic floor in a run: its fits, made two at a time and stored by what they stand on."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache, partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from harness.arms.cross_fitting import CrossFitted
from harness.arms.encoders.encoder import Encoder, encoders_in
from harness.arms.encoders.language import language_notices
from harness.arms.fingerprint import source_digest
from harness.arms.folds import Sample, Split
from harness.arms.learned.cache import FeatureCache
from harness.arms.learned.choices import Choices
from harness.arms.learned.curve import curve_samples, more_labels
from harness.arms.learned.goal import Goal
from harness.arms.learned.model import AutoFitted, AutoLearner
from harness.arms.learned.speed import rows_per_second
from harness.arms.learner import FittedArm
from harness.arms.store import load_or_make
from harness.core.arms import Arm, Role
from harness.core.files import digest
from harness.core.kit import Kit
from harness.core.notices import Notice, note
from harness.core.pack import require_text
from harness.core.progress import step, with_progress
from harness.core.stakes import Stakes
from harness.core.training import Fit, Fittable, Training
from harness.errors import InputError
from harness.values import blanks, numbers
from harness.words import plural


@dataclass(frozen=True)
class AutoFloor(Fittable):
    """One of `auto_floors()`. Its name says which."""

    name: str
    about: str
    role: Role = "rival"
    # Empty for the default.
    encoder: str = "none"

    learns_from_logs = True

    def prepare(self, training: Training) -> Fit:
        split, stored = _split(training), self._stored(training)
        samples = split.samples
        # The curve speaks of labels and right answers.
        curved = self.name == "learned" and not training.keys_are_logged
        path = stored.path(digest(["summary", split.sample.digest, split.crossed, curved]))
        # Beside a training file, the folds serve only logged rows, which may never be asked.
        needed = list(samples.values()) if split.crossed else [split.sample]
        summary = load_or_make(path, lambda: self._fit_all(stored, needed, split.labels, curved))
        for encoder in summary["encoders"]:
            encoder.runtime()
        weights = [stored.path(sample.digest) for sample in samples.values()]
        return Fit(
            CrossFitted(self, cache(lambda fold: stored.fit(samples[fold])), split, {}),
            about=summary["about"],
            notices=(*split.notices, *(Notice(**notice) for notice in summary["notices"])),
            details=tuple(summary["rules"]),
            rows_per_second=summary["rows_per_second"],
            examples=split.sample.digest,
            learner=stored.settings,
            files=(path, *weights),
            weights=weights[0],
        )

    def ship(self, training: Training) -> Fit:
        sample, stored = _split(training).sample, self._stored(training)
        arm = FittedArm(self.name, _ready(stored.fit(sample)), self.role)
        return Fit(arm, weights=stored.path(sample.digest))

    def restore(self, kit: Kit, stakes: Stakes | None, weights: Path) -> Arm | None:
        stored = self._stored_in(weights.parent, Goal(kit, stakes))
        if not weights.name.startswith(stored.prefix):
            return None
        return FittedArm(self.name, _ready(AutoFitted.load(weights)), self.role)

    def _stored(self, training: Training) -> _StoredFits:
        return self._stored_in(training.store, Goal(training.kit, training.stakes))

    def _stored_in(self, folder: Path, goal: Goal) -> _StoredFits:
        return _StoredFits(self.name, goal, Encoder.named(self.encoder), folder)

    def _fit_all(
        self, stored: _StoredFits, samples: list[Sample], labels: Sample, curved: bool
    ) -> dict[str, Any]:
        """Store the fit on everything and then each fold's, and give what the report says."""
        curve = curve_samples(labels) if curved else []
        features = FeatureCache()
        fits = stored.fits(samples, curve, features)
        whole, folds, on_curve = fits[0], fits[1 : len(samples)], fits[len(samples) :]
        # The curve is of labels alone, and says nothing of a floor that a log taught.
        notices = []
        if curve and not whole.taught:
            with features.in_use(), step("Drawing the learning curve"):
                notices.append(more_labels(labels, curve, on_curve))
        about = whole.about or self.about
        if self.name != "commonest" and len(samples[0].examples) > len(labels.examples):
            notices.append(_learned_from(self.name, len(labels.examples), whole, folds))
        if self.name == "commonest" and any(fold.about != whole.about for fold in folds):
            about += " (another in some folds, so it may score under chance)"
        packs = [example.pack for example in samples[0].examples]
        # Other languages are just where a fit tries the encoder and then leaves it out.
        if stored.encoder and any(isinstance(part, Choices) for part in whole.parts):
            rows = map(whole.columns.row, packs[:200])
            texts = [row[name] for row in rows for name in whole.columns.named("text")]
            notices += language_notices(stored.encoder, texts)
        return {
            "about": about,
            "encoders": list(encoders_in(fits)),
            "rules": whole.rules,
            "notices": [*map(asdict, notices)],
            "rows_per_second": rows_per_second(whole, packs) if self.name == "learned" else None,
        }


class _StoredFits:
    """One method's fits for one goal, each in a file that is named for its examples."""

    def __init__(self, method: str, goal: Goal, encoder: Encoder | None, folder: Path) -> None:
        self._method, self._goal, self.encoder, self._folder = method, goal, encoder, folder
        self.settings = digest([method, goal.terms, encoder and encoder.digest])
        self.prefix = f"{method}-{digest([_code(), goal.terms, repr(encoder)])}-"

    def path(self, name: str) -> Path:
        return self._folder / f"{self.prefix}{name}.npz"

    def fit(self, sample: Sample) -> AutoFitted:
        with suppress(InputError):
            return AutoFitted.load(self.path(sample.digest))
        return self.fits([sample], [], FeatureCache())[0]

    def fits(
        self, samples: list[Sample], passing: list[Sample], features: FeatureCache
    ) -> list[AutoFitted]:
        """The fit on each sample, stored if it was not yet, and then on those not to be stored."""
        import sklearn.svm  # noqa: F401 - the limit below reaches only libraries that are loaded.

        learner = AutoLearner(self._method, self._goal, encoder=self.encoder)
        jobs: list[Callable[[], Any]] = [
            partial(load_or_make, self.path(one.digest), partial(learner.fit, one.examples))
            for one in samples
        ]
        jobs += [partial(learner.fit, one.examples) for one in passing]

        def run(job: Callable[[], Any]) -> Any:
            with features.in_use():
                return job()

        # Two at a time: scikit-learn solves one while Python makes the matrix of the next.
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"), ThreadPool(2) as pool:
            made, doing = pool.imap(run, jobs), f"Fitting {self._method}"
            return list(with_progress(made, live=False, total=len(jobs), doing=doing))


def _learned_from(name: str, labels: int, whole: AutoFitted, folds: list[AutoFitted]) -> Notice:
    sources = [plural(labels, "label")] if labels else []
    for teacher, rows in whole.taught.items():
        sources.append(f"{plural(rows, 'answer')} of {teacher} to unlabelled rows")
    text = f"`{name}` was trained on {' and '.join(sources)}"
    if not whole.taught:
        text += ", and not on logged answers, which did not help on them"
    with_log = sum(1 for fold in folds if fold.taught)
    if any(bool(fold.taught) != bool(whole.taught) for fold in folds):
        text += f". Of the {len(folds)} fits that were graded, {with_log} used logged answers"
    return note("learned-from", f"{text}.", arm=name, labels=labels, logged=whole.taught)


def _ready(fitted: AutoFitted) -> AutoFitted:
    """A stored fit whose encoder is gone is one error now, and not a crash in every row."""
    for encoder in encoders_in(fitted):
        encoder.runtime()
    return fitted


@cache
def _code() -> str:
    parsers = [Path(module.__file__ or "") for module in (blanks, numbers)]
    here = Path(__file__).parent
    own = [*here.glob("*.py"), *here.with_name("encoders").glob("*.py")]
    return source_digest([*sorted(own), *parsers])


def _split(training: Training) -> Split:
    """It is made once for the three floors."""
    if "split" not in training.shared:
        require_text([*training.packs, *training.train])
        training.shared["split"] = Split(training)
    split: Split = training.shared["split"]
    return split
