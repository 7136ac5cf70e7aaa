from dataclasses import replace
from pathlib import Path

import pytest

import harness
from harness import Confident, Floor
from harness.arms.chain import Routed
from harness.core.routing import Gate
from harness.run.options import BuyOptions
from harness.serving.audit import Logger
from harness.serving.log import read_log
from support import tickets
from support.loopback import Loopback

FLOOR = Floor("keywords", lambda p: Confident(tickets.keywords(p), 1 - ("refund" in p.text)))
KIT = tickets.kit(FLOOR, tickets.WHOLE)
LOG = Path("log.jsonl")


@pytest.fixture(autouse=True)
def _here(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def test_the_audit_is_bought_under_the_same_cap_and_after_the_rows_that_need_it(monkeypatch):
    with Loopback(tickets.right_reply) as server:
        for name, value in server.environ(model="gpt-4o-mini").items():
            monkeypatch.setenv(name, value)
        chain = harness.Chain("both", FLOOR, tickets.WHOLE)
        routed = Routed(chain, chain.stages, None, {}, [Gate(0.5)])
        answerer = replace(harness.load(KIT, "whole", run_paid=False).answerer, arm=routed)
        caps, log = BuyOptions(max_calls=3, progress=False), Logger(LOG, 1, answerer, KIT)
        predictor = harness.Predictor(answerer, caps, run_paid=True, log=log)
        predictions = predictor.predict([*(f"{n} a charge" for n in range(4)), "a refund"])
        assert len(server.requests) == 3
    assert [one.answered_by for one in predictions] == [*["keywords"] * 4, "whole"]
    *kept, passed = read_log(LOG).entries
    assert passed.answer == predictions[-1].answer
    assert passed.usd > 0
    assert sum(one.answer is not None and one.audit_usd > 0 for one in kept) == 2
    assert sum("cap" in one.error for one in kept) == 2


@pytest.mark.parametrize(
    ("given", "logged"),
    [
        ({"Queue": "Billing", "why": "..."}, {"queue": "billing"}),
        ("garden", {"queue": "garden"}),
        ({"other": 1}, None),
        (object(), None),
    ],
)
def test_a_floor_alone_is_audited_by_then_whatever_that_gives(given, logged):
    predictor = harness.load(KIT, "keywords", then=lambda _: given, log=LOG, audit=1)
    assert predictor("a crash") == {"queue": "technical"}
    [entry] = read_log(LOG).entries
    assert (entry.answer, bool(entry.error)) == (logged, logged is None)
