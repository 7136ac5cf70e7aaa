import dataclasses
import json
import re

import pytest

import harness
from support.manual import DOCS, follow, shell


def test_the_tutorial_runs_as_printed(tmp_path):
    reports = tmp_path / "my-evals" / "reports" / "latest"
    pages = [
        (reports / "tickets.md").read_text()
        for command in follow("first-kit.md", tmp_path)
        if command == "harness accept --kit tickets"
    ]
    whole_key, part_of_a_key, no_key = pages
    assert "4/6" in whole_key
    assert "2/3" in part_of_a_key
    assert "T-5" in no_key
    assert "95%" not in no_key
    answers = (tmp_path / "my-evals" / "snapshots" / "replies" / "own-functions").iterdir()
    assert len(list(answers)) == 6


def test_the_references_examples_run_as_printed(tmp_path):
    (tmp_path / "harness.toml").write_text("version = 1\n")
    (tmp_path / "conftest.py").write_text('pytest_plugins = ["harness.plugin"]\n')
    assert len(list(follow("kit-reference.md", tmp_path))) == 2
    lines = (tmp_path / "reports" / "latest" / "run.jsonl").read_text().splitlines()
    rows = [row for row in map(json.loads, lines) if row.get("arm") == "rules"]
    # Only the overriding fixture knows that toys are personal.
    toys = next(row for row in rows if row["pack"] == "C-1")
    assert toys["answer"]["personal"] == [2]
    assert toys["checks"]["within the claim"] is True


@pytest.mark.parametrize("page", ["python.md", "recorded-answers.md"])
def test_a_pages_example_runs(page, tmp_path):
    assert list(follow(page, tmp_path))


def test_the_reference_has_every_public_name_and_part_of_a_kit():
    page = (DOCS / "kit-reference.md").read_text()
    both = page + (DOCS / "python.md").read_text()
    assert [name for name in harness.__all__ if not re.search(rf"`{name}[`(]", both)] == []
    parts = [field.name for field in dataclasses.fields(harness.Kit)]
    assert [part for part in parts if f"\n| `{part}` |" not in page] == []


def test_the_readme_has_the_results_of_the_committed_summary():
    def results(page):
        return re.findall(r"^\| \[.*\d/\d.*$", page.read_text("utf-8"), re.MULTILINE)

    accepted = results(DOCS.parent / "reports" / "summary.md")
    assert len(accepted) == 5
    shown = results(DOCS.parent / "README.md")
    assert [row.replace("](reports/", "](") for row in shown] == accepted


def test_the_readmes_first_command_prints_what_it_shows(tmp_path):
    readme = (DOCS.parent / "README.md").read_text("utf-8")
    command, shown = re.search(r"```sh\n(.*)\n```\n\n```text\n([^`]*)```", readme).groups()
    (tmp_path / "examples").symlink_to(DOCS.parent / "examples")
    said = shell(command, tmp_path).stdout.split()
    for part in shown.split("\n\n"):
        assert " ".join(part.split()) in " ".join(said)


def test_the_readmes_public_figures_are_those_of_their_page():
    section = (DOCS.parent / "README.md").read_text("utf-8").split("\n## ")[1]
    figures = re.findall(r"(?<= )\d+\.\d+%?", section)
    assert len(figures) == 5
    assert [f for f in figures if f not in (DOCS / "public-data.md").read_text("utf-8")] == []


def test_every_link_in_the_manual_leads_to_a_file_and_a_heading():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for page in [DOCS.parent / "README.md", *DOCS.rglob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {path}#{anchor}"
