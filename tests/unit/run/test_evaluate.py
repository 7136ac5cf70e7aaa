import asyncio
import doctest
import json
import subprocess
import sys
from pathlib import Path

import pytest

import harness
from harness import Confident, Dataset, Floor, InputError, PaidFunction, Unreadable, evaluate
from harness.calls.budget import CAP_REACHED
from support.loopback import Loopback
from support.tickets import KEYWORDS, arms_of, keywords, kit, models, right_reply, tickets

SCRIPT = """
from typing import Literal
from pydantic import BaseModel
import harness

class Ticket(BaseModel):
    queue: Literal["billing", "technical"]

floor = harness.Floor("words", lambda p: {"queue": "billing" if "WORD" in p.text else "technical"})
result = harness.evaluate(harness.Kit(name="t", answer=Ticket, arms=[floor]), "t.csv")
result
"""
CSV = "text,queue\na charge,billing\na charge too,billing\na refund,billing\na crash,technical\n"


@pytest.fixture
def server():
    with Loopback(right_reply) as loopback:
        yield loopback


def test_a_script_in_an_empty_folder_loads_no_pytest_and_writes_nothing(tmp_path):
    Path("t.csv").write_text(CSV)
    loaded = "import sys; print({'pytest', 'syrupy', 'httpx', 'sklearn'} & {*sys.modules})"
    script = f"{SCRIPT.replace('WORD', 'charge')}\nprint(result)\n{loaded}"
    said = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "75.0%" in said
    assert said.endswith("set()\n")
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


@pytest.mark.slow
def test_a_real_kernel_shows_html_and_scores_an_edited_floor_again():
    from jupyter_client.manager import run_kernel

    Path("t.csv").write_text(CSV)
    shown = []
    with run_kernel() as kernel:
        for word in ("charge", "refund"):
            cell = SCRIPT.replace("WORD", word)
            kernel.execute_interactive(cell, output_hook=shown.append, timeout=60)
    pages = [m["content"]["data"]["text/html"] for m in shown if m["msg_type"] == "execute_result"]
    assert ["75.0%" in page for page in pages] == [True, False]
    assert "50.0%" in pages[1]


@pytest.mark.parametrize("name", harness.__all__)
def test_the_examples_in_the_docstrings_run(name):
    runner = doctest.DocTestRunner()
    for test in doctest.DocTestFinder(recurse=False).find(getattr(harness, name), name):
        assert runner.run(test).failed == 0


def test_nothing_is_bought_without_run_paid_and_nothing_twice_with_it(server):
    unpaid = evaluate(kit(), tickets(), models=models(server))
    assert {row.status for row in unpaid.rows if row.arm == "whole"} == {"unmeasured"}
    assert (unpaid.decision[:2], server.requests) == (("no verdict", "keywords"), [])

    with pytest.warns(UserWarning, match="max_calls=5. Run again, with a higher max_calls "):
        capped = evaluate(kit(), tickets(), models=models(server), run_paid=True, max_calls=5)
    assert "--" not in capped.receipt + capped.stopped
    [stop] = [notice for notice in capped.to_dict()["notices"] if notice["code"] == CAP_REACHED]
    assert (stop["args"]["setting"], stop["args"]["cap"]) == ("max_calls", 5)
    assert str(capped).count("max_calls=5") == 1
    assert len(server.requests) == 5
    for run_paid in (True, True, False):
        result = evaluate(kit(), tickets(), models=models(server), run_paid=run_paid)
        assert (arms_of(result)["whole"]["score"], len(server.requests)) == (1, 12)
    assert Path(".harness/.gitignore").read_text() == "*\n"
    assert len(list(Path(".harness/replies/fake-1").glob("*.json"))) == 12


def test_async_arms_and_buying_work_inside_a_running_loop(server):
    async def slowly(pack):
        await asyncio.sleep(0)
        return Confident(keywords(pack), 0.25)

    arms = [Floor("slowly", slowly), PaidFunction("vendor", slowly, version="1"), kit().arms[1]]

    async def main():
        return evaluate(kit(*arms), tickets(3), models=models(server), run_paid=True)

    rows = asyncio.run(main()).rows
    assert {(row.arm, row.status, row.confidence) for row in rows} == {
        ("slowly", "answered", 0.25),
        ("vendor", "answered", 0.25),
        ("whole", "answered", None),
    }


def test_a_paid_function_goes_by_id_and_an_unreadable_answer_is_paid_once():
    calls = []

    def by_id(pack):
        calls.append(pack.id)
        if pack.id == "c":
            raise Unreadable("no JSON")
        return {"queue": {"a": "billing", "b": "technical"}[pack.id]}

    rows = [{"id": id, "text": "same", "queue": "billing"} for id in "abc"]
    for _ in range(2):
        arm = PaidFunction("vendor", by_id, version="1")
        result = evaluate(kit(KEYWORDS, arm), rows, arms="vendor", run_paid=True)
    found = [(row.status, row.answer) for row in result.rows if row.arm == "vendor"]
    answered = [("answered", {"queue": queue}) for queue in ("billing", "technical")]
    assert (found, sorted(calls)) == ([*answered, ("unreadable", None)], ["a", "b", "c"])


def test_a_paid_arm_can_be_the_incumbent():
    today = PaidFunction("today", keywords, version="1", role="incumbent")
    result = evaluate(kit(KEYWORDS, today), tickets(), run_paid=True)
    assert [(arm["name"], arm["paid"]) for arm in result.to_dict()["arms"]].count(("today", True))


def test_a_cut_off_reply_is_said_to_be_one(server):
    server.respond, server.fault = (lambda body: '{"queue": "bil'), "length"
    result = evaluate(kit(), tickets(1), models=models(server), run_paid=True)
    [row] = [row for row in result.rows if row.arm == "whole"]
    assert row.status == "unreadable"
    assert "cut off at its ceiling of 32 tokens" in row.detail


def test_a_limit_takes_the_first_packs_and_a_sample_is_seeded():
    def ids(**options):
        return [row.pack for row in evaluate(kit(KEYWORDS), tickets(60), **options).rows]

    assert ids(limit=3) == ["T000", "T001", "T002"]
    assert ids(sample_packs=5) == ids(sample_packs=5) != ids(limit=5)
    assert len(ids(sample_packs=5)) == 5


def test_the_result_as_a_frame_and_as_files():
    data = Dataset(
        [{"body": t["text"], "to": t["queue"]} for t in tickets()], labels={"queue": "to"}
    )
    result = evaluate(kit(KEYWORDS), data)
    frame = result.to_pandas()
    assert (len(frame), frame["right"].sum()) == (12, 8)
    assert set(frame[~frame["right.queue"]]["key.queue"]) == {"billing"}
    assert "66.7%" in result.write("out").read_text()
    assert json.loads(Path("out/tickets.json").read_text()) == result.to_dict()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"data": [{"text": "a", "queue": "sales"}]}, "sales"),
        ({"data": "nowhere.csv"}, "nowhere.csv"),
        ({"data": None}, "give evaluate the data"),
        ({"models": "gpt"}, "no model is named 'gpt'"),
        ({"arms": "rules"}, "no arm is named 'rules'"),
        ({"run_paid": True}, "no model is set"),
        ({"stakes": harness.Stakes(wrong={"qeue": 5})}, "did you mean queue"),
        (
            {"stakes": harness.Stakes(mistakes={("queue", "biling", "technical"): 5})},
            "mean billing",
        ),
        ({"limit": 0}, "1 or more"),
        ({"margin": 2}, "0.02"),
        ({"max_usd": float("nan")}, "amount of dollars"),
    ],
)
def test_bad_input_is_named(options, said):
    with pytest.raises(InputError, match=said):
        evaluate(kit(), **{"data": tickets()} | options)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"max_usd": -1}, "max_usd must be"),
        ({"concurrency": 0}, "concurrency must be"),
        ({"until_decided": True, "batch_api": True}, "until_decided would"),
        ({"until_decided": True, "limit": 2}, "leave out limit, sample_packs"),
    ],
)
def test_a_mistake_names_the_argument_and_no_flag(server, options, named):
    with pytest.raises(InputError, match=named) as raised:
        evaluate(kit(), tickets(), models=models(server), run_paid=True, **options)
    assert "--" not in str(raised.value)


def with_column(name, cell, labels="queue"):
    return [{"text": r["text"], labels: r["queue"], name: cell(r["queue"])} for r in tickets(40)]


@pytest.mark.parametrize(
    ("data", "column"),
    [
        (with_column("routed_to", str.upper), "routed_to"),
        (Dataset(with_column("label", len, "label_text"), labels="label_text"), "label"),
        (Dataset(with_column("team_id", len, "team"), labels={"queue": "team"}), "team_id"),
        (with_column("queue_code", len), "queue_code"),
    ],
)
def test_a_column_that_holds_the_key_reaches_no_arm(data, column):
    seen = set()
    found = evaluate(kit(Floor("spy", lambda pack: seen.update(pack.doc) or {})), data).to_dict()
    left_out = [n["args"]["column"] for n in found["notices"] if n["code"] == "column-left-out"]
    assert (seen, left_out) == ({"text"}, [column])


def test_a_key_that_is_not_named_stops_the_run():
    with pytest.raises(InputError, match=r"the column Label .* `inputs`"):
        evaluate(kit(KEYWORDS), [{"text": r["text"], "Label": r["queue"]} for r in tickets()])


def test_a_column_that_is_chosen_is_an_input_with_a_warning():
    chosen = Dataset(with_column("routed_to", str), inputs=["text", "routed_to"])
    assert "The column" in "".join(evaluate(kit(KEYWORDS), chosen).to_dict()["warnings"])
    unrelated = evaluate(kit(KEYWORDS), with_column("label", lambda _: "inbox"))
    assert "The column" not in "".join(unrelated.to_dict()["warnings"])
