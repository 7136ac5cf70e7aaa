"""Whether more labels would still help: what the last doubling of them gained."""

from math import sqrt
from statistics import fmean, stdev

from harness.arms.learned.folds import FEW_ROWS, Sample
from harness.arms.learned.goal import Goal
from harness.arms.learned.model import Model, fit_model
from harness.core.accepted import first_accepted
from harness.core.pack import KeyedPack

_WORTHWHILE = 0.01


def more_labels(sample: Sample, goal: Goal, larger: Model | None) -> list[str]:
    """`larger` is the fit without the first fold, if there is one already."""
    held, small, large = sample.only([0]), sample.only([1, 2]), sample.without(0)
    if len(sample.packs) < FEW_ROWS or len(held.packs) < 2 or not small.packs:
        return []
    after = _scores(larger or fit_model("learned", large, goal), held)
    before = _scores(fit_model("learned", small, goal), held)
    gains = [a - b for a, b in zip(after, before, strict=True)]
    gain, error = fmean(gains), stdev(gains) / sqrt(len(gains))
    if gain >= max(_WORTHWHILE, 1.5 * error):
        verdict = "More labels would still help"
    elif gain + error < 2 * _WORTHWHILE:
        verdict = "More labels would add little to"
    else:
        verdict = "It is unclear whether more labels would help"
    return [
        f"{verdict} the learned floor: it got {fmean(before):.1%} of held-out values right "
        f"from {len(small.packs):,} rows, and {fmean(after):.1%} from {len(large.packs):,}."
    ]


def _scores(model: Model, sample: Sample) -> list[float]:
    return [_share_right(model, pack) for pack in sample.packs]


def _share_right(model: Model, pack: KeyedPack) -> float:
    answer, key, marks = model.answer(pack.blind)[0], first_accepted(pack.key), []
    for name in answer.keys() & key.keys():
        given, expected = answer[name], key[name]
        if isinstance(expected, dict) and isinstance(given, dict):
            marks += [given.get(entry) == value for entry, value in expected.items()]
        elif isinstance(expected, list) and isinstance(given, list):
            marks.append(sorted(map(repr, given)) == sorted(map(repr, expected)))
        else:
            marks.append(given == expected)
    return fmean(marks or [1])
