"""Free arms that learn from labelled packs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from harness.core.arms import Arm, Role
from harness.core.errors import InputError
from harness.core.pack import KeyedPack
from harness.core.training import Training


class Trained(Arm):
    """A free arm. `fit`, sync or async, takes keyed packs and returns a function like a `Floor`'s.

    It learns from the training file or split, or else is cross-fitted, so no pack is answered by a
    fit that saw its key.

    >>> def remember(packs):
    ...     keys = {pack.text.split()[0]: pack.key for pack in packs}
    ...     return lambda pack: keys.get(pack.text.split()[0], {})
    >>> Trained("first-word", remember).name
    'first-word'
    """

    needs_fit = True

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

    def fit(self, training: Training) -> Arm:
        from harness.arms.learned.own import KeptAnswers

        return KeptAnswers(self, self.learn, training)


@dataclass(frozen=True)
class AutoFloor(Arm):
    name: str
    about: str
    role: Role = "rival"

    needs_fit = True

    def fit(self, training: Training) -> Arm:
        from harness.arms.learned.arm import fitted

        return fitted(self, training)


def auto_floors() -> list[Arm]:
    """Three floors that suit themselves to the answer type and the columns when they are fitted.

    >>> [arm.name for arm in auto_floors()]
    ['commonest', 'learned-rules', 'learned']
    """
    return [
        AutoFloor("commonest", "the commonest answer", "control"),
        AutoFloor("learned-rules", "a short list of keyword rules, learned from the labels"),
        AutoFloor("learned", "a small model, learned from the labels"),
    ]
