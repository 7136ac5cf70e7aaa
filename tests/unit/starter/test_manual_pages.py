import dataclasses
import json
import re
import shutil
import tomllib

import httpx
import pytest

import harness
from support.loopback import Loopback, status
from support.manual import DOCS, follow, shell
from support.printing import printed

KIT_PAGES = {
    "asof-record": "LATE-RECORDED",
    "benefit-recompute": "WORKER-REVIEW",
    "estimated-read": "PERSISTENT-OVER-ESTIMATE",
    "front-money": "HOLD-DISPUTE-REVIEW",
    "network-fee": "COUNT-VARIANCE",
}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The pages share it, and so its trained floors."""
    folder = tmp_path_factory.mktemp("clone")
    for name in ("examples", "corpora"):
        (folder / name).symlink_to(DOCS.parent / name)
    return folder


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    folder = tmp_path_factory.mktemp("started")
    follow("running.md", folder)
    return folder / "my-evals"


@pytest.fixture
def starter(started, tmp_path):
    """A copy of the project that running.md opens with."""
    return shutil.copytree(started, tmp_path / "my-evals")


def fetch(address, path):
    url = httpx.URL(address).copy_with(path=path)
    return httpx.get(url, trust_env=False, timeout=60).raise_for_status().text


@pytest.mark.slow
def test_the_tutorial_ends_in_a_verdict(clone, real_encoder):
    follow("first-kit.md", clone, whole=True)
    report = json.loads((clone / "helpdesk/reports/latest/helpdesk.json").read_text())
    assert report["decision"]["use"] == "learned"
    assert "keywords" in (clone / "helpdesk/reports/helpdesk.md").read_text()


def test_the_references_examples_run_as_printed(tmp_path):
    (tmp_path / "harness.toml").write_text("version = 1\n")
    (tmp_path / "conftest.py").write_text('pytest_plugins = ["harness.plugin"]\n')
    follow("kit-reference.md", tmp_path, whole=True)
    lines = (tmp_path / "reports" / "latest" / "run.jsonl").read_text().splitlines()
    rows = [row for row in map(json.loads, lines) if row.get("arm") == "rules"]
    # Only the overriding fixture knows that toys are personal.
    toys = next(row for row in rows if row["pack"] == "C-1")
    assert toys["answer"]["personal"] == [2]
    assert toys["checks"]["within the claim"] is True


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [
        "compare.md",
        "python.md",
        "your-files.md",
        "trained-floors.md",
        "recorded-answers.md",
        "paid-runs.md",
        "stakes.md",
        "measures.md",
    ],
)
def test_a_pages_example_prints_what_it_shows(page, clone, real_encoder):
    assert "```text" in (DOCS / page).read_text("utf-8").split("\n## ")[0]
    follow(page, clone)


@pytest.mark.slow
@pytest.mark.parametrize(("kit", "finding"), KIT_PAGES.items())
def test_a_kits_page_answers_a_pack(kit, finding, clone):
    assert finding in follow(f"kits/{kit}.md", clone)


@pytest.mark.slow
def test_the_documents_example_reads_each_total(tmp_path):
    (folder := tmp_path / "invoices").mkdir()
    totals = {f"inv-{n}": f"{100 + 37 * n}.50" for n in range(10)}
    for id, total in totals.items():
        (folder / f"{id}.pdf").write_bytes(printed(f"Invoice {id}\nTotal due   {total}"))
    (folder / "gold.csv").write_text("\n".join(["id,total", *map(",".join, totals.items())]))
    assert "10/10" in follow("documents.md", tmp_path)


@pytest.mark.slow
def test_the_pipeline_example_makes_four_calls(tmp_path, monkeypatch):
    choice = {"message": {"role": "assistant", "content": "Technical"}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 20, "completion_tokens": 1}
    with Loopback() as server:
        server.fault = status(200, {"choices": [choice], "usage": usage})
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "no-real-key")
        said = follow("pipelines.md", tmp_path)
    assert len(server.requests) == 4
    assert re.search(r"current +1/2", said)


@pytest.mark.slow
def test_the_review_example_accepts_a_change(starter):
    commit = "git -c user.name=A -c user.email=a@example.com commit -qm start"
    assert shell(f"git init -q && git add . && {commit}", starter).returncode == 0
    assert "R-06" in follow("reviewing.md", starter)
    assert "7/8" in (starter / "reports" / "refunds.md").read_text()


@pytest.mark.slow
def test_the_board_example_serves_the_starter(starter):
    assert "6/8" in follow("board.md", starter, visit=lambda at: fetch(at, "/kits/refunds/"))


@pytest.mark.slow
def test_the_shipping_example_answers_new_documents(starter):
    assert "file,id,days_since_delivery,refund" in follow("shipping.md", starter)


def test_the_stakes_in_a_project_are_those_from_python():
    page = (DOCS / "stakes.md").read_text("utf-8")
    table = tomllib.loads(re.search(r"```toml\n(.*?)```", page, re.S)[1])
    in_project = harness.Stakes(**table["kits"]["match"]["stakes"])
    in_python = eval(re.search(r"`(Stakes\(.*\))`", page)[1], {"Stakes": harness.Stakes})
    for stakes in (in_project, in_python):
        assert (stakes.cost("match", False, True), stakes.cost("match", True, False)) == (40, 5)


def test_the_reference_has_every_public_name_and_part_of_a_kit():
    page = (DOCS / "kit-reference.md").read_text()
    manual = "".join(other.read_text("utf-8") for other in DOCS.glob("*.md"))
    assert [name for name in harness.__all__ if not re.search(rf"`{name}[`(]", manual)] == []
    parts = [field.name for field in dataclasses.fields(harness.Kit)]
    assert [part for part in parts if f"\n| `{part}` |" not in page] == []


@pytest.mark.parametrize("kit", KIT_PAGES)
def test_a_kits_advice_has_the_figures_of_its_report(kit):
    def figures(text):
        return set(re.findall(r"\d+/\d+|\$\d+\.\d+", text))

    advice = (DOCS / "kits" / f"{kit}.md").read_text("utf-8").split("\n## Advice\n")[1]
    pages = (DOCS.parent / "reports").glob(f"{kit}*.md")
    assert "$" in advice
    assert figures(advice) <= figures("".join(page.read_text("utf-8") for page in pages))


@pytest.mark.slow
def test_the_readmes_first_screen_prints_what_it_shows(tmp_path, real_encoder):
    def words(text):
        # The README's table is narrower, and a confidence's last digits vary by processor.
        return " ".join(re.sub(r"-{3,}|(?<=,0\.\d\d)\d+", "", text).split())

    readme = (DOCS.parent / "README.md").read_text("utf-8")
    steps = re.findall(r"```sh\n(.*)\n```\n\n```text\n([^`]*)```", readme)
    assert len(steps) == 3
    (tmp_path / "examples").symlink_to(DOCS.parent / "examples")
    for command, shown in steps:
        run = shell(command, tmp_path)
        assert run.returncode == 0, run.stdout
        for part in shown.split("\n\n"):
            assert words(part) in words(run.stdout)


def test_the_readmes_public_figures_are_those_of_their_page():
    section = (DOCS.parent / "README.md").read_text("utf-8").split("\n## ")[1]
    figures = re.findall(r"(?<= )\d+\.\d+%?", section)
    assert len(figures) == 11
    assert [f for f in figures if f not in (DOCS / "public-data.md").read_text("utf-8")] == []


def test_the_floors_page_has_the_training_size_of_the_public_data():
    page = (DOCS / "trained-floors.md").read_text("utf-8")
    rows = re.search(r"Amazon-Google's\s+(\S+)\s+training", page)[1]
    assert f" {rows} training " in (DOCS / "public-data.md").read_text("utf-8")


def test_every_link_in_the_manual_leads_to_a_file_and_a_heading():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for page in [DOCS.parent / "README.md", *DOCS.rglob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {path}#{anchor}"
