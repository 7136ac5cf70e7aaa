import pytest

from harness.analysis.costs import cost_of
from support.runs import call, info, row


@pytest.mark.parametrize(
    ("latencies", "expected"),
    [(range(1, 21), [10, 19]), (range(60, 0, -1), [30, 57]), ([7, 0], [7, 7]), ([], [None, None])],
)
def test_a_percentile_is_a_measured_latency(latencies, expected):
    calls = tuple(call(f"k{ms}", latency_ms=ms) for ms in latencies)
    cost = cost_of(info(), "m", [row("whole", 0, calls=calls)])
    assert [cost.latency_ms(50), cost.latency_ms(95)] == expected
