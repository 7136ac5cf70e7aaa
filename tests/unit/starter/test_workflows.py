import json
import re
import shutil
import subprocess
import sys
import textwrap
from importlib.metadata import version
from pathlib import Path

import pytest

from harness.starter import workflows as module
from harness.starter.workflows import FILL_IN, address_in, requirements, workflows
from support.manual import shell

CHECKOUT = Path(__file__).parents[3]
OFFLINE, BUY = workflows().values()
OURS = workflows(install="make .venv", checks="make test && .ci/installs", python="3.11")
GIT = "git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false"
PRIVATE = "git+https://example.org/a@abc123"


def test_only_the_install_from_git_gets_a_token_and_only_for_its_host():
    for text in workflows(address=PRIVATE).values():
        [step] = [step for step in text.split("      - ") if module.TOKEN in step]
        assert step.startswith("name: Install")
        assert "${{ secrets.FLOORS_INSTALL_TOKEN }}@example.org/.insteadOf" in step


def test_this_repository_has_the_workflows_that_init_writes():
    assert {name: (CHECKOUT / name).read_text() for name in OURS} == OURS


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_finds_nothing(tmp_path):
    files = []
    for number, text in enumerate(
        [*OURS.values(), *workflows(folder="my evals", address=PRIVATE).values()]
    ):
        files.append(tmp_path / f"{number}.yml")
        files[-1].write_text(text)
    run = subprocess.run(["actionlint", *files], capture_output=True, text=True)
    assert (run.returncode, run.stdout + run.stderr) == (0, "")


def scripts(workflow):
    found = re.findall(r"name: (.*)\n(?: {8}.*\n)*? {8}run: (.*)\n((?: {10}.*\n)*)", workflow)
    return {
        name: {"|": textwrap.dedent(body), ">-": " ".join(body.split())}.get(first, first)
        for name, first, body in found
    }


def run_step(workflow, name, folder, monkeypatch, before="", **variables):
    """`before` can define a shell function that stands in for a command."""
    script = next(text for title, text in scripts(workflow).items() if title.startswith(name))
    for variable, value in {"SCRIPT": f"{before}\n{script}", **variables}.items():
        monkeypatch.setenv(variable, str(value))
    return shell('bash -eo pipefail -c "$SCRIPT"', folder)


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "repository"
    (folder / "snapshots" / "replies" / "m").mkdir(parents=True)
    (folder / "snapshots" / "replies" / "m" / "old.json").touch()
    assert shell(f"git init -q && git add . && {GIT} commit -qm first", folder).returncode == 0
    return folder


def test_only_buying_has_secrets_and_no_script_has_an_expression():
    assert "secrets." not in OFFLINE
    for workflow in (OFFLINE, BUY):
        assert len(scripts(workflow)) == workflow.count("  run: ")
        assert "${{" not in "".join(scripts(workflow).values())


def test_each_input_reaches_pytest_as_one_argument(tmp_path, monkeypatch):
    given = {"MODEL": "a b; c", "KIT": "x y", "ARM": "", "MAX_USD": "0.5", "MAX_CALLS": "9"}
    echo = "pytest() { printf '%s\\n' \"$@\"; }"
    run = run_step(BUY, "Buy", tmp_path, monkeypatch, echo, MARKERS="paid", **given)
    assert run.stdout.splitlines()[3:] == [
        "--run-paid",
        "--model=a b; c",
        "--max-usd=0.5",
        "--max-calls=9",
        "--kit=x y",
    ]


@pytest.mark.parametrize("new", [[], ["m/new.json", "m/set-aside/cut.json"]])
def test_only_new_replies_are_gathered(repository, tmp_path, monkeypatch, new):
    for name in new:
        path = repository / "snapshots" / "replies" / name
        path.parent.mkdir(exist_ok=True)
        path.touch()
    run = run_step(BUY, "Gather", repository, monkeypatch, RUNNER_TEMP=tmp_path)
    assert run.returncode == 0, run.stdout
    out = tmp_path / "new-replies"
    assert sorted(path.relative_to(out).as_posix() for path in out.rglob("*.json")) == new


@pytest.mark.parametrize(("written", "status"), [("reports/latest/a.md", 0), ("reports/a.md", 1)])
def test_an_accept_that_changes_a_file_fails(repository, monkeypatch, written, status):
    accept = f"pytest() {{ mkdir -p reports/latest; touch {written}; }}"
    assert run_step(OFFLINE, "Check", repository, monkeypatch, accept).returncode == status


@pytest.mark.parametrize(("base", "said"), [("HEAD", "a loss"), ("0" * 40, "no base commit")])
def test_the_summary_is_written_whatever_the_diff_says(repository, monkeypatch, base, said):
    diff, summary = "harness() { echo a loss; return 1; }", repository / "summary"
    run = run_step(
        OFFLINE, "Write", repository, monkeypatch, diff, BASE=base, GITHUB_STEP_SUMMARY=summary
    )
    assert run.returncode == 0
    assert said in summary.read_text()


COMMIT = {"vcs_info": {"vcs": "git", "commit_id": "abc123"}}
ARCHIVE = {"archive_info": {}}


@pytest.mark.parametrize(
    ("url", "info", "address"),
    [
        ("https://example.org/a.git", COMMIT, "git+https://example.org/a.git@abc123"),
        ("https://token@example.org/a", COMMIT, "git+https://example.org/a@abc123"),
        ("ssh://git@example.org:22/a", COMMIT, "git+https://example.org/a@abc123"),
        (
            "https://example.org/a",
            COMMIT | {"subdirectory": "b"},
            "git+https://example.org/a@abc123#subdirectory=b",
        ),
        ("https://example.org/a.whl", ARCHIVE, "https://example.org/a.whl"),
        ("https://example.org/a.whl?signature=s", ARCHIVE, None),
        ("https://example.org/a b.whl", ARCHIVE, None),
        ("http://example.org/a.whl", ARCHIVE, None),
        ("https://example.org/a", {"vcs_info": {"vcs": "hg"}}, None),
        ("file:///somewhere", COMMIT, None),
        ("file:///somewhere", {"dir_info": {}}, None),
    ],
)
def test_the_address_is_one_that_a_runner_can_use(url, info, address):
    assert address_in(json.dumps({"url": url, **info})) == address
    line = requirements(address).splitlines()[1]
    assert line == (f"pytest-floors @ {address}" if address else FILL_IN)


def test_the_libraries_and_python_are_pinned_as_they_are_here():
    pins = dict(line.split("==") for line in requirements(None).splitlines() if "==" in line)
    # scipy comes only through scikit-learn.
    for name in ("numpy", "scipy", "scikit-learn", "onnxruntime", "tokenizers"):
        assert pins[name] == version(name)
    assert "pytest-floors" not in pins
    assert 'python-version: "{}.{}"'.format(*sys.version_info) in OFFLINE


def test_an_install_with_no_record_has_no_address(monkeypatch):
    assert address_in("") is None
    monkeypatch.setattr(module, "DISTRIBUTION", "not-installed")
    assert module.installed_from() is None
