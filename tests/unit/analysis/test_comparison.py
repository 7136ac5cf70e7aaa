from dataclasses import replace

import pytest

from harness.analysis.changes import moves
from harness.analysis.comparison import compare
from harness.analysis.contests import with_gaps_filled
from harness.analysis.gathering import gather
from harness.analysis.overview import analyse
from harness.core.grading import Measure
from harness.core.stakes import Stakes
from support.runs import info, rows, run

# Both are right on 20 packs, the model alone on 12, the floor alone on 2, and neither on 16.
FLOOR, MODEL = rows("strict", range(12, 34), 50), rows("whole", range(32), 50)


def test_the_table_the_verdict_and_the_diff_read_one_comparison():
    analysis = analyse(run(FLOOR, MODEL, packs=50))
    floor, model = analysis.arms
    earlier = [replace(row, arm="whole", model="m") for row in FLOOR]
    for found in (
        compare(model, floor, analysis.headline),
        analysis.decision.subject.comparison,
        moves(info(50), earlier, MODEL).comparison,
    ):
        assert [len(packs) for packs in found.cells.values()] == [20, 12, 2, 16]
        assert found.interval == pytest.approx((0.0562, 0.3292), abs=1e-4)
        assert (found.difference, found.mean_gain) == pytest.approx((0.2, 0.2))
        assert found.p == 2 * (1 + 14 + 91) / 2**14


def test_money_counts_every_pack_where_the_headline_counts_a_slice():
    hard = {"sentence": range(30, 40)}
    arms = rows("strict", range(20), **hard), rows("whole", range(35), **hard)
    measures = (Measure("hard", ("total",), where="sentence"),)
    found = analyse(run(*arms, measures=measures, stakes=Stakes(wrong=8))).decision.subject
    assert (len(found.packs), found.comparison.mean_gain) == (40, 3)
    assert (found.comparison.a.count, found.comparison.b.count) == ((5, 10), (0, 10))


@pytest.mark.parametrize(
    ("stakes", "right", "worth"),
    [(None, True, 1), (None, False, 0), (Stakes(wrong=8), True, 0), (Stakes(wrong=8), False, -8)],
)
def test_a_gap_is_filled_at_its_best_or_its_worst(stakes, right, worth):
    floor, model = gather(run(FLOOR, MODEL[1:], packs=50, stakes=stakes))
    filled = with_gaps_filled(model, [floor], right=right)
    assert filled.worth == {**model.worth, "P000": worth}
