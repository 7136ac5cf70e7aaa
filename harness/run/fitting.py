"""Arms that must prepare themselves, each fitted once for a run."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from harness.core.arms import Arm
from harness.core.copies import exit_as_error, own_copy
from harness.core.pack import KeyedPack
from harness.core.training import Training
from harness.run.cases import Case, Group

if TYPE_CHECKING:
    from harness.run.evaluation import Evaluation


def _own(pack: KeyedPack) -> KeyedPack:
    blind = own_copy(pack.blind)
    return pack if blind is pack.blind else replace(pack, blind=blind)


class Fits:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        self._fitted: dict[Group, Arm | Exception] = {}

    def of(self, case: Case) -> Arm:
        """The arm that answers this case. A fit that raised is not tried again."""
        if not case.arm.needs_fit:
            return case.arm
        if case.group not in self._fitted:
            try:
                with exit_as_error():
                    self._fitted[case.group] = case.arm.fit(self._training(case))
            except Exception as error:
                self._fitted[case.group] = error
        if isinstance(fitted := self._fitted[case.group], Exception):
            raise fitted
        return fitted

    def _training(self, case: Case) -> Training:
        project, kit = self._evaluation.project, case.kit
        corpus = project.corpus(kit.name)
        return Training(
            kit=kit,
            packs=tuple(map(_own, corpus.packs)),
            examples=tuple(map(_own, corpus.examples)),
            stakes=project.stakes(kit.name),
            root=project.root,
            store=project.own_folder() / "fits",
        )
