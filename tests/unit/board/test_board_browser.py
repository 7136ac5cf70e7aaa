"""The board in headless Chromium. BOARD_BROWSER names the program, if it is not on PATH."""

import threading

import pytest


@pytest.fixture(scope="module")
def address(accepted):
    from harness.board.app import create_app, listen

    with listen(create_app(accepted), 0) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.port}"
        server.shutdown()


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


def test_a_script_in_a_pack_or_reply_is_inert(browser, address):
    # Without the policy, so that escaping is shown to hold by itself.
    with browser.new_page(bypass_csp=True) as page:
        page.goto(f"{address}/kits/bills/pack?id=B3")
        assert "<script>" in page.locator("#text").inner_text()
        assert "<script>" in page.locator(".reply").first.inner_text()
        assert page.locator("script, img").count() == 0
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


def test_no_page_overflows_a_phone(page, address):
    page.set_viewport_size({"width": 360, "height": 700})
    for path in ("", "kits/bills/", "kits/bills/pack?id=B3", "kits/bills/probes"):
        page.goto(f"{address}/{path}")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
