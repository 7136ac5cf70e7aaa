"""The HTML report in headless Chromium, opened as a file."""

import os
from contextlib import chdir
from pathlib import Path

import pytest

from support import mailed

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("mailed")):
        return mailed.evaluated(folder).write_html(folder / "report.html").as_uri()


def places(page):
    return [text.strip() for text in page.locator(".rows h3:visible").all_inner_texts()]


def test_a_reader_finds_a_row_by_option_and_by_search(browser, report):
    with browser.new_page() as page:
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(report)
        assert places(page) == ["row 2", "row 3"]
        assert page.locator(".got:visible bdi").all_inner_texts() == ["secret-<b>"]
        page.locator("#option").select_option(label="never: 24 wrong of 24")
        assert len(places(page)) == 10
        page.get_by_role("button", name="Show all 24").click()
        assert len(places(page)) == 24
        searches = {"CAFE": ["row 2"], "طلبي": ["row 4"], "row 12": ["row 12"], "absent": []}
        for query, expected in {**searches, "secret-23": ["row 25"]}.items():
            page.get_by_role("searchbox").fill(query)
            assert places(page) == expected
        assert fetched == [report]


@pytest.mark.parametrize("scripts", [False, True])
def test_text_stays_text_and_a_phone_needs_no_sideways_scroll(browser, report, scripts):
    phone = {"width": 390, "height": 800}
    # Without the policy, so that escaping is shown to hold by itself.
    with browser.new_page(viewport=phone, java_script_enabled=scripts, bypass_csp=True) as page:
        page.goto(report)
        assert len(places(page)) == (2 if scripts else 24)
        assert page.locator(".text").nth(1).inner_text() == mailed.MARKUP
        assert (page.locator("img").count(), page.title()) == (0, "names")
        assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(browser, report, scheme):
    if not (axe := os.environ.get("AXE_CORE")):
        pytest.skip("set AXE_CORE to the axe.min.js of npm's axe-core")
    with browser.new_page(color_scheme=scheme) as page:
        page.add_init_script(Path(axe).read_text("utf-8"))
        page.goto(report)
        page.locator("#option").select_option("")
        page.locator("#details > summary").click()
        found = page.evaluate("axe.run({resultTypes: ['violations']}).then(r => r.violations)")
        assert [v["id"] for v in found if v["impact"] in ("serious", "critical")] == []
