"""The learning curve: how the score on held-out rows grows with the labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from math import hypot, sqrt
from statistics import fmean

from harness.arms.folds import FEW_ROWS, FOLDS, Sample
from harness.arms.learner import Example, Fitted, answer_in_batches
from harness.core.accepted import first_accepted
from harness.core.arms import answer_or_raise
from harness.core.notices import Notice, note
from harness.core.pack import Answer
from harness.stats.distributions import t_quantile
from harness.stats.intervals import Interval, wilson_of_rate

# A fit gets one in so many of the rows that are not held out.
_STEPS = (1, 2, 4)
# Above this, one series of fits serves, and all of them together see about as many rows as one fit.
_MANY_ROWS = 1000
_WORTHWHILE, _LITTLE = 0.01, 0.02
_VERDICTS = {
    "helps": "More labels are likely to help",
    "adds-little": "More labels would add little to",
    "unclear": "It is unclear whether more labels would help",
}


def curve_samples(sample: Sample) -> list[Sample]:
    """All, a half and a quarter of the rows outside each held-out part. None if it is too small."""
    if len(sample.examples) < FEW_ROWS or len(set(sample.groups)) < 2 * FOLDS:
        return []
    rests = [sample.only(set(range(FOLDS)) - part) for part in _parts(sample)]
    return [rest.thinned(step) for step in _STEPS for rest in rests]


def _parts(sample: Sample) -> list[set[int]]:
    """The folds to hold out together."""
    return [{0, 1}] if len(sample.examples) > _MANY_ROWS else [{fold} for fold in range(FOLDS)]


def more_labels(sample: Sample, samples: Sequence[Sample], fits: Sequence[Fitted]) -> Notice:
    """Score the fit on each of `curve_samples(sample)` on the part that it left out."""
    places = [
        [at for at, example in enumerate(sample.examples) if example.fold in part]
        for part in _parts(sample)
    ]
    held = [[sample.examples[at] for at in part] for part in places]
    rows, marks = [], []
    for start in reversed(range(0, len(fits), len(held))):
        one_size = slice(start, start + len(held))
        rows.append(round(fmean(len(each.examples) for each in samples[one_size])))
        marks.append([*chain.from_iterable(map(marks_of, fits[one_size], held))])
    groups = [sample.groups[at] for at in chain(*places)]
    return curve_notice(rows, marks, groups, _constant_score([*chain(*held)]))


def curve_notice(
    rows: Sequence[int], marks: Sequence[Sequence[float]], groups: Sequence[int], constant: float
) -> Notice:
    """`marks` has each held-out row's score at each size. `constant` is the commonest answer's."""
    scores = [fmean(each) for each in marks]
    ranges = [_range(each, groups) for each in marks]
    gains = [after - before for before, after in zip(*marks[-2:], strict=True)]
    gain, reach = fmean(gains), _reach(gains, groups)
    # A curve is also flat before a floor begins to learn, and a fall is only noise. So a gain is
    # little only if its range is narrow, and small beside all that the floor has learned.
    if max(gain, 0) + reach < min(_LITTLE, (scores[-1] - constant) / 10):
        verdict = "adds-little"
    elif gain > max(reach, _WORTHWHILE):
        verdict = "helps"
    else:
        verdict = "unclear"
    return note(
        "learning-curve",
        f"{_VERDICTS[verdict]} the learned floor: it got {scores[-2]:.1%} of held-out values right "
        f"from {rows[-2]:,} rows, and {scores[-1]:.1%} from {rows[-1]:,}.",
        verdict=verdict,
        rows=list(rows),
        scores=_rounded(scores),
        ranges=[_rounded(ends) for ends in ranges],
        held_out=len(groups),
        gain_range=_rounded([gain - reach, gain + reach]),
    )


def _rounded(values: Iterable[float]) -> list[float]:
    return [round(value, 4) for value in values]


def _error(values: Sequence[float], groups: Sequence[int]) -> float:
    """The standard error of a mean, where the rows of a group are not independent."""
    mean, residuals = fmean(values), defaultdict[int, float](float)
    for group, value in zip(groups, values, strict=True):
        residuals[group] += value - mean
    return hypot(*residuals.values()) * sqrt(len(residuals) / (len(residuals) - 1)) / len(values)


def _reach(gains: Sequence[float], groups: Sequence[int]) -> float:
    """Half a 95% interval. One more group won and one lost keep it open where no answer changed."""
    count = len(set(groups))
    return t_quantile(0.025, count - 1) * hypot(_error(gains, groups), 1 / count, 1 / count)


def _range(marks: Sequence[float], groups: Sequence[int]) -> Interval:
    """Wilson's interval at the effective sample size."""
    score, error = fmean(marks), _error(marks, groups)
    size = score * (1 - score) / error**2 if error else len(set(groups))
    return wilson_of_rate(score, min(size, len(marks)))


def marks_of(fitted: Fitted, examples: Sequence[Example]) -> list[float]:
    outcomes = answer_in_batches(fitted, [example.pack for example in examples])
    return [
        _share_right(answer_or_raise(outcome).answer, first_accepted(example.target))
        for outcome, example in zip(outcomes, examples, strict=True)
    ]


def _constant_score(examples: Sequence[Example]) -> float:
    """What each field's commonest value scores."""
    targets = [first_accepted(example.target) for example in examples]
    answer = {}
    for name in {name for target in targets for name in target}:
        values = [target[name] for target in targets if name in target]
        counts = Counter(map(repr, values))
        answer[name] = max(values, key=lambda value: counts[repr(value)])
    return fmean(_share_right(answer, target) for target in targets)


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
