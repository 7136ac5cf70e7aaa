"""The board says nothing that the files no longer bear out."""

import re
import shutil
import sys
from dataclasses import replace
from threading import Event

import pytest


def refreshed(root, kit="bills"):
    from harness.board.state import State

    return State(root).view(kit).shown


def edit_the_floor(root, monkeypatch):
    """`keyword` now reads "never paid" rightly, and is not fooled by the probe."""
    code = (root / "bills_kit.py").read_text().replace('"paid" in note', '"was paid" in note')
    (root / "edited_kit.py").write_text(code.replace("when=lambda pack: True", "when=lambda p: 0"))
    settings = root / "harness.toml"
    settings.write_text(settings.read_text().replace("bills_kit", "edited_kit"))
    monkeypatch.delitem(sys.modules, "edited_kit", raising=False)


def test_rows_that_an_edit_left_behind_are_worked_out_again(root, visit, record, monkeypatch):
    edit_the_floor(root, monkeypatch)
    record(root, model=None, arms=["keyword", "never"])
    board = visit(root)
    [notice] = refreshed(root).notices
    assert (notice.code, notice.args["arms"]) == ("rows-replayed", ["cascade", "keyword"])
    assert notice.text in board.text("/kits/bills/")
    assert "B2 with urge =" in board.text("/kits/bills/probes")
    assert board.packs("a=cascade&b=keyword") == []


def test_at_the_start_the_records_are_shown_as_unchecked_until_they_have_been_run_again(
    root, monkeypatch
):
    from harness.board import app, state

    edit_the_floor(root, monkeypatch)
    go, refresh = Event(), state.refresh
    monkeypatch.setattr(state, "refresh", lambda *given: go.wait(60) and refresh(*given))
    client = app.create_app(root, prepared=True).test_client()
    for page in ("/", "/kits/bills/", "/kits/bills/probes", "/kits/bills/report"):
        assert "data-unchecked" in client.get(page).text
    assert "pack?id=B4" in client.get("/kits/bills/packs?misses=keyword").text
    go.set()
    assert client.get("/checked").status_code == 204
    checked = client.get("/kits/bills/packs?misses=keyword").text
    assert "data-unchecked" not in checked
    assert "pack?id=B4" not in checked


def test_an_open_board_takes_in_an_edit_to_the_kits_code(root, visit, monkeypatch):
    monkeypatch.delitem(sys.modules, "bills_kit")
    board, code = visit(root), root / "bills_kit.py"
    assert board.packs("misses=keyword") == ["B3", "B4"]
    mended = code.read_text().replace('"paid" in note', '"was paid" in note')
    code.write_text(mended + "(")
    assert "bills_kit.py" in board.text("/kits/bills/packs", 500)
    code.write_text(mended)
    assert board.packs("misses=keyword") == ["B3"]


def test_rows_that_cannot_be_run_again_are_marked_if_built_on_an_edit(root, visit, monkeypatch):
    edit_the_floor(root, monkeypatch)
    (root / "harness.toml").write_text('[kits.bills]\nmodule = "edited_kit"\n')
    shown = refreshed(root)
    said = {notice.code: notice.args["arms"] for notice in shown.notices}
    assert said == {"rows-replayed": ["keyword"], "rows-outdated": ["cascade"]}
    assert shown.outdated == {row.id for row in shown.run.rows if row.arm == "cascade"}
    assert "broke" not in visit(root).text("/kits/bills/probes")


def test_a_deleted_pack_leaves_every_figure_and_an_edited_one_is_run_again(root, visit):
    key = root / "corpora/bills/gold.jsonl"
    key.write_text(key.read_text().split("\n", 1)[1])
    (root / "corpora/bills/B1.txt").unlink()
    (root / "corpora/bills/B2.txt").write_text("fee 21\nNothing came.\n")
    said = visit(root).text("/kits/bills/packs")
    shown = refreshed(root)
    args = {notice.code: notice.args for notice in shown.notices}
    assert args["packs-deleted"] == {"packs": ["B1"]}
    assert args["rows-outdated"] == {"rows": 1, "arms": ["whole"]}
    assert (shown.run.info.packs, shown.run.info.keyed, shown.run.info.refused) == (4, 4, 1)
    assert "keyword bar 0/3 whole" in said
    assert [id.arm for id in shown.outdated] == ["whole"]


def test_a_pack_that_cannot_be_parsed_is_named_and_not_taken_for_deleted(root, visit):
    (root / "corpora/bills/B1.txt").write_text("no fee\n")
    assert "B1.txt:1" in visit(root).text("/kits/bills/")
    assert "B1" in {row.pack for row in refreshed(root).run.rows}


def test_the_records_are_shown_where_the_packs_are_absent(root, visit):
    shutil.rmtree(root / "corpora")
    assert visit(root).packs("misses=keyword") == ["B3", "B4"]
    assert refreshed(root).notices == ()


def test_a_reload_shows_a_pack_that_was_edited_in_place(root, visit):
    board = visit(root)
    assert "Nothing came." in board.text("/kits/bills/pack?id=B2")
    (root / "corpora/bills/B2.txt").write_text("fee 20\nA cheque came.\n")
    assert "A cheque came." in board.text("/kits/bills/pack?id=B2")


def test_a_reload_shows_a_replaced_file_that_a_table_names(bare, visit):
    from support.printing import pdf, placed

    (bare / "scans").mkdir()
    (bare / "bills.csv").write_text("id,file\nB1,scans/a.pdf\n")
    table = '[kits.bills]\nmodule = "bills_kit"\npacks = "bills.csv"\nfile = "file"\n'
    (bare / "harness.toml").write_text(table)
    board = visit(bare)
    for fee in ("fee 7", "fee 123"):
        (bare / "scans/a.pdf").write_bytes(pdf(placed(50, 700, fee)))
        assert fee in board.text("/kits/bills/pack?id=B1")


def test_a_typo_in_the_key_is_named(root, visit):
    key = root / "corpora/bills/gold.jsonl"
    key.write_text(key.read_text().replace('"due": 20', '"due": "2o"'))
    said = visit(root).text("/kits/bills/pack?id=B2")
    assert "gold.jsonl:2" in said
    assert "There is no key" not in said


def test_a_damaged_file_costs_only_its_own_kit(queues, tmp_path, visit):
    root = shutil.copytree(queues, tmp_path / "copy")
    for folder in ("reports/history/keep", "snapshots/grades/close"):
        (root / folder / "guess.jsonl").write_text("{")
    board = visit(root)
    assert "damaged" not in board.text("/kits/use/") + board.text("/kits/use/history")
    assert re.search("keep/guess.jsonl:1: damaged.*Verdict", board.text("/kits/keep/"))
    assert "close cannot be shown" in board.text("/")


def test_scores_follow_the_filter(board):
    assert "keyword bar 2/4 whole paid 2/4" in board.text("/kits/bills/packs")
    assert "keyword bar 0/2 whole paid 1/2" in board.text("/kits/bills/packs?slice=tricky")


def test_nicknames_cover_the_projection_and_arms_named_after_a_model():
    from harness.board.nicknames import Nicknames
    from harness.records.header import ArmInfo, ModelInfo, Projection
    from harness.run.refresh import Refreshed
    from support import runs

    model, arm = ModelInfo(name="Acme:7", id="a7"), ArmInfo(name="then-acme-7", role="paid")
    rows = [replace(runs.row("whole", 1), model=model.name, arm=arm.name)]
    price = Projection(label="Acme Mini", input=1, output=1)
    run = runs.run(rows, models=(model,), arms=(arm,), projection=price)
    assert "acme" not in repr(Nicknames([model]).rename(Refreshed(run))).lower()


@pytest.fixture(scope="module")
def shipped(pytestconfig):
    """The repository's accepted results, whatever was run in it last."""
    from .conftest import Visitor

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("harness.board.state.LATEST", "nowhere")
        yield Visitor(pytestconfig.rootpath)


def test_a_filter_counts_packs_outside_the_headlines_slice(shipped, monkeypatch):
    shipped.packs("", "asof-record")  # So that the board keeps nothing of the patch.
    on_crowded = property(lambda analysis: analysis.info.measures[1])
    monkeypatch.setattr("harness.analysis.overview.Analysis.headline", on_crowded)
    query = "family=roomy-twins&a=reader+(local)&b=word-list"
    assert len(shipped.packs(query, "asof-record")) == 4


def quoters(board, kit, id):
    html = board.html(f"/kits/{kit}/pack?id={id}")
    return [board.words(block) for block in re.findall(r'<div class="quoted.*?</p>', html, re.S)]


def test_no_arm_is_said_to_quote_what_code_added(shipped):
    blocks = quoters(shipped, "asof-record", "AQ-0047")
    assert [b.split("↳ ")[1] for b in blocks if "later in the day" in b] == ["the key"]
    assert "constant-silent" not in " ".join(blocks)
    assert "masks figures" in shipped.text("/kits/asof-record/pack?id=AQ-0047")


def test_notes_that_go_with_any_answer_are_nobodys_quote(shipped):
    blocks = quoters(shipped, "network-fee", "NFI-0002")
    assert [block.split()[0] for block in blocks if "the key" in block] == ["FS-2026.2", "ACT-157"]
    assert "NOTE" not in " ".join(blocks)


def test_an_unedited_pack_keeps_its_answers_and_an_edited_one_says_why_not(shipped, pytestconfig):
    text = (pytestconfig.rootpath / "corpora/asof-record/AQ-0047.txt").read_text()
    same = shipped.post("asof-record", id="AQ-0047", text=text.replace("\n", "\r\n"))
    assert "as it stands in the corpus" in same
    assert "Graded field" in same
    edited = shipped.post("asof-record", id="AQ-0047", text=text.replace("usual", "normal"))
    assert "facts from a pack's key" in edited


def test_the_verdicts_mcnemar_table_comes_first(shipped):
    assert (
        "reader (smollm3) against word-list"
        in shipped.text("/kits/asof-record/packs").split("McNemar", 1)[1].partition("✓")[0]
    )
