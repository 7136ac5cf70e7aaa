"""The fit of a user's own function. A function cannot be stored safely, so its answers are."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from harness.arms.learned.fingerprint import fingerprint
from harness.arms.learned.folds import Split
from harness.arms.learned.store import kept
from harness.core.arms import AnswerFunction, Arm, Floor, dump_answer, load_answer
from harness.core.awaiting import finished
from harness.core.errors import InputError
from harness.core.files import digest
from harness.core.pack import KeyedPack, Pack
from harness.core.training import Training


class KeptAnswers(Arm):
    def __init__(self, arm: Arm, learn: Callable[[list[KeyedPack]], Any], training: Training):
        self.name, self.role, self.about = arm.name, arm.role, arm.about
        self._learn, self._split = learn, Split(training)
        self._functions: dict[int | None, AnswerFunction] = {}
        self.notices = self._split.notices
        self.files = (self._path(),)
        self._answers: dict[str, str] = kept(self.files[0], self._answer_all)
        if self._functions:
            # Fitting may have changed a cache or a counter that it refers to. That is no edit.
            kept(self._path(), lambda: self._answers)

    def run(self, pack: Pack[Any], replies: Sequence[str]) -> Any:
        if (found := self._answers.get(_name(pack))) is None:
            return finished(self._function(self._split.fold_of(pack))(pack))
        return load_answer(found)

    def production(self) -> Arm:
        """Answers by the fit on everything, which is made when it is first needed."""
        return Floor(self.name, lambda p: self._function(None)(p), role=self.role, about=self.about)

    def _path(self) -> Path:
        training = self._split.training
        code = fingerprint([self._learn, training.kit.parse, training.kit.given])
        packs = [_name(pack.blind) for pack in (*self._split.sample.packs, *training.packs)]
        name = digest([code, self._split.digest, packs, list(self._split.probes)])
        return training.store / f"{self.name}-{name}.npz"

    def _function(self, fold: int | None) -> AnswerFunction:
        # Only the latest is held: a user's fits may share one estimator, which each overwrites.
        if fold not in self._functions:
            function = finished(self._learn(deepcopy(list(self._split.sample.without(fold).packs))))
            if not callable(function):
                cause = f"must return a function of a pack, not {type(function).__name__}"
                raise InputError(f"the fit of the arm {self.name} {cause}")
            self._functions = {fold: function}
        return self._functions[fold]

    def _answer_all(self) -> dict[str, str]:
        split, answers = self._split, {}
        packs = [pack.blind for pack in split.training.packs]
        for (id, text), clean in split.probes.items():
            with suppress(InputError):
                packs.append(split.training.kit.read(id, text, clean.key).blind)
        for fold in (*split.folds, None):
            for pack in (pack for pack in packs if split.fold_of(pack) == fold):
                function = self._function(fold)
                # A crash is not kept: `run` meets it again, and it costs that one answer.
                with suppress(Exception, SystemExit):
                    answers[_name(pack)] = dump_answer(function(deepcopy(pack)))
        return answers


def _name(pack: Pack[Any]) -> str:
    return digest([pack.id, pack.content])
