import json
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Literal

import pytest
from pydantic import BaseModel

from harness import Dataset, Floor, InputError, Kit, Recorded, evaluate
from support.tickets import KEYWORDS, arms_of, keywords, kit, tickets


def right(**more):
    return [{"id": row["id"], "queue": row["queue"], **more} for row in tickets()]


def run(answers, data=None, **options):
    return evaluate(kit(KEYWORDS, Recorded("logs", answers, **options)), data or tickets())


def own_rows(result):
    return [row for row in result.rows if row.arm == "logs"]


def test_fields_and_raw_replies_are_graded_with_no_ledger(tmp_path):
    raw = ['Sure: {"queue": "Billing"}', "**technical**", "I cannot say."]
    lines = [{"id": f"T{n:03}", "reply": reply, "confidence": 0} for n, reply in enumerate(raw)]
    Path("log.jsonl").write_text("\n".join(map(json.dumps, [*lines, right()[3]])))
    rows = own_rows(run("log.jsonl"))
    assert [(row.status, [c.ok for c in row.checks]) for row in rows[:5]] == [
        ("answered", [True]),
        ("answered", [True]),
        ("unreadable", [False]),
        ("answered", [True]),
        ("unmeasured", []),
    ]
    assert rows[0].confidence == 0
    from harness.calls.ledger import ledger_path

    assert not ledger_path().exists()


def test_a_column_of_the_data_is_hidden_from_every_other_arm():
    seen = []
    spy = Floor("spy", lambda pack: seen.append(f"{pack.text} {pack.doc}") or keywords(pack))
    data = [row | {"before": row["queue"].upper() * (row["id"] != "T001")} for row in tickets()]
    result = evaluate(kit(spy, Recorded("logs", "before")), data)
    assert [row.pack for row in own_rows(result) if row.status != "answered"] == ["T001"]
    assert arms_of(result)["logs"]["score"] == 1
    assert not any("BILLING" in text for text in seen)


@pytest.mark.parametrize(
    ("more", "options", "paid", "usd"),
    [
        ({}, {}, True, None),
        ({"usd": "$0.002"}, {}, True, 2),
        ({"usd": "0,002 $", "confidence": "#N/A"}, {}, True, 2),
        ({"usd": float("nan")}, {}, True, None),
        ({}, {"usd_per_pack": 0.003}, True, 3),
        ({}, {"usd_per_pack": 0}, False, 0),
        ({"input_tokens": 1000, "output_tokens": 100}, {"model": "gpt-4o-mini"}, True, 0.21),
        ({"input_tokens": 1000, "output_tokens": 100}, {"model": "unlisted"}, True, None),
    ],
)
def test_its_cost_for_a_thousand(more, options, paid, usd):
    arm = arms_of(run(right(**more), **options))["logs"]
    assert (arm["paid"], arm["usd_per_1000"]) == (paid, pytest.approx(usd))


@pytest.mark.parametrize(
    ("answers", "said"),
    [
        (right() + right()[:1], "T000 is repeated"),
        ([{"id": "X1", "queue": "billing"}], "no id is that of a pack"),
        ([{"queue": "billing"}], "no `id` column"),
        ([{"id": "T000", "team": "billing"}], "no column is named reply"),
        (right(usd="cheap"), "usd of T000"),
        ("missing.csv", "missing.csv"),
        ("txet", "text"),
    ],
)
def test_bad_answers_are_named(answers, said):
    with pytest.raises(InputError, match=said):
        run(answers)


def test_a_log_that_holds_the_key_too_is_scored_on_its_replies():
    result = run(right(reply="billing")[1:] + right(reply="")[:1])
    assert (arms_of(result)["logs"]["packs"], arms_of(result)["logs"]["score"]) == (11, 7 / 11)
    assert any("on its reply column" in said for said in result.to_dict()["warnings"])


@pytest.mark.parametrize(("ours", "theirs"), [("{}", "{}.0"), ("{}.0", "{}")])
def test_whole_numbers_match_however_a_data_frame_wrote_them(ours, theirs):
    data = [row | {"id": ours.format(n)} for n, row in enumerate(tickets())]
    answers = [row | {"id": theirs.format(n)} for n, row in enumerate(right())]
    assert arms_of(run(answers, data))["logs"]["packs"] == 12
    with pytest.raises(InputError, match="repeated"):
        run([*answers, answers[0] | {"id": ours.format(0)}], data)


@pytest.mark.parametrize(
    ("day", "total"),
    [
        (["03/04/2025", "25/04/2025"], ["1,234", "2,50"]),
        (["04/03/2025", "04/25/2025"], ["1.234", "2.5"]),
    ],
)
def test_the_other_recorded_answers_settle_a_value_with_two_readings(day, total):
    class Receipt(BaseModel):
        day: date
        total: Decimal

    data = [
        {"id": "a", "text": "one", "day": "2025-04-03", "total": "1.2340"},
        {"id": "b", "text": "two", "day": "2025-04-25", "total": "2.50"},
    ]
    log = [{"id": id, "day": d, "total": t} for id, d, t in zip("ab", day, total, strict=True)]
    receipts = Kit(
        name="receipts", answer=Receipt, arms=(Floor("none", lambda _: {}), Recorded("logs", log))
    )
    rows = own_rows(evaluate(receipts, data))
    assert [[check.ok for check in row.checks] for row in rows] == [[True, True]] * 2


def in_codes(column="queue", form="{}"):
    return [{"id": row["id"], column: form.format(row["queue"][0] * 2)} for row in tickets()]


@pytest.mark.parametrize(
    "log",
    [
        in_codes(),
        in_codes("reply"),
        in_codes("reply", '{{"queue": "{}"}}'),
    ],
)
def test_other_words_stop_the_run_until_they_are_mapped(log):
    with pytest.raises(InputError, match="--map bb=billing"):
        run(log)
    assert arms_of(run(log, map={"BB": "billing", "tt": "Technical"}))["logs"]["score"] == 1


def test_a_mapped_word_is_found_in_prose():
    log = in_codes("reply", "After some thought I would say **{}** for this one.")
    with pytest.raises(InputError, match="--map"):
        run(log)
    assert arms_of(run(log, map={"bb": "billing", "tt": "technical"}))["logs"]["score"] == 1


def test_one_other_word_for_one_label_stops_the_run():
    data = [row | {"old": row["queue"].replace("technical", "bug")} for row in tickets(24)]
    with pytest.raises(InputError, match="--map bug=technical"):
        run("old", data)


def test_a_map_must_lead_to_a_label():
    with pytest.raises(InputError, match="no label 'biling'"):
        run(in_codes(), map={"bb": "biling"})


def test_the_items_of_a_list_are_mapped():
    class Tags(BaseModel):
        tags: set[Literal["red", "blue"]]

    data = [{"text": "one", "tags": "red; blue", "old": "R; B"}]

    def score(**options):
        arms = (Floor("none", lambda _: {}), Recorded("logs", "old", **options))
        return arms_of(evaluate(Kit(name="tags", answer=Tags, arms=arms), data))["logs"]["score"]

    with pytest.raises(InputError, match="--map R="):
        score()
    assert score(map={"R": "red", "B": "blue"}) == 1


@pytest.mark.parametrize(
    ("column", "cells"),
    [("prediction", ["billing"] * 12), ("v2", ["billing", "technical"] * 6), ("said", "ab" * 6)],
)
def test_a_copy_of_the_key_is_not_scored_as_the_model(column, cells):
    with pytest.raises(InputError, match=f"copy of the key, with the answers in `{column}`"):
        run([row | {column: cell} for row, cell in zip(right(), cells, strict=True)])


def test_a_column_of_true_labels_beside_the_answers_is_left_alone():
    log = [row | {"queue": "billing", "gold": row["queue"], "model": "gpt"} for row in right()]
    billing = sum(row["queue"] == "billing" for row in right())
    assert arms_of(run(log))["logs"]["score"] == billing / 12


@pytest.mark.parametrize("theirs", ["Ticket No", "id"])
def test_a_log_joins_by_the_datasets_id_column(theirs):
    data = [{"Ticket No": row.pop("id"), **row} for row in map(dict, tickets())]
    log = [{theirs: row["id"], "queue": row["queue"]} for row in right()]
    assert arms_of(run(log, Dataset(data, id="Ticket No")))["logs"]["packs"] == 12


def test_a_log_with_semicolons_has_decimal_commas():
    lines = [f"{row['id']};{row['queue']};0,125" for row in right()]
    Path("log.csv").write_text("\n".join(["id;queue;usd", *lines]))
    assert arms_of(run("log.csv"))["logs"]["usd_per_1000"] == pytest.approx(125)


def test_a_logged_reply_that_was_cut_off_is_not_read():
    log = [{"id": row["id"], "reply": json.dumps(row)} for row in right()]
    log[0]["finish_reason"] = "length"
    assert [row.status for row in own_rows(run(log))[:2]] == ["unreadable", "answered"]


def test_a_column_that_mostly_cannot_be_read_stops_the_run():
    class Due(BaseModel):
        day: date

    data = [{"text": f"bill {n}", "day": f"2026-03-1{n}", "old": f"4609{n}"} for n in range(1, 4)]
    arms = (Floor("none", lambda _: {}), Recorded("logs", "old"))
    with pytest.raises(InputError, match="3 of 3 cannot be read as a date"):
        evaluate(Kit(name="due", answer=Due, arms=arms), data)


@pytest.mark.parametrize("finish", ["length", "model_length", "model_context_window_exceeded"])
def test_a_logged_reply_that_was_cut_off_gives_nothing(finish):
    cut = {"id": "T000", "reply": 'Maybe {"queue": "billing"} but', "finish_reason": finish}
    assert own_rows(run([cut, *right()[1:]]))[0].status == "unreadable"


def test_a_field_named_like_a_figure_is_an_answer():
    class Rating(BaseModel):
        confidence: Literal["low", "high"]

    levels = ["low", "high"] * 3
    rows = [{"id": n, "text": f"claim {n}", "confidence": level} for n, level in enumerate(levels)]
    log = Recorded("logs", [{"id": n, "confidence": "low"} for n in range(6)])
    arms = [Floor("high", lambda pack: {"confidence": "high"}), log]
    result = evaluate(Kit(name="claims", answer=Rating, arms=arms), rows)
    assert [row.checks[0].ok for row in own_rows(result)] == [True, False] * 3
