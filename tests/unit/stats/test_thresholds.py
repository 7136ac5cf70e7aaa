from math import inf

import pytest

from harness.core.routing import Gate, Signal
from harness.stats.routing import fit, folds

CONFIDENCES = [0.3, 0.9, 0.1, 0.6, 0.2, 0.8, 0.4, 1, 0.5, 0.7]
VALUES = [x - 0.1 for x in (1, 0, 1, -1, 0, 0, 1, 0, -1, 1)]


def net(thresholds):
    scored = zip(CONFIDENCES, VALUES, thresholds, strict=True)
    gains = [
        value * Gate(t).passes_on(Signal("", sure)) for sure, value, t in scored if t is not None
    ]
    return sum(gains) / len(gains)


def test_the_worked_example():
    pairs = [*zip(CONFIDENCES, VALUES, strict=True)]
    learned = [fit(*zip(*training, strict=True)) for _, training in folds(pairs)]
    thresholds = [None, None, *learned[2:]]
    assert thresholds == [None, None, *[0.3] * 5, *[0.4] * 3]
    assert net(thresholds) == pytest.approx(0.10)
    assert fit(CONFIDENCES, VALUES) == 0.4
    assert net([0.4] * 10) == pytest.approx(0.26)


def test_a_tie_sends_fewer():
    assert fit([0.1, 0.2, 0.3], [0.3, -0.1, 0.1]) == 0.1
    assert fit([0.5, 0.5], [1, -1]) == fit([], []) == -inf


def test_a_pack_with_no_confidence_is_always_sent():
    assert fit([None, 0.5], [9, -1]) == -inf
    assert Gate().passes_on(Signal())


@pytest.mark.parametrize("packs", [0, 7, 33, 200])
def test_every_pack_is_scored_once_by_gates_that_never_saw_it(packs):
    found = [*folds(range(packs))]
    assert [place for scored, _ in found for place in scored] == [*range(packs)]
    for scored, training in found[:2]:
        assert sorted([*scored, *training]) == [*range(packs)]
    for scored, training in found[2:]:
        assert training == [*range(scored.start)]
