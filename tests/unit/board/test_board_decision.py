import re
import tomllib
from html import unescape
from urllib.parse import urlencode

import pytest


@pytest.fixture(scope="module")
def board(queues):
    from .conftest import Visitor

    return Visitor(queues)


def links(board, url, word):
    found = re.findall(
        rf'href="[^"?]+\?([^"#]*{word}=[^"#]+)#packs"[^>]*>([^<]+)<', board.html(url)
    )
    return {unescape(query): text for query, text in found}


@pytest.mark.parametrize(
    ("query", "verdict", "free", "paid"),
    [
        # 24 and 3 mistakes in 120, and a cent a call.
        ("volume=1000&wrong=10", "use the model", "$2,000", "$260"),
        ("volume=12,000&wrong=$0.01", "keep the free code", "$24", "$123"),
    ],
)
def test_stakes_in_the_address_decide_in_dollars(board, query, verdict, free, paid):
    said = board.text(f"/kits/use/?{query}")
    assert f"Verdict: {verdict}." in said
    assert f"Best free option {free} a month" in said
    assert f"Best paid option {paid} a month" in said


def test_the_lines_for_the_settings_state_what_was_typed(board):
    given = {"volume": 500, "wrong.queue": 2, 'cost["queue", "billing", "other"]': 40.5}
    html = board.html(f"/kits/use/?{urlencode(given)}")
    lines = unescape(re.search(r"<pre>(.*?)</pre>", html, re.S)[1])
    assert tomllib.loads(lines)["kits"]["use"]["stakes"] == {
        "volume": 500,
        "wrong": {"queue": 2},
        "mistakes": {"queue": {"billing": {"other": 40.5}}},
    }
    assert "$2,125" in html


@pytest.mark.parametrize(
    "query",
    [
        *("wrong=x", "wrong=-1", "wrong=nan", "wrong=1,5,0", "wrong=1e300", "volume=9"),
        *("volume=0&wrong=1", "wrong.none=1", "cost[=1", "cost[1]=1"),
    ],
)
def test_stakes_that_make_no_sense_are_named_and_not_used(board, query):
    said = board.text(f"/kits/use/?{query}")
    assert "These stakes were not used" in said
    assert "Best free option 80.0%" in said


@pytest.mark.parametrize(
    ("text", "usd"),
    [("$1,240.50", 1240.5), ("12,000", 12000), ("1.125", 1.125), ("1,5", 1.5), ("2e-05", 0.00002)],
)
def test_an_amount_is_read_as_a_keys_is_and_survives_the_form(text, usd):
    from harness.board import stakes_form
    from support import runs

    info = runs.run([]).info
    found = stakes_form.read({"wrong": text}, info)
    assert found.wrong == usd
    assert stakes_form.read(stakes_form.inputs(found), info) == found


def test_each_confusion_leads_to_its_packs(board):
    found = links(board, "/kits/use/", "confused")
    assert sorted(found.values()) == ["12", "12", "3"]
    assert {query: str(len(board.packs(query, "use"))) for query in found} == found


def test_the_cascades_curve_leads_to_the_least_sure_packs(board):
    unsure = [f"T{n:03}" for n in range(0, 120, 5)]
    assert "cascade=both&share=20" in links(board, "/kits/part/", "share")
    assert board.packs("cascade=both&share=20", "part") == unsure
    assert board.packs("cascade=both", "part") == unsure
    for query in ("cascade=guess", "cascade=both&share=x"):
        board.text(f"/kits/part/packs?{query}", 404)


def test_new_text_gets_no_recorded_answer(board):
    said = board.post("part", text="ticket 7")
    assert "queue other guess" in said
    assert "it has answers for the corpus's packs only" in said


def test_a_pdf_and_an_image_are_shown_as_pictures(bare, visit):
    from io import BytesIO

    from PIL import Image

    from harness.board.export import export
    from support.printing import pdf, placed, png

    (bare / "files_kit.py").write_text(
        "import harness as h, pydantic\n"
        "class A(pydantic.BaseModel):\n    size: int\n"
        "KIT = h.Kit(name='files', answer=A, arms=[h.Floor('n', lambda p: {'size': len(p.text)})])"
    )
    (bare / "harness.toml").write_text('[kits.files]\nmodule = "files_kit"\npacks = "files"\n')
    (bare / "files").mkdir()
    (bare / "files/a.pdf").write_bytes(
        pdf(placed(50, 700, "An invoice"), placed(50, 700, "Page two"))
    )
    (bare / "files/b.png").write_bytes(png())
    board = visit(bare)
    assert board.html("/kits/files/pack?id=a").count("<img") == 2
    drawn = board.client.get("/kits/files/page.png?id=a&page=2").data
    image = Image.open(BytesIO(drawn))
    assert (image.format, image.height) == ("PNG", 1600)
    ink, paper = image.convert("L").getextrema()
    assert ink < 50 < 250 < paper
    assert board.client.get("/kits/files/page.png?id=b&page=1").data == png()
    assert "This is a scan" in board.text("/kits/files/pack?id=b")
    board.text("/kits/files/page.png?id=a&page=3", 404)
    export(bare, bare / "out")
    assert len(list((bare / "out").rglob("*.png"))) == 3
