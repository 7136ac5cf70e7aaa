import json
import re
from pathlib import Path

import pytest

from harness import InputError, evaluate
from support.loopback import Loopback
from support.tickets import kit, models, right_reply, tickets

PACKS = 400


def wrong_reply(body):
    return json.dumps(
        {"queue": "billing" if "crash" in body["messages"][-1]["content"] else "technical"}
    )


def run(server, **options):
    return evaluate(kit(), tickets(PACKS), models=models(server), progress=False, **options)


@pytest.mark.parametrize(
    ("reply", "verdict"), [(right_reply, "use the model"), (wrong_reply, "keep the free code")]
)
def test_it_stops_early_and_replays_to_the_same_decision(reply, verdict):
    with Loopback(reply) as server:
        bought = run(server, run_paid=True, until_decided=True)
        calls = len(server.requests)
        again = run(server, run_paid=True, until_decided=True)
    assert (bought.decision.verdict, len(server.requests)) == (verdict, calls)
    assert calls <= 0.3 * PACKS
    assert f"saved {PACKS - calls} of {PACKS} calls" in bought.receipt
    assert bought.to_dict() == again.to_dict() == run(server).to_dict()


def test_a_cap_holds_over_all_the_rounds_and_the_next_run_resumes():
    with Loopback(right_reply) as server:
        with pytest.warns(UserWarning, match="max_calls=14"):
            capped = run(server, run_paid=True, until_decided=True, max_calls=14)
        assert (len(server.requests), capped.decision.use) == (14, "keywords")
        assert run(server, run_paid=True, until_decided=True).decision.use == "whole"
    assert len({request.text for request in server.requests}) == len(server.requests)


def test_it_chooses_its_own_packs():
    with Loopback(right_reply) as server, pytest.raises(InputError, match="max_calls"):
        run(server, run_paid=True, until_decided=True, limit=20)
    assert server.requests == []


def test_the_progress_has_one_total_and_the_receipt_names_arms_as_the_report_does(
    capsys, monkeypatch
):
    monkeypatch.setattr("harness.core.progress._BETWEEN_LINES", 0)
    with Loopback(right_reply) as server:
        options = {"models": models(server), "run_paid": True, "until_decided": True}
        receipt = evaluate(kit(), tickets(100), **options).receipt
    assert set(re.findall(r"Buying.*: \d+ of (\d+)", capsys.readouterr().err)) == {"10"}
    assert "tickets: whole won." in receipt


@pytest.mark.untraced
def test_with_one_call_at_a_time_it_buys_nothing_past_the_answer():
    with Loopback(right_reply) as server:
        options = {"run_paid": True, "until_decided": True, "concurrency": 1}
        assert run(server, **options).decision.use == "whole"
        needed = len(server.requests)
    Path(".harness").rename("first")
    with Loopback(right_reply) as server, pytest.warns(UserWarning, match="cap"):
        assert run(server, max_calls=needed - 1, **options).decision.use == "keywords"
    assert needed % 10
