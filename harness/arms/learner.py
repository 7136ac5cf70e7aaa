"""What a learner is given, and what it gives. Neither knows a project or a corpus."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from math import inf
from typing import Any, Literal, Protocol

from harness.arms.encoders.kept import unkept
from harness.core.arms import BatchArm, Role, answer_or_error
from harness.core.pack import Answer, KeyedPack, Pack
from harness.errors import InputError

# It bounds the memory that a batch's features take.
BATCH_SIZE = 500


@dataclass(frozen=True)
class Example:
    """A pack and the answer to teach for it, which need not be its key."""

    pack: Pack[Any]
    target: Answer
    _: KW_ONLY
    source: Literal["label", "log"] = "label"
    # The arm whose log it is from.
    teacher: str = ""
    # How many labels it counts for.
    weight: float = 1.0
    cluster: str = ""
    # A learner that tunes itself holds out examples with the same number together.
    fold: int | None = None

    def __post_init__(self) -> None:
        if not 0 < self.weight < inf:
            raise InputError(f"the weight of {self.pack.id} must be over 0, and not {self.weight}")

    @classmethod
    def labelled(cls, pack: KeyedPack) -> "Example":
        return cls(pack.blind, pack.key or {}, cluster=pack.cluster)

    def as_keyed(self) -> KeyedPack:
        return KeyedPack(self.pack, self.target, cluster=self.cluster)


class Fitted(Protocol):
    """What `fit(examples)` gives. A pack's answer must be the same alone or in any batch."""

    def answer(self, packs: Sequence[Pack[Any]]) -> list[Any]: ...


def answer_in_batches(fitted: Fitted, packs: Sequence[Pack[Any]]) -> list[Any]:
    """Each pack's answer or exception. A batch that crashes is asked again, a pack at a time."""
    outcomes = []
    for start in range(0, len(packs), BATCH_SIZE):
        batch = packs[start : start + BATCH_SIZE]
        answers = answer_or_error(fitted.answer, batch)
        if not isinstance(answers, Exception):
            outcomes += answers
        elif len(batch) == 1:
            outcomes.append(answers)
        else:
            outcomes += [answer_in_batches(fitted, [pack])[0] for pack in batch]
    return outcomes


@dataclass(frozen=True)
class FittedArm(BatchArm):
    """A fitted value as an arm, which is how it is shipped."""

    name: str
    fitted: Fitted
    role: Role = "rival"

    def run_batch(self, packs: Sequence[Pack[Any]], replies: Sequence[Sequence[str]]) -> list[Any]:
        # New rows seldom come twice, and have no end.
        with unkept():
            return answer_in_batches(self.fitted, packs)
