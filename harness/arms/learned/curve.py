"""Whether more labels would still help: what the last doubling of them gained."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev

from harness.arms.folds import FEW_ROWS, Sample
from harness.arms.learner import Example, Fitted, answer_in_batches
from harness.core.accepted import first_accepted
from harness.core.arms import answer_or_raise
from harness.core.notices import Notice, note
from harness.core.pack import Answer

_WORTHWHILE = 0.01
_VERDICTS = {
    "helps": "More labels would still help",
    "adds-little": "More labels would add little to",
    "unclear": "It is unclear whether more labels would help",
}


def curve_samples(sample: Sample) -> list[Sample]:
    """Two fifths and four fifths of it, both without the first fold. None if it is too small."""
    small = sample.only([1, 2])
    enough = len(sample.examples) >= FEW_ROWS and len(sample.fold(0)) >= 2 and small.examples
    return [small, sample.without(0)] if enough else []


def more_labels(sample: Sample, smaller: Fitted, larger: Fitted) -> Notice:
    """Compare the fits on `curve_samples` on the fold that neither saw."""
    held = sample.fold(0)
    before, after = _scores(smaller, held), _scores(larger, held)
    gains = [a - b for a, b in zip(after, before, strict=True)]
    gain, error = fmean(gains), stdev(gains) / sqrt(len(gains))
    if gain >= max(_WORTHWHILE, 1.5 * error):
        verdict = "helps"
    elif gain + error < 2 * _WORTHWHILE:
        verdict = "adds-little"
    else:
        verdict = "unclear"
    rows = [len(sample.fold(1)) + len(sample.fold(2)), len(sample.examples) - len(held)]
    scores = [fmean(before), fmean(after)]
    text = (
        f"{_VERDICTS[verdict]} the learned floor: it got {scores[0]:.1%} of held-out values right "
        f"from {rows[0]:,} rows, and {scores[1]:.1%} from {rows[1]:,}."
    )
    return note("learning-curve", text, verdict=verdict, rows=rows, scores=scores)


def _scores(fitted: Fitted, examples: Sequence[Example]) -> list[float]:
    outcomes = answer_in_batches(fitted, [example.pack for example in examples])
    return [
        _share_right(answer_or_raise(outcome).answer, first_accepted(example.target))
        for outcome, example in zip(outcomes, examples, strict=True)
    ]


def _share_right(answer: Answer, target: Answer) -> float:
    marks = []
    for name in answer.keys() & target.keys():
        given, expected = answer[name], target[name]
        if isinstance(expected, dict) and isinstance(given, dict):
            marks += [given.get(entry) == value for entry, value in expected.items()]
        elif isinstance(expected, list) and isinstance(given, list):
            marks.append(sorted(map(repr, given)) == sorted(map(repr, expected)))
        else:
            marks.append(given == expected)
    return fmean(marks or [1])
