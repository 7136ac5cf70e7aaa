"""The HTML report, as a file. tests/unit/board/test_report_browser.py opens it."""

import re
from dataclasses import replace
from html import unescape

import pytest

from harness.analysis import wrong_rows
from harness.analysis.overview import analyse
from harness.core.grading import Check, Measure
from harness.core.notices import warning
from harness.records.header import ArmInfo
from harness.report.glossary import SLICES, TERMS
from harness.report.pages import html_page
from harness.report.sections.wrong_rows import LONGEST_TEXT
from support import mailed
from support.runs import row, rows, run


@pytest.fixture(autouse=True)
def _in_no_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def page_of(result, **options):
    return result.write_html("report.html", **options).read_text("utf-8")


def listed(page):
    """By place, the options that a row is listed for."""
    found = re.findall(r'<li data-options="([\d ]+)">\n<h3><bdi>(.*?)</bdi>', page)
    return {place: options.split() for options, place in found}


def test_each_wrong_row_is_there_once_in_the_order_of_the_file(tmp_path):
    page = page_of(mailed.evaluated(tmp_path))
    assert list(listed(page)) == [f"row {n}" for n in range(2, 26)]
    assert [place for place, of in listed(page).items() if "0" in of] == ["row 2", "row 3"]
    assert page.count("two\nlines, café") == 1
    assert "holds rows of your data" in page
    assert f"And {20_005 - LONGEST_TEXT:,} more characters" in page
    assert not re.search(r"<code>[0-9a-f]{12}</code>", page)


def test_past_the_limit_a_sample_is_shown_and_the_page_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(wrong_rows, "MOST_SHOWN", 5)
    page, again = (page_of(mailed.evaluated(tmp_path)) for _ in range(2))
    sample = [place for place, of in listed(page).items() if "1" in of]
    assert len(sample) == 5
    assert sample != [f"row {n}" for n in range(2, 7)]
    assert listed(again) == listed(page)
    assert re.findall(r"random sample: (\d+) of its (\d+)", page) == [("5", "24")]
    assert '<div class="text"></div>' not in page


@pytest.mark.parametrize("ids", [False, True])
def test_without_row_text_no_cell_and_no_answer_is_left(tmp_path, ids):
    result = mailed.evaluated(tmp_path, ids=ids)
    quoted = ("secret", "nobody", "café", "onerror", "طلبي", "Telling mistakes")
    assert all(word in page_of(result) for word in quoted)
    page = page_of(result, row_text=False)
    assert [word for word in quoted if word in page] == []
    assert "22/24" in page


def test_a_project_can_make_that_the_default(tmp_path):
    (tmp_path / "harness.toml").write_text("row_text = false\n")
    result = mailed.evaluated(tmp_path)
    assert "secret" not in result.write("out").read_text("utf-8")
    assert "secret" in page_of(result, row_text=True)


def test_a_warning_that_quotes_the_data_stays_without_the_quote():
    notices = (warning("key-refused-by-type", "Line 3 has 'secret'."),)
    page = html_page(analyse(run(rows("strict", range(20)), notices=notices)), row_text=False)
    assert "secret" not in page
    assert 'class="warning"' in page


def test_every_option_is_in_the_table_and_is_described():
    arms = tuple(ArmInfo(name=f"way{n}", role="rival", about=f"does {n}") for n in range(30))
    made = run(*(rows(arm.name, range(n)) for n, arm in enumerate(arms)), arms=arms, bar="way0")
    opening = html_page(analyse(made)).partition('id="mistakes"')[0]
    assert opening.count('<td data-head="Option">') == 30
    assert all(f"<code>way{n}</code>: does {n}." in opening for n in range(30))


def test_a_secondary_field_is_a_mistake_only_where_the_headline_counts_it():
    wordy = row("strict", 0, checks=(Check("total", True), Check("brief", False, 9, 3)))
    info = run([wordy], secondary=("brief",)).info
    assert not wrong_rows.wrong_rows(info, [wordy])
    strict = replace(info, measures=(Measure("both", ("total", "brief")),))
    assert wrong_rows.wrong_rows(strict, [wordy])


def test_the_words_of_the_field_lead_to_their_meanings():
    both = [rows(arm, range(n), slices=("sentence",)) for arm, n in (("strict", 9), ("reader", 30))]
    page = html_page(analyse(run(*both, slices=("sentence",))))
    meanings = dict(re.findall(r'<div id="(word-\d+)"><dt>.*?</dt><dd>(.*?)</dd>', page))
    assert set(re.findall(r'href="#(word-\d+)"', page)) <= set(meanings)
    wanted = {TERMS[word] for word in ("pack", "arm", "bar", "mcnemar", "slice", "likely range")}
    assert wanted <= set(map(unescape, meanings.values()))
    assert SLICES["sentence"] in page.partition('id="details"')[0]
