"""From a table with no key to a saved arm, as the manual says to."""

import re
import sys

import pytest

from harness import evaluate, load
from harness.project import Project
from support.labelling import write_table
from support.logged_tickets import TOPICS, write_tickets
from support.manual import DOCS, serving, shell

# The page takes the same key within 350 ms of a new pack for a bounce.
PAUSE_MS = 400


@pytest.mark.slow
def test_under_half_of_the_labels_by_keyboard_give_the_full_keys_decision(
    tmp_path, browser, monkeypatch
):
    truth, root = write_tickets(tmp_path / "tickets.csv"), tmp_path / "tickets-labels"
    command = re.search(r"^harness label .*", (DOCS / "labelling.md").read_text("utf-8"), re.M)[0]

    def press(key):
        page.wait_for_timeout(PAUSE_MS)
        before = page.inner_text("#pack-id")
        page.keyboard.press(key)
        page.wait_for_selector(f"#pack-id:text-is('{before}')", state="detached", timeout=120_000)

    def key_of(id, slip=0):
        return str((sorted(TOPICS).index(truth[id]) + slip) % 3 + 1)

    with serving(command, tmp_path) as address, browser.new_page() as page:
        page.goto(address)
        slipped = page.inner_text("#pack-id")
        press(key_of(slipped, slip=1))
        press("u")
        assert page.inner_text("#pack-id") == slipped
        while shown := page.locator("#pack-id").all_inner_texts():
            press(key_of(shown[0]))
        said = page.inner_text("#verdict")

    assert shell("harness accept && harness save tickets saved", root).returncode == 0
    assert load(root / "saved")({"text": "invoice refund"}) == {"label": "billing"}
    monkeypatch.chdir(root)
    monkeypatch.delitem(sys.modules, "tickets_kit", raising=False)
    given = {p.id: p.key["label"] for p in Project(root).corpus("tickets").packs if p.key}
    assert given.items() <= truth.items()
    assert len(given) < len(truth) / 2
    write_table(root / "key.csv", [("id", "label"), *truth.items()])
    with (root / "harness.toml").open("a") as settings:
        settings.write('key = "key.csv"\n')
    full = evaluate("tickets", progress=False)
    del sys.modules["tickets_kit"]
    assert full.decision[:2] == ("use the model for part", "learned-then-gpt")
    assert said.lower().startswith(full.decision.verdict)
    assert full.decision.use in said
