"""Answer each scored pack by a fit that left it out. A learner knows nothing of this."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any

from harness.arms.folds import Split
from harness.arms.learner import Fitted, answer_in_batches
from harness.core.arms import Arm, BatchArm, answer_or_error
from harness.core.files import digest
from harness.core.pack import Pack

# The fit on all examples but those of one fold. With None, it is the fit on everything.
FitWithout = Callable[[int | None], Fitted]


def cross_predict(fit_without: FitWithout, split: Split, packs: Sequence[Pack[Any]]) -> list[Any]:
    """Each pack's answer or exception. One fit answers all its packs before the next is made."""
    by_fold = defaultdict(list)
    for at, pack in enumerate(packs):
        by_fold[split.fold_of(pack)].append(at)
    outcomes: dict[int, Any] = {}
    for fold in (*split.folds, None):
        if places := by_fold[fold]:
            answers = answer_in_batches(fit_without(fold), [packs[at] for at in places])
            outcomes.update(zip(places, answers, strict=True))
    return [outcomes[at] for at in range(len(packs))]


def pack_digest(pack: Pack[Any]) -> str:
    return digest([pack.id, pack.content])


class CrossFitted(BatchArm):
    """`cross_predict` as an arm. It keeps its answers, since each cascade asks for them again."""

    def __init__(
        self, arm: Arm, fit_without: FitWithout, split: Split, known: Mapping[str, Any]
    ) -> None:
        """`known` holds the answers of an earlier run, by `pack_digest`."""
        self.name, self.role = arm.name, arm.role
        self._fit_without, self._split, self._known = fit_without, split, dict(known)

    def _name(self, pack: Pack[Any]) -> str:
        name = pack_digest(pack)
        # A test may make two packs by hand that differ only in their cells.
        return name if name in self._known else digest([name, repr(pack.doc)])

    def run_batch(self, packs: Sequence[Pack[Any]], replies: Sequence[Sequence[str]]) -> list[Any]:
        names = [self._name(pack) for pack in packs]
        new = {n: pack for n, pack in zip(names, packs, strict=True) if n not in self._known}
        outcomes = answer_or_error(cross_predict, self._fit_without, self._split, [*new.values()])
        if isinstance(outcomes, Exception):  # A fit failed.
            outcomes = [outcomes] * len(new)
        errors = {}
        for name, outcome in zip(new, outcomes, strict=True):
            if isinstance(outcome, Exception):
                errors[name] = outcome
            else:
                self._known[name] = outcome
        return [errors[name] if name in errors else deepcopy(self._known[name]) for name in names]
