import asyncio
import gc
import pickle
import re
import runpy
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from pathlib import Path

import pytest

import harness
from harness import Confident, Floor, Prediction
from harness.arms.chain import Elsewhere, Routed
from harness.core.pack import KeyedPack
from harness.core.routing import Gate
from harness.run.options import BuyOptions
from support import tickets
from support.loopback import Loopback
from support.manual import DOCS

BILLING, TECHNICAL = {"queue": "billing"}, {"queue": "technical"}
COLUMNS = ["answer", "confidence", "answered_by", "unfamiliar", "send_to", "error"]


@pytest.fixture(autouse=True)
def _elsewhere(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def server(monkeypatch):
    with Loopback(tickets.right_reply) as fake:
        for name, value in fake.environ(model="gpt-4o-mini").items():
            monkeypatch.setenv(name, value)
        yield fake


def doubting(pack):
    if "boom" in pack.text:
        raise ValueError("boom")
    return Confident(tickets.keywords(pack), 0.1 if "refund" in pack.text else 0.9)


FLOOR = Floor("keywords", doubting)


def floor():
    return harness.load(tickets.kit(FLOOR), "keywords")


def chain(last=tickets.WHOLE, **options):
    """The floor, and `last` for what is about a refund."""
    answerer = harness.load(tickets.kit(FLOOR, tickets.WHOLE), "whole", run_paid=False).answerer
    declared = harness.Chain("both", FLOOR, tickets.WHOLE)
    routed = Routed(declared, [FLOOR, last], None, {}, [Gate(0.5)])
    buying = BuyOptions(max_calls=9, progress=False)
    return harness.Predictor(type(answerer)(**vars(answerer) | {"arm": routed}), buying, **options)


def test_a_bad_row_fails_alone():
    good, crashed, number, odd, last = floor().predict(
        ["a charge", "boom", 7, {"text": object()}, {"text": "a crash"}]
    )
    assert good == Prediction(BILLING, 0.9, "keywords")
    assert last.answer == TECHNICAL
    assert [one.answer for one in (crashed, number, odd)] == [None] * 3
    assert ("boom" in crashed.error, "int" in number.error, "text" in odd.error) == (True,) * 3
    assert floor().predict([]) == []
    assert floor().predict(iter(["a charge"])) == [good]


def test_one_row_and_many_are_not_taken_for_each_other():
    import pandas

    frame = pandas.DataFrame({"text": ["a charge"]})
    for many in (["a charge"], frame, frame["text"]):
        with pytest.raises(harness.InputError, match="predict"):
            floor()(many)
    for one in ("a charge", {"text": "a charge"}, frame.iloc[0], None):
        with pytest.raises(harness.InputError, match="list"):
            floor().predict(one)
    assert floor()(frame.iloc[0]) == BILLING


def test_a_pandas_frame_keeps_its_index_and_its_blank_rows():
    import pandas

    frame = pandas.DataFrame({"text": ["a charge", None, "boom", "a crash"]}, index=[9, 2, 2, 5])
    predicted = floor().predict(frame)
    assert (list(predicted), list(predicted.index)) == (COLUMNS, [9, 2, 2, 5])
    assert list(predicted["answer"]) == [BILLING, None, None, TECHNICAL]
    assert list(predicted["error"].notna()) == [False, True, True, False]
    assert "empty" in predicted["error"].iloc[1]
    assert floor().predict(frame["text"])["answer"].equals(predicted["answer"])
    assert floor().predict(frame[:0]).dtypes.equals(predicted.dtypes)


def test_a_polars_frame_gives_one():
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame({"text": ["boom", "a charge"]})
    predicted = floor().predict(frame)
    assert predicted.columns == COLUMNS
    assert predicted["answer"].to_list() == [None, BILLING]
    assert floor().predict(frame[:0]).drop("answer").schema == predicted.drop("answer").schema


def test_polars_changes_no_answer_to_make_a_column(server):
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame({"text": ["a charge", "a refund"]})
    predictor = chain(Elsewhere("log"), then=lambda row: {"queue": 7})
    assert predictor.predict(frame)["answer"].to_list() == [BILLING, {"queue": 7}]


def test_what_then_gives_has_the_shape_of_a_free_answer(server):
    assert chain(Elsewhere("log"), then=lambda _: " Billing")("a refund") == BILLING
    for given in (None, object(), ["billing", "technical"]):
        [one] = chain(Elsewhere("log"), then=lambda _, given=given: given).predict(["a refund"])
        assert (one.answer, one.send_to, "then returned" in one.error) == (None, "log", True)


def test_arrow_columns_keep_their_types_when_they_are_empty():
    pyarrow = pytest.importorskip("pyarrow")
    good, bad = (floor().predict(pyarrow.table({"text": [t]})) for t in ("a charge", "boom"))
    assert good.column_names == COLUMNS
    assert good.drop_columns("answer").schema == bad.drop_columns("answer").schema


def test_a_row_needs_no_id():
    rows = [{"id": blank, "text": "a charge"} for blank in (None, "", float("nan"))]
    assert [one.answer for one in floor().predict(rows)] == [BILLING] * 3


def test_load_names_what_is_wrong_with_its_arguments():
    Path("file").touch()
    for place, said in [("typo", "no folder"), (Path("typo"), "no folder"), ("file", "a file")]:
        with pytest.raises(harness.InputError, match=said):
            harness.load(place)
    with pytest.raises(harness.InputError, match="then"):
        harness.load(tickets.kit(FLOOR), "keywords", then="gpt")


def test_typed_cells_are_read_as_the_training_file_s_were(tmp_path):
    import pandas

    (tmp_path / "harness.toml").write_text(
        'version = 1\n[kits.tickets]\nmodule = "unused"\npacks = "old.csv"\nlabels = ["queue"]\n'
    )
    (tmp_path / "old.csv").write_text(
        "id,text,day,count,queue\na,one,2025-03-04,3,billing\nb,two,,,technical\n"
    )
    seen = []
    kit = tickets.kit(Floor("sees", lambda pack: seen.append(pack.text) or BILLING))
    predictor = harness.load(kit, "sees")
    trained_on = [pack.text for pack in predictor.answerer.project.corpus("tickets").packs]
    cells = {"count": [3, None], "extra": [1, 2], "text": ["one", "two"]}
    frame = pandas.DataFrame(cells | {"day": [datetime(2025, 3, 4), None]})
    polars = pytest.importorskip("polars").DataFrame(cells | {"day": [date(2025, 3, 4), None]})
    for rows in (frame, frame.convert_dtypes(), frame.to_dict("records"), polars):
        seen.clear()
        predictor.predict(rows)
        assert seen == trained_on
    assert all("day" in error for error in predictor.predict(frame.drop(columns="day"))["error"])


def test_a_chain_buys_only_what_it_passes_on(server):
    rows = ["a charge", "a refund", "a refund"]
    assert [one.send_to for one in chain().predict(rows)] == [None, "whole", "whole"]
    assert not server.requests
    predictions = chain(run_paid=True).predict(rows)
    assert [one.answered_by for one in predictions] == ["keywords", "whole", "whole"]
    assert ([one.answer for one in predictions], len(server.requests)) == ([BILLING] * 3, 1)


def test_a_row_for_a_person_is_sent_on_or_given_to_then(server):
    alone = chain(Elsewhere("review"))
    assert alone.predict(["a refund"]) == [Prediction(send_to="review")]
    with pytest.raises(harness.InputError, match="then="):
        alone("a refund")
    together = threading.Barrier(2, timeout=30)

    def then(row):
        together.wait()
        return {"queue": {"a refund": "billing"}[row]}

    asked, failed = chain(Elsewhere("review"), then=then, own_concurrency=2).predict(
        ["a refund", "no refund"]
    )
    assert asked == Prediction(BILLING, answered_by="review")
    assert (failed.answer, failed.send_to, "KeyError" in failed.error) == (None, "review", True)


def overlapping(server, calls):
    together = threading.Barrier(calls, timeout=30)

    def respond(body):
        together.wait()
        return tickets.right_reply(body)

    server.respond = respond


def test_a_batch_s_calls_overlap_within_the_cap(server):
    overlapping(server, 3)
    predictor = harness.load(tickets.kit(), "whole", max_calls=3)
    predictions = predictor.predict([f"{n} charge" for n in range(5)])
    assert [one.answer for one in predictions] == [BILLING] * 3 + [None] * 2
    assert "max_calls" in predictions[-1].error
    assert (predictor("0 charge"), len(server.requests)) == (BILLING, 3)


def test_sixteen_threads_overlap_within_the_cap_and_buy_an_input_once(server):
    overlapping(server, 16)
    predictor = harness.load(tickets.kit(), "whole", max_calls=21)

    def in_threads(rows):
        with ThreadPoolExecutor(16) as threads:
            return [one.answer for [one] in threads.map(predictor.predict, ([r] for r in rows))]

    assert in_threads(f"{n} charge" for n in range(16)) == [BILLING] * 16
    server.respond = tickets.right_reply
    assert (in_threads(["a crash"] * 8), len(server.requests)) == ([TECHNICAL] * 8, 17)
    assert in_threads(f"{n} refund" for n in range(16)).count(BILLING) == 4
    assert len(server.requests) == 21


def test_it_buys_inside_a_running_loop(server):
    async def handler():
        return harness.load(tickets.kit(), "whole", max_calls=1)("a charge")

    assert asyncio.run(handler()) == BILLING


def test_it_keeps_nothing_of_the_rows_that_it_has_answered(server):
    predictor = chain(run_paid=True)
    predictor.predict(["a kept charge", "a kept refund"])
    gc.collect()
    packs = [one for one in gc.get_objects() if type(one) is KeyedPack]
    assert not [pack for pack in packs if pack.text.startswith("a kept ")]


def test_a_copy_never_spends_and_needs_no_file_or_heavy_library(server, tmp_path):
    kit = tickets.kit(*harness.auto_floors(), tickets.WHOLE)
    copies = [harness.load(kit, "whole", max_calls=5, then=lambda row: BILLING)]
    result = harness.evaluate(kit, tickets.tickets(), arms="learned")
    copies.append(harness.load(result.save("router", "learned")))
    pickled = pickle.dumps(copies)
    shutil.rmtree("router")
    code = """
import pickle, sys
paid, free = (copy.predict(["a charge"])[0] for copy in pickle.load(sys.stdin.buffer))
heavy = {"pytest", "flask", "sklearn", "httpx", "pandas"} & sys.modules.keys()
print(paid.send_to, free.answer["queue"], *heavy)
"""
    (elsewhere := tmp_path / "elsewhere").mkdir()
    said = subprocess.check_output([sys.executable, "-c", code], input=pickled, cwd=elsewhere)
    assert (said.split(), server.requests) == ([b"whole", b"billing"], [])


def test_the_manual_s_web_service_answers():
    result = harness.evaluate(
        tickets.kit(*harness.auto_floors()), tickets.tickets(), arms="learned"
    )
    result.save("router", "learned")
    page = (DOCS / "shipping.md").read_text("utf-8")
    Path("service.py").write_text(re.search(r"`service.py`:\s+```python\n(.*?)```", page, re.S)[1])
    client = runpy.run_path("service.py")["app"].test_client()
    good, bad = client.post("/predict", json=["ticket 99 crash", {"wrong": None}]).json
    assert (good["answer"], good["answered_by"], bad["answer"]) == (TECHNICAL, "learned", None)
    assert "text" in bad["error"]
    assert client.post("/predict", json="a crash").status_code == 400
