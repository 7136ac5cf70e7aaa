"""Whether more labels would still help: what the last doubling of them gained."""

from math import sqrt
from statistics import fmean, stdev

from harness.arms.learned.folds import FEW_ROWS, Sample
from harness.arms.learned.model import Model
from harness.core.accepted import first_accepted
from harness.core.notices import Notice, note
from harness.core.pack import KeyedPack

_WORTHWHILE = 0.01


def smaller_samples(sample: Sample) -> list[Sample]:
    """Two fifths and four fifths of it, both without the first fold. None if it is too small."""
    small = sample.only([1, 2])
    enough = len(sample.packs) >= FEW_ROWS and sample.folds.count(0) >= 2 and small.packs
    return [small, sample.without(0)] if enough else []


def more_labels(sample: Sample, smaller: Model, larger: Model) -> list[Notice]:
    """From the fits on `smaller_samples`."""
    held, (small, large) = sample.only([0]), smaller_samples(sample)
    before, after = _scores(smaller, held), _scores(larger, held)
    gains = [a - b for a, b in zip(after, before, strict=True)]
    gain, error = fmean(gains), stdev(gains) / sqrt(len(gains))
    if gain >= max(_WORTHWHILE, 1.5 * error):
        verdict = "More labels would still help"
    elif gain + error < 2 * _WORTHWHILE:
        verdict = "More labels would add little to"
    else:
        verdict = "It is unclear whether more labels would help"
    return [
        note(
            "learning-curve",
            f"{verdict} the learned floor: it got {fmean(before):.1%} of held-out values right "
            f"from {len(small.packs):,} rows, and {fmean(after):.1%} from {len(large.packs):,}.",
            verdict=verdict,
        )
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
