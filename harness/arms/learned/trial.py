"""Whether a log helps rules or a tagger, and at what weight, as held-out labels show."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from harness.arms.learned.curve import marks_of
from harness.arms.learner import Example, Fitted

# How many labels a logged answer may count for. At 1, a long log all but replaces the labels.
_WEIGHTS = (0.2, 1.0)
_HELD_OUT = (0, 1)
# A trial on so many of a log's rows shows what it is worth, and keeps the fits small.
_TRIED = 1000


def worth_learning(
    labels: Sequence[Example], log: Sequence[Example], fit: Callable[[Sequence[Example]], Fitted]
) -> list[Example]:
    """The answers of the teacher that helps most, at their best weight. None, if none helps."""
    held = [example for example in labels if example.fold in _HELD_OUT]
    rest = [example for example in labels if example.fold not in _HELD_OUT]
    if not (held and rest):
        return []
    choices: list[list[Example]] = [[]]
    for teacher in sorted({example.teacher for example in log}):
        own = [example for example in log if example.teacher == teacher]
        choices += [[replace(e, weight=e.weight * weight) for e in own] for weight in _WEIGHTS]

    def score(choice: list[Example]) -> float:
        tried = [example for example in choice if example.fold not in _HELD_OUT][:_TRIED]
        return sum(marks_of(fit([*rest, *tried]), held))

    return max(choices, key=score)
