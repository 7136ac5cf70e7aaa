"""The Label page, through forms and in a browser."""

import json
import re
import sys
import threading
from html import unescape

import pytest

from harness import evaluate
from harness.board.app import create_app, listen
from harness.project import Project
from harness.run import accepting
from harness.run.evaluation import Evaluation
from support.labelling import make, with_full_key, write_table

URL = "/kits/tickets/label"
SCRIPT = " </pre><script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    sys.modules.pop("tickets_kit", None)


def record(root, *, accept=False):
    rows, evaluation = evaluate("tickets", progress=False).rows, Evaluation(Project(root))
    accepting.accept(evaluation, rows) if accept else accepting.write_latest(evaluation, rows)


def keys(root):
    return {p.id: p.key["queue"] for p in Project(root).corpus("tickets").packs if p.key}


class Tab:
    def __init__(self, app, url=URL):
        self.client = app.test_client()
        self.open(url)

    def open(self, url):
        self.url, self.text = url, self.client.get(url).text

    def values(self, name):
        return [unescape(v) for v in re.findall(rf'name="{name}" value="([^"]*)"', self.text)]

    @property
    def pack(self):
        return next(map(json.loads, self.values("pack")), None)

    @property
    def offered(self):
        return [json.loads(value)["queue"] for value in self.values("pick")]

    @property
    def left(self):
        return int(re.search(r'id="left">(\d+)', self.text)[1])

    def send(self, form, origin="http://localhost"):
        hidden = {n: value for n in ("token", "pack", "seen") for value in self.values(n)}
        response = self.client.post(self.url, data=hidden | form, headers={"Origin": origin})
        if response.status_code == 303:
            self.open(response.location)
        elif response.status_code == 422:
            self.text = response.text
        return response.status_code

    def pick(self, queue):
        return self.send({"pick": json.dumps({"queue": queue})})


@pytest.mark.parametrize("accept", [False, True])
def test_the_queue_is_the_disagreements_and_a_sample_mixed_and_blind(root, accept):
    truth, floor, model = make(root, 100)
    record(root, accept=accept)
    tab, floor_first = Tab(create_app(root)), set()
    disputed = {id for id in truth if floor[id] != model[id]}
    assert tab.left == len(disputed) + 50
    while id := tab.pack:
        assert sorted(tab.offered) == sorted({floor[id], model[id]})
        assert "keyword" not in tab.text
        if id in disputed:
            floor_first.add(tab.offered[0] == floor[id])
        tab.pick(truth[id])
    labels = Project(root).label_files("tickets").read()
    assert {label.pack for label in labels if label.why == "disagreement"} == disputed
    assert {label.why for label in labels[:20]} == {"disagreement", "sample"}
    assert floor_first == {True, False}
    verdict = evaluate("tickets", progress=False).decision.verdict
    assert verdict != "no verdict"
    assert verdict.capitalize() in tab.text
    assert verdict in tab.client.get("/kits/tickets/").text.lower()
    assert tab.client.get(f"/kits/tickets/pack?id={labels[0].pack}").status_code == 200
    tab.send({"undo": ""})
    assert (tab.pack, tab.left) == (labels[-1].pack, 1)


def test_typing_skipping_and_undoing(root):
    make(root, 10)
    record(root)
    tab = Tab(create_app(root))
    first = tab.pack
    assert [tab.send({"field.queue": text}) for text in ("nonsense", "", "?")] == [422] * 3
    assert (tab.pack, keys(root)) == (first, {})
    tab.send({"field.queue": " Billing "})
    second = tab.pack
    tab.send({"skip": ""})
    assert (keys(root), tab.left) == ({first: "billing"}, 9)
    assert tab.pack not in (first, second)
    tab.send({"undo": ""})
    assert tab.pack == second
    tab.send({"undo": ""})
    assert (tab.pack, keys(root)) == (first, {})


def test_two_tabs_and_a_restart_lose_nothing(root):
    make(root, 10)
    record(root)
    app = create_app(root)
    one, other = Tab(app), Tab(app)
    first = one.pack
    one.pick("sales")
    other.pick("billing")
    other.pick("sales")
    restarted = Tab(create_app(root), f"{URL}?review=1")
    assert (restarted.pack, sorted(restarted.offered)) == (first, ["billing", "sales"])
    one.send({"undo": ""})
    assert sorted(keys(root).values()) == ["billing", "sales"]
    assert Tab(create_app(root)).left == 8


def test_likely_mistakes_are_mended_without_touching_the_key_file(root):
    truth, floor, model = make(root, 60)
    write_table(root / "gold.csv", [("id", "queue"), *truth.items()])
    written = (root / "gold.csv").read_bytes()
    record(root, accept=True)
    tab, offered = Tab(create_app(root), f"{URL}?review=1"), set()
    while id := tab.pack:
        offered.add(id)
        assert sorted(tab.offered) == sorted([truth[id], floor[id]])
        tab.pick(floor[id])
    assert offered == {id for id in truth if floor[id] == model[id] != truth[id]} != set()
    assert keys(root) == truth | {id: floor[id] for id in offered}
    assert (root / "gold.csv").read_bytes() == written
    tab.send({"undo": ""})
    assert tab.left == 1


def test_no_label_comes_from_another_site_or_for_another_text(root):
    make(root, 5)
    record(root)
    tab, form = Tab(create_app(root)), {"field.queue": "sales"}
    assert tab.send(form, origin="http://elsewhere.invalid") == 403
    assert tab.send(form | {"token": "guessed"}) == 403
    assert tab.send(form | {"seen": "another"}) == 422
    assert tab.send(form | {"pack": '"../nowhere"'}) == 422
    assert not (root / "labels").exists()


@pytest.mark.slow
def test_a_third_of_the_labels_by_keyboard_give_the_full_keys_decision(root, browser):
    truth, *_ = make(root, 500, tail=SCRIPT)
    record(root)
    with listen(create_app(root), 0, "t") as server, browser.new_page() as page:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.port}{URL}")
        assert page.inner_text(".label-pack pre").endswith(SCRIPT)
        assert page.title() != "ran"
        read = "[...document.querySelectorAll('#pack-id, .label-value')].map(e => e.textContent)"
        while shown := page.evaluate(read):
            right, offered = truth[shown[0]], shown[1:]
            page.keyboard.type(str(offered.index(right) + 1) if right in offered else f"t{right}\n")
            page.wait_for_selector(f"#pack-id:text-is('{shown[0]}')", state="detached")
        said = page.inner_text("#verdict")
        server.shutdown()
    labelled, few = keys(root), evaluate("tickets", progress=False)
    assert labelled.items() <= truth.items()
    assert len(labelled) < 500 / 3
    assert few.decision[:2] == with_full_key(root, truth).decision[:2] == ("use the model", "model")
    assert "Use the model" in said


BILLS = """
from decimal import Decimal
from pydantic import BaseModel, field_validator
import harness as h

class Bill(BaseModel):
    total: Decimal
    payer: str | None
    tags: list[str]

    @field_validator("payer")
    @classmethod
    def marked(cls, name):
        return name and f"#{name}"

def arm(name, total):
    return h.Floor(name, lambda pack: {"total": total, "payer": "a", "tags": ["x"]})

ARMS = [arm("one", "1.50"), arm("same", "1.5"), arm("two", "2"), h.Floor("cut", lambda pack: {})]
KIT = h.Kit(name="tickets", answer=Bill, arms=ARMS)
"""


def test_several_fields_are_picked_whole_or_typed_as_cells(root):
    make(root, 2)
    (root / "tickets_kit.py").write_text(BILLS)
    record(root)
    tab = Tab(create_app(root))
    picked, offered = tab.pack, tab.values("pick")
    assert len(offered) == 2
    tab.send({"pick": next(answer for answer in offered if '"2' in answer)})
    typed = tab.pack
    assert tab.send({"field.total": "", "field.payer": "b", "field.tags": "x"}) == 422
    tab.send({"field.total": "1,240.50", "field.payer": "", "field.tags": "x; y"})
    key = {pack.id: pack.key for pack in Project(root).corpus("tickets").packs}
    assert (float(key[typed]["total"]), key[typed]["payer"]) == (1240.5, None)
    assert key[typed]["tags"] == ["x", "y"]
    assert (key[picked]["payer"], key[picked]["tags"]) == ("#a", ["x"])
