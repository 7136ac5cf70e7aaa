import pytest

from harness.report.pages import render
from support.runs import row, rows, run


def cascaded(floor, model, sent):
    cascade = [
        row("cascade", n, n in model) if n in sent else row("cascade", n, n in floor, calls=())
        for n in range(100)
    ]
    return run(rows("strict", floor, 100), rows("reader", model, 100), cascade, packs=100)


def advice(made):
    return (
        render([made])["toy.md"].partition("## Which documents need a model")[2].splitlines()[2:5]
    )


def test_each_side_of_the_trigger_sets_the_model_against_the_bar():
    kept, sent, _ = advice(cascaded(range(50), range(10, 95), sent=range(40, 100)))
    assert "40/40, the model 30/40" in kept
    assert "10/60, the model 55/60" in sent


@pytest.mark.parametrize(
    ("floor", "model", "kept", "sent"),
    [
        (range(50), range(10, 95), "can go to free code", "should go to the model"),
        (range(50), range(52), "can go to free code", "may need the model"),
        (range(90), range(50), "can go to free code", "can go to free code"),
        (range(10), range(100), "should go to the model", "should go to the model"),
    ],
)
def test_the_advice_follows_the_scores_and_the_verdict(floor, model, kept, sent):
    first, second, cost = advice(cascaded(floor, model, sent=range(40, 100)))
    assert kept in first
    assert sent in second
    assert "$0.60" in cost
    assert "$1 to send all" in cost


def test_a_cascade_that_sends_every_pack_has_one_side():
    sent, cost = filter(None, advice(cascaded(range(50), range(95), sent=range(100))))
    assert "50/100, the model 95/100" in sent
    assert "to send all" not in cost


def test_there_is_no_advice_without_a_cascade_that_ran_in_full():
    floor, model = rows("strict", range(20)), rows("reader", range(40))
    assert advice(run(floor, model)) == []
    assert advice(run(floor, model, rows("cascade", range(5), 5))) == []
