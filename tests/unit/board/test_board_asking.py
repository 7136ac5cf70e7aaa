import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.calls.ledger import CapReached

ANSWER = json.dumps({"paid": True, "due": 1, "quote": "Settled."})


def ask(board, fee=1, arm="whole"):
    return board.post(text=f"fee {fee}\nSettled.\n", ask="1", arm=arm)


def test_without_run_paid_even_a_sound_form_buys_nothing(root, visit, server):
    assert "The model was not asked: Paid calls are off" in ask(visit(root))
    assert not server.requests


def test_only_the_button_on_the_boards_own_page_buys(root, visit, server):
    board = visit(root, run_paid=True)
    form = {"text": "fee 1\n", "ask": "1", "arm": "whole"}
    board.client.get("/kits/bills/try", query_string=form)
    board.client.post("/kits/bills/try", data=form, headers={"Origin": "http://other.invalid"})
    board.post(text="fee 1\n", arm="whole")
    assert "keyword is a floor" in ask(board, arm="keyword")
    assert not server.requests


def test_a_reply_is_bought_once_and_kept_out_of_the_committed_cache(root, visit, server):
    committed = sorted((root / "snapshots").rglob("*"))
    board = visit(root, run_paid=True)
    said = ask(board)
    assert "Bought 1 reply in 1 call" in said
    assert ANSWER in said
    assert "No call was needed" in ask(board)
    assert len(server.requests) == len(list((root / ".harness/replies").rglob("*.json"))) == 1
    assert sorted((root / "snapshots").rglob("*")) == committed


@pytest.mark.parametrize(
    ("caps", "limits"),
    [({"max_calls": 2}, ""), ({"max_usd": 0.0062}, ""), ({}, "[limits]\nmax_calls = 2\n")],
)
def test_caps_hold_over_all_clicks_even_at_once(root, visit, server, caps, limits):
    with (root / "harness.toml").open("a") as file:
        file.write(limits)
    board = visit(root, run_paid=True, **caps)
    with ThreadPoolExecutor(4) as pool:
        pages = list(pool.map(lambda fee: ask(board, fee), range(1, 5)))
    assert len(server.requests) == sum("Bought 1 reply" in page for page in pages) == 2


@pytest.mark.parametrize("cap", [{"max_calls": 1}, {"max_usd": 0.000001}])
def test_a_cap_in_mid_click_is_known_in_any_words(root, visit, server, monkeypatch, cap):
    monkeypatch.setattr(CapReached, "__str__", lambda _: "Other words.")
    said = visit(root, run_paid=True, **cap).post(text="fee 1\na\nb\n", ask="1", arm="reader")
    assert "still to buy. The board has reached its cap" in said
    assert "Other words." not in said


def test_a_failed_call_is_shown_and_counted(root, visit, server):
    from support.loopback import status

    server.fault = status(400)
    said = ask(visit(root, run_paid=True, max_calls=1))
    assert "scripted 400" in said
    assert "reached its cap of 1 call" in said


def test_a_purchase_that_breaks_off_ends_the_buying(root, visit, server, monkeypatch):
    from harness import InputError

    def broken(*_, **__):
        raise InputError("the disk is gone")

    monkeypatch.setattr("harness.run.case_buyer.Buyer.buy", broken)
    assert "A purchase broke off" in ask(visit(root, run_paid=True))


def test_with_no_model_the_button_says_so(root, visit):
    (root / "harness.toml").write_text('[kits.bills]\nmodule = "bills_kit"\n')
    assert "Ask the model No model is set" in visit(root, run_paid=True).text("/kits/bills/try")
