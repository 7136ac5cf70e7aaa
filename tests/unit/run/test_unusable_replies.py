"""Bought replies that say nothing of how well a model does the job."""

import pytest

from harness import ModelArm, evaluate
from support.loopback import Loopback
from support.tickets import KEYWORDS, WHOLE, kit, models, right_reply, tickets


def bought(respond, arm=WHOLE, fault=None):
    with Loopback(respond) as server:
        server.fault = fault
        return evaluate(kit(KEYWORDS, arm), tickets(30), models=models(server), run_paid=True)


@pytest.mark.parametrize(
    "arm", [WHOLE, ModelArm("own", WHOLE.requests, lambda pack, replies: {"queue": "billing"})]
)
def test_nothing_is_taken_from_a_reply_that_was_cut_off(arm):
    result = bought(lambda body: f"It may be {right_reply(body)}, but", arm, "length")
    assert {row.status for row in result.rows if row.model} == {"unreadable"}
    assert result.decision.verdict == "no verdict"


@pytest.mark.parametrize("reply", ['{"queue": "money"}', "It is about money, as I see it."])
def test_no_verdict_rests_on_replies_in_other_words(reply):
    assert bought(lambda body: reply).decision.verdict == "no verdict"
