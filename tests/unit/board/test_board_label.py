"""The Label page, through forms and in a browser."""

import json
import os
import re
import sys
import threading
from html import unescape
from pathlib import Path

import pytest

from harness import evaluate
from harness.board import label_holds, label_list
from harness.board.app import create_app, listen
from harness.project import Project
from harness.run import accepting
from harness.run.evaluation import Evaluation
from harness.stats.few_labels import to_label
from support.labelling import QUEUES, label, label_few, make, with_full_key, write_table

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
        self.text = self.client.get(url).text

    def values(self, name):
        return [unescape(v) for v in re.findall(rf'name="{name}" value="([^"]*)"', self.text)]

    @property
    def pack(self):
        return next(map(json.loads, self.values("pack")), None)

    @property
    def offered(self):
        return list(self.tagged("suggested"))

    def tagged(self, tag):
        for value, inside in re.findall(
            r'name="pick" value="(.*?)"(.*?)</button>', self.text, re.S
        ):
            if f">{tag}<" in inside:
                yield json.loads(unescape(value))["queue"]

    def said(self, id="receipt"):
        found = re.search(rf'id="{id}".*?>(.*?)</p>', self.text, re.S)
        return found and " ".join(unescape(re.sub("<.*?>", "", found[1])).split())

    def follow(self, words):
        self.open(unescape(re.search(rf'href="([^"]*)"[^>]*>{words}', self.text)[1]))

    @property
    def left(self):
        return int(re.search(r'id="left">(\d+)', self.text)[1])

    def send(self, form, origin="http://localhost", url=None):
        hidden = {n: v for n in ("pack", "seen", "version", "hold") for v in self.values(n)}
        url = url or unescape(re.search('method="post" action="(.*?)"', self.text)[1])
        response = self.client.post(url, data=hidden | form, headers={"Origin": origin})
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


def test_the_others_widen_the_sample_until_the_key_is_full(root):
    truth, floor, model = make(root, 70)
    disputed, drawn = label_few(root, truth, floor, model)
    record(root)
    others = to_label(truth, [*disputed, *drawn])
    tab = Tab(create_app(root))
    tab.follow(f"Label the other {len(others)}<")
    for id in others:
        assert tab.pack == id
        if id == others[2]:
            assert Project(root).corpus("tickets").sampled == tuple(sorted(drawn + others[:2]))
        tab.pick(truth[id])
    assert tab.said("others") is None
    assert {p.id: p.key["queue"] for p in Project(root).corpus("tickets").to_learn_from()} == truth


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


def test_what_was_saved_skipped_or_undone_is_shown(root):
    make(root, 5)
    record(root)
    tab = Tab(create_app(root))
    first = tab.pack
    assert [json.loads(value)["queue"] for value in tab.values("pick")] == list(QUEUES)
    tab.pick("sales")
    assert tab.said() == f"Saved: sales for {first}. Change"
    second = tab.pack
    tab.send({"skip": ""})
    assert tab.said() == f"Skipped: {second}. Change"
    tab.send({"undo": ""})
    tab.send({"undo": ""})
    assert tab.said() == f"Undone: sales for {first}."


def test_tabs_get_different_packs_and_a_closed_tabs_comes_back(root, monkeypatch):
    make(root, 3)
    record(root)
    app, hold, now = create_app(root), "/kits/tickets/hold", [0]
    monkeypatch.setattr(label_holds, "monotonic", lambda: now[0])
    closed, live, crashed = Tab(app), Tab(app), Tab(app)
    assert len({closed.pack, live.pack, crashed.pack}) == 3
    fourth = Tab(app)
    assert (fourth.pack, bool(fourth.said("shared"))) == (closed.pack, True)
    for tab in (fourth, closed):
        tab.send({"release": ""}, url=hold)
    again = Tab(app)
    assert (again.pack, again.said("shared")) == (closed.pack, None)
    now[0] += label_holds.HELD_SECONDS - 1
    live.send({}, url=hold)
    again.send({}, url=hold)
    now[0] += 2
    assert Tab(app).pack == crashed.pack


def test_no_label_replaces_or_outlives_anothers_unnoticed(root):
    make(root, 10)
    record(root)
    one, other = Tab(create_app(root)), Tab(create_app(root))
    first = one.pack
    one.pick("sales")
    assert (other.pick("billing"), keys(root)) == (422, {first: "sales"})
    assert (other.pack, list(other.tagged("board label"))) == (first, ["sales"])
    assert (other.pick("billing"), keys(root)) == (303, {first: "billing"})
    assert (one.send({"undo": ""}), keys(root)) == (422, {first: "billing"})
    assert (one.pack, list(one.tagged("board label"))) == (first, ["billing"])
    other.send({"undo": ""})
    assert other.said().endswith("Another label still stands: sales.")
    assert (other.pack, keys(root)) == (first, {first: "sales"})


def test_two_branches_labels_of_one_pack_are_reviewed(root):
    make(root, 10)
    record(root)
    label(root, {"T00001": "sales"}, "sample")
    label(root, {"T00001": "billing"}, "sample")
    tab = Tab(create_app(root), f"{URL}?review=1")
    assert (tab.pack, sorted(tab.offered)) == ("T00001", ["billing", "sales"])


def test_any_label_is_changed_from_its_packs_page_or_the_list(root, monkeypatch):
    truth, *_ = make(root, 5, tail=SCRIPT)
    record(root)
    label(root, dict.fromkeys(truth, "sales"), "sample")
    monkeypatch.setattr(label_list, "PAGE", 3)
    tab = Tab(create_app(root), "/kits/tickets/pack?id=T00003")
    tab.follow("Change the label")
    tab.pick("billing")
    assert (tab.pack, tab.said()) == ("T00003", "Saved: billing for T00003.")
    tab.follow("5 labels given")
    assert re.findall(r"label\?id=(\w+)", tab.text) == ["T00003", "T00004", "T00002"]
    assert "<script>d" not in tab.text
    tab.follow("Older")
    assert re.findall(r"label\?id=(\w+)", tab.text) == ["T00001", "T00000"]
    tab.open(f"{URL}s?find=t00000")
    tab.follow("Change")
    tab.pick("technical")
    changed = {"T00003": "billing", "T00000": "technical"}
    assert keys(root) == dict.fromkeys(truth, "sales") | changed
    assert Project(root).corpus("tickets").sampled == tuple(truth)
    for missing in (f"{URL}?id=none", f"{URL}s?page=9"):
        assert tab.client.get(missing).status_code == 404


def conflicts(root):
    notices = Project(root).corpus("tickets").notices
    return sum(said.args["labels"] for said in notices if said.code == "labels-conflict")


def test_a_label_against_the_key_is_a_conflict_until_settled_and_after_an_edit(root):
    truth, *_ = make(root, 3)
    record(root)
    label(root, dict.fromkeys(truth, "sales"), "sample")
    tab = Tab(create_app(root))
    assert tab.said("conflicts") is None

    def write_key(*queues):
        write_table(root / "gold.csv", [("id", "queue"), *zip(truth, queues, strict=True)])

    write_key("billing", "billing", " Sales")
    assert conflicts(root) == 2
    tab.open("/kits/tickets/pack?id=T00000")
    assert tab.said("standing").endswith("Conflict Your key says billing.")
    tab.open(URL)
    tab.follow("settle them")
    assert [*tab.tagged("your key"), *tab.tagged("board label")] == ["billing", "sales"]
    tab.pick("sales")
    tab.pick("billing")
    assert (conflicts(root), list(keys(root).values())) == (0, ["sales", "billing", "sales"])
    tab.open(f"{URL}?id=T00000")
    write_key("technical", "billing", "sales")
    assert (conflicts(root), tab.pick("sales")) == (1, 422)
    assert (tab.pick("sales"), conflicts(root)) == (303, 0)


def test_the_label_tab_is_hidden_where_the_key_is_not_an_answer(root):
    make(root, 2)
    assert f'href="{URL}"' in Tab(create_app(root), "/kits/tickets/").text
    kit = root / "tickets_kit.py"
    kit.write_text(kit.read_text().replace("answer=Ticket", "answer=Ticket, key=Ticket"))
    del sys.modules["tickets_kit"]
    for page in ("", "pack?id=T00000"):
        text = Tab(create_app(root), f"/kits/tickets/{page}").text
        assert ("Rulebook" in text, f'href="{URL}' in text) == (True, False)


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
            # Another key in between, or the same one so soon would pass for a bounce.
            page.keyboard.type(f"x{shown.index(truth[shown[0]])}")
            page.wait_for_selector(f"#pack-id:text-is('{shown[0]}')", state="detached")
        said = page.inner_text("#verdict")
        server.shutdown()
    labelled, few = keys(root), evaluate("tickets", progress=False)
    assert labelled.items() <= truth.items()
    assert len(labelled) < 500 / 3
    assert few.decision[:2] == with_full_key(root, truth).decision[:2] == ("use the model", "model")
    assert "Use the model" in said


@pytest.mark.slow
def test_one_press_gives_one_label_and_any_of_77_classes_is_a_few_keys_away(root, browser):
    make(root, 6)
    kit, more = root / "tickets_kit.py", [f"class_{n}" for n in range(72)]
    classes = (*QUEUES, "lost_or_stolen_card", "<img src=x>", *more)
    kit.write_text(re.sub(r"Literal\[.*\]", f"Literal[{classes!r}]", kit.read_text()))
    record(root)
    with listen(create_app(root), 0, "t") as server, browser.new_page() as page:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        # The page's clock stands still, so each second press is at once however busy the machine.
        page.add_init_script("performance.now = () => 0")
        page.goto(f"http://127.0.0.1:{server.port}{URL}")
        page.evaluate("sent = 0; addEventListener('submit', () => sent++)")
        presses = (lambda: page.click(".label-pick"), lambda: page.keyboard.press("1"))
        for done, press in enumerate(presses, 1):
            press()
            page.wait_for_selector(f"#left:text-is('{6 - done}')")
            press()
            assert page.evaluate("sent") == done
            assert page.is_visible("#ignored")
        for left, letters in ((3, "sto car"), (2, "class_6"), (1, "img")):
            page.keyboard.type(f"t{letters}\n")
            page.wait_for_selector(f"#left:text-is('{left}')")
        assert page.locator("main img").count() == 0
        if axe := os.environ.get("AXE_CORE"):
            page.keyboard.type("tcl")
            page.evaluate(Path(axe).read_text("utf-8"))
            assert page.evaluate("axe.run().then(r => r.violations.map(v => v.id))") == []
        server.shutdown()
    given = [one.answer["queue"] for one in Project(root).label_files("tickets").read()]
    assert given[2:] == ["lost_or_stolen_card", "class_6", "<img src=x>"]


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
    own = {"id": typed, "total": "1240.5", "payer": "?", "tags": ["x", "y"]}
    (root / "gold.jsonl").write_text(json.dumps(own))
    assert conflicts(root) == 0
    (root / "gold.jsonl").write_text(json.dumps(own | {"total": "7"}))
    tab.open(f"{URL}?review=1")
    tab.send({"pick": json.dumps({"total": "7"})})
    key = {pack.id: pack.key for pack in Project(root).corpus("tickets").packs}
    assert (float(key[typed]["total"]), key[typed]["tags"], conflicts(root)) == (7, ["x", "y"], 0)
