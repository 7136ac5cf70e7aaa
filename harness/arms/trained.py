"""Free arms that learn from labelled packs: by the user's own function, or by ours."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from harness.arms.cross_fitting import CrossFitted, FitWithout, cross_predict, pack_digest
from harness.arms.fingerprint import fingerprint
from harness.arms.folds import Split
from harness.arms.learner import Example, FittedArm
from harness.arms.source_print import source_print
from harness.core.arms import Arm, Floor, Role, dump_answer, load_answer
from harness.core.awaiting import await_if_needed
from harness.core.files import digest
from harness.core.pack import KeyedPack, Pack
from harness.core.training import Fit, Fittable, Training
from harness.errors import InputError


@dataclass(frozen=True)
class _FittedFunction:
    floor: Floor

    def answer(self, packs: Sequence[Pack[Any]]) -> list[Any]:
        return self.floor.run_batch(packs, [()] * len(packs))


class Trained(Fittable):
    """A free arm. `fit`, sync or async, takes keyed packs and returns a function like a `Floor`'s.

    It learns from the training file or split, or else is cross-fitted, so no pack is answered by a
    fit that saw its key.

    >>> def remember(packs):
    ...     keys = {pack.text.split()[0]: pack.key for pack in packs}
    ...     return lambda pack: keys.get(pack.text.split()[0], {})
    >>> Trained("first-word", remember).name
    'first-word'
    """

    def __init__(
        self,
        name: str,
        fit: Callable[[list[KeyedPack]], Any],
        *,
        role: Role = "rival",
        about: str = "",
    ) -> None:
        if not callable(fit):
            raise InputError(f"the arm {name} needs a function to fit with, not {fit!r}")
        self.name, self.learn, self.role, self.about = name, fit, role, about
        self.__post_init__()

    def fit(self, examples: Sequence[Example]) -> _FittedFunction:
        function = await_if_needed(
            self.learn(deepcopy([example.as_keyed() for example in examples]))
        )
        if not callable(function):
            cause = f"must return a function of a pack, not {type(function).__name__}"
            raise InputError(f"the fit of the arm {self.name} {cause}")
        return _FittedFunction(Floor(self.name, function))

    def prepare(self, training: Training) -> Fit:
        """A function cannot be stored safely, so its answers to the scored packs are."""
        from harness.arms.store import load_or_make

        split = Split(training)

        # Only the latest is held: a user's fits may share one estimator, which each overwrites.
        @lru_cache(maxsize=1)
        def fit_without(fold: int | None) -> _FittedFunction:
            return self.fit(split.sample.without(fold).examples)

        path = self._path(training, split)
        stored = load_or_make(path, lambda: _stored_answers(fit_without, split, training))
        if fit_without.cache_info().misses:
            # Fitting may have changed a cache or a counter that it refers to. That is no edit.
            load_or_make(self._path(training, split), lambda: stored)
        known = {name: load_answer(text) for name, text in stored.items()}
        arm = CrossFitted(self, fit_without, split, known)
        return Fit(
            arm,
            about=self.about,
            notices=split.notices,
            examples=split.sample.digest,
            learner=source_print(self.learn),
            files=(path,),
        )

    def ship(self, training: Training) -> Fit:
        return Fit(FittedArm(self.name, self.fit(Split(training).sample.examples), self.role))

    def _path(self, training: Training, split: Split) -> Path:
        code = fingerprint([self.learn, training.kit.parse, training.kit.given])
        packs = [example.pack for example in split.sample.examples]
        packs += [pack.blind for pack in training.packs]
        data = [split.sample.digest, split.crossed, [*map(pack_digest, packs)], [*split.probes]]
        return training.store / f"{self.name}-{digest([code, data])}.npz"


def _stored_answers(fit_without: FitWithout, split: Split, training: Training) -> dict[str, str]:
    """The answer to each scored pack and probe. A crash is left out, and so is met again."""
    packs = [pack.blind for pack in training.packs]
    for (id, text), clean in split.probes.items():
        with suppress(InputError):
            packs.append(training.kit.read(id, text, clean.key).blind)
    answers = {}
    for pack, given in zip(packs, cross_predict(fit_without, split, deepcopy(packs)), strict=True):
        if not isinstance(given, Exception):
            with suppress(Exception):
                answers[pack_digest(pack)] = dump_answer(given)
    return answers


def auto_floors(*, encoder: str | Path | None = None) -> list[Arm]:
    """Three floors that suit themselves to the answer type and the columns when they are fitted.

    `encoder` is the sentence encoder of `learned`: a model on the hub, a folder, or "none". The
    default is $HARNESS_ENCODER, or else all-MiniLM-L6-v2.

    >>> [arm.name for arm in auto_floors()]
    ['commonest', 'learned-rules', 'learned']
    """
    from harness.arms.learned.arm import AutoFloor

    return [
        AutoFloor("commonest", "the commonest answer", "control"),
        AutoFloor("learned-rules", "a short list of keyword rules, learned from the labels"),
        AutoFloor("learned", "a small model, learned from the labels", encoder=str(encoder or "")),
    ]
