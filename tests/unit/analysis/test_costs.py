import pytest

from harness.analysis.costs import cost_of
from harness.records.header import ModelInfo, Projection
from support.runs import call, info, row


@pytest.mark.parametrize(
    ("latencies", "expected"),
    [(range(1, 21), [10, 19]), (range(60, 0, -1), [30, 57]), ([7, 0], [7, 7]), ([], [None, None])],
)
def test_a_percentile_is_a_measured_latency(latencies, expected):
    calls = tuple(call(f"k{ms}", latency_ms=ms) for ms in latencies)
    cost = cost_of(info(), "m", [row("whole", 0, calls=calls)])
    assert [cost.latency_ms(50), cost.latency_ms(95)] == expected


@pytest.mark.parametrize(("earlier", "projected"), [(0.5, 0.61), (None, None), (0.0, 0.22)])
def test_a_chain_that_ends_in_a_local_model_pays_for_its_earlier_calls(earlier, projected):
    local = ModelInfo(name="m", id="m", local=True)
    header = info(models=(local,), projection=Projection(label="list", input=1000, output=2000))
    calls = call("first", usd=earlier), call("last", usd=0.0)
    cost = cost_of(header, "m", [row("cascade", 0, calls=calls, answered_by="reader")])
    assert (cost.usd, cost.local) == (earlier, earlier == 0)
    assert cost.dollars == pytest.approx(projected)
