"""The board in headless Chromium. BOARD_BROWSER names the program, if it is not on PATH."""

import os
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow


@contextmanager
def serving(root, port=0, **budget):
    from harness.board.app import create_app, listen
    from harness.board.paid_calls import BoardBudget

    with listen(create_app(root, BoardBudget(**budget)), port, "t") as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.port}"
        finally:
            server.shutdown()


@pytest.fixture(scope="module")
def address(accepted):
    with serving(accepted) as found:
        yield found


@pytest.fixture(scope="module")
def decided(queues):
    with serving(queues) as found:
        yield found


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        yield page


def follow(page, role, name):
    """By keyboard."""
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).press("Enter")


@pytest.mark.parametrize("exported", [False, True])
def test_from_the_overview_to_a_discordant_packs_line(page, address, accepted, tmp_path, exported):
    from harness.board.export import export

    if exported:
        export(accepted, tmp_path)
    home = tmp_path.as_uri() if exported else address
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(f"{home}/index.html" if exported else home)
    follow(page, "link", "All 5 packs")
    follow(page, "link", "1 pack: whole right, keyword wrong")
    assert page.locator(".grid tbody th").all_inner_texts() == ["B3"]
    follow(page, "link", "B3")
    line = page.locator(".by-key mark")
    assert line.inner_text() == "Settled by wire."
    assert line.evaluate("m => getComputedStyle(m).backgroundColor") == "rgb(255, 231, 154)"
    assert all(url.startswith(home) for url in fetched)


def test_the_printed_address_logs_a_new_browser_in(browser, address):
    with browser.new_page(storage_state=None) as page:
        assert page.goto(address).status == 403
        page.goto(f"{address}/?token=t")
        assert page.url == f"{address}/"
        follow(page, "link", "All 5 packs")
        assert len(rows(page)) == 5


def test_a_script_in_a_pack_or_reply_is_inert(browser, address):
    # Without the policy, so that escaping is shown to hold by itself.
    with browser.new_page(bypass_csp=True) as page:
        page.goto(f"{address}/kits/bills/pack?id=B3")
        assert "<script>" in page.locator("#text").inner_text()
        assert "<script>" in page.locator(".reply").first.inner_text()
        assert page.locator("script:not([src$='board.js']), img").count() == 0
        assert page.title().startswith("B3")
        follow(page, "link", "Edit and try")
        page.get_by_label("The pack's text").first.fill("fee 1\n</textarea><script>paid</script>")
        follow(page, "button", "Run the floors")
        assert page.locator("mark").inner_text() == "</textarea><script>paid</script>"
        assert page.locator("script:not([src])").count() == 0


def test_the_forms_work_and_paid_calls_are_off(page, address):
    page.goto(f"{address}/kits/bills/packs")
    page.get_by_label("This arm").select_option("reader")
    page.get_by_label("and this").select_option("keyword")
    follow(page, "button", "Filter")
    assert page.locator(".grid tbody th").all_inner_texts() == ["B3", "B4"]
    follow(page, "link", "Try a pack")
    page.locator("textarea").fill("fee 1\nAll paid.")
    follow(page, "button", "Run the floors")
    assert page.locator("mark").inner_text() == "All paid."
    assert page.get_by_role("button", name="Ask the model").is_disabled()
    assert "--run-paid" in page.locator("#terms").inner_text()


def rows(page):
    return page.locator(".grid tbody th").all_inner_texts()


def test_each_verdict_opens_its_kit(page, decided):
    for kit, verdict in {
        "use": "use the model. Run paid.",
        "part": "use the model for part. Run both.",
        "keep": "keep the free code. Run guess.",
        "close": "too close to call. Run guess for now, though it is unproven.",
        "none": "no verdict yet.",
        "models": "use the model. Run whole (large).",
    }.items():
        page.goto(f"{decided}/kits/{kit}/")
        assert " ".join(page.inner_text(".verdict").split()).startswith(f"Verdict: {verdict}")
    assert "whole (small)" in page.text_content(".options .fp")
    assert (
        page.locator(".fp .paid").first.evaluate("g => getComputedStyle(g).color")
        == "rgb(199, 83, 0)"
    )


def test_typing_stakes_changes_the_decision_and_the_address(page, decided):
    page.goto(f"{decided}/kits/use/")
    page.get_by_label("Cost of a wrong").fill("0.01")
    page.wait_for_url("**/?wrong=0.01")
    assert "keep the free code" in page.inner_text(".verdict")
    assert page.inner_text("#lines pre") == "[kits.use.stakes]\nvolume = 1000\nwrong = 0.01"
    assert page.evaluate("document.activeElement.name") == "wrong"
    follow(page, "link", "Full report")
    assert page.url.endswith("/report?wrong=0.01")
    follow(page, "link", "Decision")
    assert "keep the free code" in page.inner_text(".verdict")
    follow(page, "link", "Drop them")
    assert "use the model" in page.inner_text(".verdict")


def test_paging_filtering_and_back_with_several_models(page, decided):
    page.goto(f"{decided}/kits/models/packs")
    follow(page, "link", "Page 2")
    assert rows(page) == [f"T{n}" for n in range(100, 120)]
    follow(page, "link", "24 packs: whole (small) wrong, guess right")
    cell = rows(page)
    follow(page, "button", "Filter")
    assert rows(page) == cell
    page.get_by_label("Missed by").select_option("guess")
    follow(page, "button", "Filter")
    assert rows(page) == []
    page.go_back()
    page.wait_for_selector("select[name=misses]:has(option[value='']:checked)")
    assert rows(page) == cell


def test_text_outlasts_a_restart_and_back(page, root):
    with serving(root) as address:
        page.goto(f"{address}/kits/bills/try")
    page.fill("textarea", "fee 1\nAll paid.")
    with serving(root, int(address.rpartition(":")[2])):
        follow(page, "button", "Run the floors")
        assert page.inner_text("mark") == "All paid."
        page.fill("textarea", "no fee\nhere")
        follow(page, "button", "Run the floors")
        assert page.inner_text("[role=alert] pre").split() == ["1", "no", "fee"]
        assert page.inner_text(".gutter").split() == ["1", "2"]
        page.go_back()
        assert page.inner_text("mark") == "All paid."


def test_a_cut_stream_is_explained_and_can_be_asked_again(page, root, server):
    with (root / "harness.toml").open("a") as file:
        file.write("attempts = 1\n")
    server.script("cut")
    with serving(root, run_paid=True) as address:
        page.goto(f"{address}/kits/bills/try")
        page.fill("textarea", "fee 1\nSettled.")
        follow(page, "button", "Ask the model")
        assert "A call failed: " in page.inner_text(".notice[role=status]")
        follow(page, "button", "Ask the model")
        assert "Bought 1 reply" in page.inner_text(".notice[role=status]")
        page.reload()
    assert len(server.requests) == 2


def test_a_cap_reached_in_mid_click_is_the_boards_own(page, root, server):
    with serving(root, run_paid=True, max_calls=3) as address:
        page.goto(f"{address}/kits/bills/try")
        page.select_option("select[name=arm]", "reader")
        for notes in ("a\nb", "c\nd\ne"):
            page.fill("textarea", f"fee 1\n{notes}")
            follow(page, "button", "Ask the model")
        assert "reached its cap of 3 calls" in page.inner_text(".notice[role=status]")
        assert "has 1 of the replies to its 3 calls" in page.inner_text("#calls")
        assert page.get_by_role("button", name="Ask the model").is_disabled()
    assert len(server.requests) == 3


def test_another_sites_form_cannot_spend(page, root, server):
    with serving(root, run_paid=True) as address:
        page.goto(f"{address}/kits/bills/try")
        fields = {"text": "fee 1", "arm": "whole"}
        inputs = "".join(f'<input name="{name}" value="{value}">' for name, value in fields.items())
        form = f'<form method="post" action="{page.url}">{inputs}<button name="ask">Go</button>'
        (root / "other.html").write_text(form)
        page.goto((root / "other.html").as_uri())
        follow(page, "button", "Go")
        assert "no requests from other sites" in page.content()
    assert not server.requests


@pytest.fixture
def every_page(address, decided):
    own = ("packs", "pack?id=B2", "try?id=B1", "probes", "history", "rulebook")
    others = ("", "kits/part/?wrong=5", "kits/none/report")
    return [f"{address}/kits/bills/{path}" for path in own] + [f"{decided}/{p}" for p in others]


def test_no_page_overflows_a_phone(page, every_page):
    page.set_viewport_size({"width": 360, "height": 700})
    for url in every_page:
        page.goto(url)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, url


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(page, every_page, scheme):
    if not (axe := os.environ.get("AXE_CORE")):
        pytest.skip("set AXE_CORE to the axe.min.js of npm's axe-core")
    page.emulate_media(color_scheme=scheme)
    page.add_init_script(Path(axe).read_text("utf-8"))
    for url in every_page if scheme == "light" else every_page[1::6]:
        page.goto(url)
        found = page.evaluate("axe.run({resultTypes: ['violations']}).then(r => r.violations)")
        serious = (v for v in found if v["impact"] in ("serious", "critical"))
        assert [(v["id"], v["nodes"][0]["html"]) for v in serious] == [], url
