"""Stakes that are typed on the board give what `harness accept` gives with the same lines."""

import random
import re
import shutil
import tomllib
from html import unescape
from urllib.parse import urlencode

import pytest

from .conftest import Visitor, record

KIT = """
from collections import Counter
from typing import Literal
from pydantic import BaseModel
import harness as h

class Answer(BaseModel):
    queue: Literal["billing", "other"]

GPT = h.Recorded("gpt", "gpt.csv", usd_per_pack=0.02)

def count_words(packs):
    seen = Counter((pack.text.split()[-3], pack.key["queue"]) for pack in packs)

    def answer(pack):
        votes = {q: seen[pack.text.split()[-3], q] + 1 for q in ("billing", "other")}
        best = max(votes, key=votes.get)
        chance = votes[best] / sum(votes.values())
        return h.Confident({"queue": best}, chance, {"queue": chance})

    return answer

# Both are quick to fit, and the answer of `commonest` follows the ratios of the prices.
COMMONEST, LEARNED = h.auto_floors()[0], h.Trained("learned", count_words)
CHAINS = [
    h.Cascade("both", LEARNED, GPT),
    h.Cascade("lazy", COMMONEST, GPT),
    h.Chain("checked", LEARNED, GPT, h.Review(0.5)),
]
KIT = h.Kit(name="desk", answer=Answer, arms=[COMMONEST, LEARNED, GPT, *CHAINS])
"""
SETTINGS = '[kits.desk]\nmodule = "desk_kit"\npacks = "desk.csv"\ncurrent = "none"\n'
MISSED, RAISED = 'cost["queue", "billing", "other"]', 'cost["queue", "other", "billing"]'


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A third of the tickets are vague, and the log is wrong on one in twelve."""
    root, draw = tmp_path_factory.mktemp("desk"), random.Random(0)
    words = {"billing": ["invoice", "refund", "charge"], "other": ["login", "crash", "slow"]}
    rows, log = ["id,text,queue"], ["id,queue"]
    for n in range(90):
        queue, wrong = draw.sample(list(words), 2)
        told = draw.choice(words[queue]) if n % 3 else "problem"
        rows.append(f"T{n:03},about my {told} ref {draw.getrandbits(40):x},{queue}")
        log.append(f"T{n:03},{queue if n % 12 != 3 else wrong}")
    files = {"desk.csv": "\n".join(rows), "gpt.csv": "\n".join(log)}
    for name, text in (files | {"desk_kit.py": KIT, "harness.toml": SETTINGS}).items():
        (root / name).write_text(text)
    record(root, model=None, accept=True)
    return root


@pytest.fixture(scope="module")
def board(desk):
    return Visitor(desk)


@pytest.fixture(scope="module")
def state(desk):
    from harness.board.state import State

    return State(desk)


def files_of(root):
    kept = (path for path in root.rglob("*") if path.is_file())
    return {p: p.read_bytes() for p in kept if p.suffix not in (".npz", ".lock", ".pyc")}


@pytest.mark.parametrize(
    ("typed", "use"),
    [
        ({"volume": 1000, "wrong": 0.01}, "learned"),
        ({"volume": 50_000, "wrong": 0.4}, "both"),
        ({"volume": 1000, "wrong": 50}, "checked"),
        ({"volume": 2000, "wrong": 0.02, MISSED: 30}, "commonest"),
        ({"volume": 300, "wrong.queue": 3, RAISED: 12}, "checked"),
    ],
)
def test_typed_stakes_give_what_accept_gives(desk, board, state, tmp_path, typed, use):
    from harness.analysis.overview import analyse
    from harness.project import Project
    from harness.report.json_result import as_dict
    from harness.run.accepting import accepted_runs

    before, query = files_of(desk), urlencode(typed)
    html = board.html(f"/kits/desk/?{query}")
    assert files_of(desk) == before

    root = shutil.copytree(desk, tmp_path / "copy")
    lines = unescape(re.search(r"<pre>(.*?)</pre>", html, re.S)[1])
    (root / "harness.toml").write_text(SETTINGS + lines)
    assert tomllib.loads(lines)["kits"]["desk"]["stakes"]["volume"] == typed["volume"]
    record(root, model=None, accept=True)
    [accepted] = accepted_runs(Project(root))
    shown = state.view("desk", accepted.info.stakes).analysis
    expected = as_dict(analyse(accepted, shown.history))
    assert expected["decision"]["use"] == use
    assert as_dict(shown) | {"rows_per_second": {}} == expected
    saving = re.search(r"\$[\d,.]+ a month", expected["decision"]["why"])[0]
    assert saving in board.words(html)


@pytest.mark.parametrize("page", ["", "packs", "report", "history", "try", "label", "pack"])
def test_every_link_of_the_kit_keeps_typed_stakes_but_the_one_that_drops_them(board, page):
    own = "id=T001&" if page == "pack" else ""
    html = board.html(f"/kits/desk/{page}?{own}wrong=50")
    links = re.findall(r'<a [^>]*href="(/kits/desk/[^"]*)"[^>]*>([^<]*)', html)
    assert len(links) > 5
    dropping = {(unescape(url), text) for url, text in links if "wrong=50" not in url}
    assert dropping == {(f"/kits/desk/{page}?{own}".rstrip("?&"), "Drop them")}


def test_the_other_pages_are_at_the_typed_stakes(board):
    assert "differs from the record" not in board.text("/kits/desk/pack?id=T003&wrong=50")
    missed = {
        price: set(board.packs(urlencode({"misses": "commonest", "wrong": 1, price: 30}), "desk"))
        for price in (MISSED, RAISED)
    }
    assert len(missed[MISSED] ^ missed[RAISED]) == 90
    assert 'name="wrong" value="50"' in board.html("/kits/desk/packs?wrong=50")
    assert "gets every reviewed document right" in board.text("/kits/desk/?wrong=50")
    assert board.text("/kits/desk/report?wrong=50").count("checked") > board.text(
        "/kits/desk/report"
    ).count("checked")


def test_typed_stakes_go_through_the_overview(board):
    [there] = set(re.findall(r'href="(/\?[^"]*)"', board.html("/kits/desk/?wrong=50")))
    html = board.html(unescape(there))
    links = re.findall(r'href="(/kits/desk/[^"]*)"', html)
    assert links
    assert all("wrong=50" in link for link in links)
    assert '<a href="/">Drop them</a>' in html
    assert "Run checked" in board.words(html)
    assert "Run checked" not in board.text("/")


def test_the_label_pages_verdict_and_forms_are_at_the_typed_stakes(board):
    def verdict(html):
        return board.words(re.search(r'<p id="verdict">(.*?)</p>', html, re.S)[1])

    html = board.html("/kits/desk/label?wrong=50")
    assert "a month" in verdict(html)
    assert "a month" not in verdict(board.html("/kits/desk/label"))
    assert re.search(r'method="post" action="[^"]*wrong=50', html)


def test_at_the_same_ratios_no_floor_or_log_is_run_again(desk, monkeypatch):
    from harness.board.state import State
    from harness.core.stakes import Stakes
    from harness.run.evaluation import Evaluation

    state, graded, grade = State(desk), [], Evaluation.grade
    state.view("desk", Stakes(wrong=0.4))

    def counted(self, case, *rest):
        graded.append(case.arm.name)
        return grade(self, case, *rest)

    monkeypatch.setattr(Evaluation, "grade", counted)
    state.view("desk", Stakes(wrong=0.4, volume=7))
    assert graded == []
    state.view("desk", Stakes(wrong=0.01))
    assert graded
    assert set(graded) <= {"both", "lazy", "checked"}


def test_a_label_that_the_kit_lacks_is_refused_as_in_the_settings(board):
    query = urlencode({'cost["queue", "biling", "other"]': 5})
    assert "These stakes were not used" in board.text(f"/kits/desk/report?{query}")
