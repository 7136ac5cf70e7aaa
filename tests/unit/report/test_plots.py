"""The pictures: their figures are the tables', and their marks are in proportion."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest

from harness.analysis.overview import analyse
from harness.core.routing import Gate
from harness.core.stakes import Stakes
from harness.records.header import ArmInfo, Route
from harness.report.blocks import Plot, TableBlock
from harness.report.pages import first_screen, html_page, render
from harness.report.plots.canvas import short
from harness.report.renderers.terminal import bare
from harness.stats.agreement import RISK, Trial, certify, p_value
from support.runs import ARMS, call, row, rows, run

BAR = rows("strict", range(28))
STAKES = Stakes(volume=10_000, wrong=0.37)


def lines(svg):
    return {g.find("{*}title").text: g for g in ElementTree.fromstring(svg).findall(".//{*}g")}


def said(line):
    return ["".join(text.itertext()) for text in line.findall(".//{*}text")]


def bars(line, colour):
    found = (rect for rect in line.findall("{*}rect") if rect.get("class") == colour)
    return [float(rect.get(side).rstrip("%")) for rect in found for side in ("x", "width")]


def chained(name="both"):
    stages = ("strict", "whole", "review")
    route = Route(model="m", stages=stages, gates=(Gate(0.6), Gate()), sent=0.5)
    info = ArmInfo(name=name, role="paid", first="strict", shares="whole", routes=(route,))
    by = ["strict"] * 20 + ["whole"] * 16 + ["review"] * 4
    made = [
        replace(row("whole", n, n > 1), arm=name, answered_by=stage) for n, stage in enumerate(by)
    ]
    return run(BAR, rows("whole", range(30)), made, arms=(*ARMS, info))


def test_scores_have_their_prices_and_the_best_for_a_price_is_filled():
    dear = [row("whole", n, n < 32, calls=(call(f"w{n}", usd=0.5),)) for n in range(40)]
    found = run(BAR, rows("keyword", range(27)), dear, rows("reader", range(40)))
    drawn = lines(render([found])["toy.svg"])
    assert said(drawn["reader"]) == ["reader", "100.0%", "run this", "■ $1 per 1,000"]
    dots = {name: line.find("{*}circle").attrib for name, line in drawn.items()}
    across = sorted(dots, key=lambda name: float(dots[name]["cx"].rstrip("%")))
    assert across == ["keyword", "strict", "whole", "reader"]
    assert {name for name in dots if "hollow" in dots[name]["class"]} == {"whole", "keyword"}


def test_monthly_totals_are_the_tables():
    dear = [row("whole", n, n < 37, calls=(call(f"w{n}", usd=0.01234),)) for n in range(40)]
    screen = first_screen(analyse(run(BAR, dear, stakes=STAKES)))
    table = next(block for block in screen if isinstance(block, TableBlock))
    drawn = lines(next(block for block in screen if isinstance(block, Plot)).svg)
    assert [*drawn] == ["whole", "strict"]
    for cells in table.rows:
        cell = dict(zip(table.heads, map(bare, cells), strict=True))
        name, total, *_, parts = said(drawn[cell["Option"]])
        assert (name, total) == (cell["Option"], cell["Total a month"])
        assert parts == f"■ calls {cell['Calls a month']} · ■ mistakes {cell['Mistakes a month']}"
    (_, calls), (start, mistakes) = bars(drawn["whole"], "paid"), bars(drawn["whole"], "other")
    assert start == calls
    assert calls / mistakes == pytest.approx(123.4 / 277.5, rel=0.02)


def test_each_stage_starts_where_the_last_ended():
    files = render([chained()])
    drawn = lines(files["toy.shares.svg"])
    assert bars(drawn["strict"], "free") == [0, 50]
    assert bars(drawn["whole"], "paid") == [50, 40]
    assert bars(drawn["review"], "person") == [90, 10]
    assert said(drawn["strict"])[-1] == "■ free code · 20 of 40 · 90% right"
    assert "(toy.shares.svg)" in files["toy.md"]
    assert "a person 10.0%" in html_page(analyse(chained())).partition("<details>")[0]


def test_a_name_stays_text_and_keeps_both_its_ends():
    name = '<b>"&' + "x" * 200 + "-mini"
    files = render([chained(name)])
    shown = said(lines(files["toy.svg"])[name])[0]
    assert (shown[:5], shown[-5:], len(shown)) == ('<b>"&', "-mini", 34)
    ElementTree.fromstring(files["toy.shares.svg"])
    assert "<b>" not in html_page(analyse(chained(name)))
    assert len(short("模" * 30)) == 16


def test_the_shading_meets_the_promise_where_the_test_stops():
    tested = certify((Trial(n / 400, n < 120 and n % 3 == 0) for n in range(400)), 0.95)
    after = tested.cuts[tested.cuts.index(tested.chosen) + 1]
    assert tested.assured(tested.chosen) >= 0.95 > tested.assured(after)
    assert p_value(after.changed, 400, tested.assured(after)) == pytest.approx(RISK)
