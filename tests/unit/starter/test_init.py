import re
import sys

import pytest
from click.testing import CliRunner

from harness.cli import main
from harness.project.loading import shipped_kits
from harness.starter import kits, start, workflows
from support.manual import shell

AMBER = "# serializer version: 1\n# name: test_old\n  1\n# ---\n"
PASSING = "def test_theirs():\n    assert 1 + 1 == 2\n"


@pytest.fixture(autouse=True)
def _own_imports(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in [name for name in sys.modules if name.partition(".")[0].endswith("_kit")]:
        if not name.startswith("test_"):
            del sys.modules[name]


@pytest.fixture
def files_only(monkeypatch):
    """For tests of which files are written. The first run takes a process of its own."""
    monkeypatch.setattr(start, "accept_first", lambda *_, **__: None)


def init(folder, *options, status=0):
    result = CliRunner().invoke(main, ["init", str(folder), *options], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    paths = (p for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def passes(command, folder):
    run = shell(command, folder)
    assert run.returncode == 0, run.stdout
    return run.stdout


@pytest.mark.slow
def test_a_new_project_takes_a_second_kit_and_loses_nothing(tmp_path):
    init(tmp_path)
    with (tmp_path / "refunds_kit.py").open("a") as file:
        file.write("# mine\n")
    first = contents(tmp_path)
    assert "wrote" not in init(tmp_path)
    assert contents(tmp_path) == first

    assert "[kits.front-money], added" in init(tmp_path, "--kit", "front-money")
    both = contents(tmp_path)
    changed = {name for name in first if both.get(name) != first[name]}
    assert {n for n in changed if "latest" not in n} == {"harness.toml", "reports/summary.md"}
    assert both["harness.toml"].startswith(first["harness.toml"])
    assert not [n for n, data in both.items() if str(tmp_path).encode() in data]
    assert "passed" in passes("pytest -q -m 'floors or pins' --limit 2", tmp_path)

    with (tmp_path / "front_money_kit" / "rulebook.md").open("a") as file:
        file.write("A rule of my own.\n")
    assert "+A rule of my own." in shell("pytest -q -m pins --arm whole", tmp_path).stdout


@pytest.mark.parametrize("kit", shipped_kits())
def test_a_copy_of_a_shipped_kit_stands_alone(kit):
    files = kits.kit_files(kit, "mine")
    assert {"mine/__init__.py", "mine/rulebook.md"} <= files.keys()
    assert [name for name, text in files.items() if "harness.kits" in text] == []


def test_the_commented_settings_are_valid(tmp_path, files_only):
    from harness.project import Project

    init(tmp_path)
    file = tmp_path / "harness.toml"
    file.write_text(re.sub(r"(?m)^# (\[|\w+ = )", r"\1", file.read_text()))
    models = Project(tmp_path).models
    assert (models.default, models.limits.max_usd) == ("mine", 1.0)


def test_a_suite_keeps_its_settings_and_snapshots(tmp_path, monkeypatch):
    theirs = {
        "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "--strict-markers"\n'
        'testpaths = ["tests"]\n',
        "conftest.py": "import pytest\n",
        "tests/evals/test_old.py": "def test_old(snapshot):\n    assert snapshot == 1\n",
        "tests/evals/__snapshots__/test_old.ambr": AMBER,
        ".gitignore": "/.venv\n",
    }
    put(tmp_path, theirs)
    monkeypatch.setenv("PYTEST_ADDOPTS", "--no-such-option")
    said = init(tmp_path)
    assert {name: (tmp_path / name).read_text() for name in theirs} == theirs
    assert not (tmp_path / "pytest.ini").exists()
    assert "\n    .env\n" in said
    assert ".venv" not in said
    assert "1 passed, 1 skipped" in passes("pytest -q", tmp_path)

    line = re.search(r"add this line to conftest.py: (.*)", said)[1]
    put(tmp_path, {"conftest.py": line})
    assert "9 passed" in passes("pytest -q", tmp_path)


def test_a_subfolder_runs_by_itself_and_stays_out_of_the_outer_suite(tmp_path, files_only):
    put(tmp_path, {"setup.cfg": "[tool:pytest]\n", "tests/test_theirs.py": PASSING, ".git/x": ""})
    said = init(tmp_path / "evals")
    assert "move .github/workflows" in said
    assert 'PROJECT: "evals"' in (tmp_path / "evals/.github/workflows/floors.yml").read_text()
    assert "wrote tests" not in init(tmp_path / "evals")
    assert re.search(r"^1 passed in", passes("pytest -q", tmp_path), re.MULTILINE)
    assert "6 passed" in passes("pytest -q -m floors", tmp_path / "evals")


@pytest.mark.parametrize(
    ("theirs", "advice"),
    [
        ({"pytest.ini": ""}, None),
        ({"pytest.toml": ""}, None),
        ({"tox.ini": "[pytest]\ntestpaths = ./tests/\n", "tests/test_a.py": ""}, None),
        ({"tox.ini": "[pytest]\ntestpaths = gone\n"}, None),
        ({"tox.ini": "[pytest]\ntestpaths = src\n", "src/a.py": ""}, "tests/evals to testpaths"),
        ({"setup.cfg": "[tool:pytest]\npython_files = check_*.py\n"}, "to python_files in setup"),
        (
            {"pyproject.toml": '[tool.pytest]\ntestpaths = ["s*"]\n', "src/a.py": ""},
            "testpaths in pyproject.toml",
        ),
        (
            {"tox.ini": "[pytest]\n", "conftest.py": 'pytest_plugins = ["pytester"]'},
            'add "harness.plugin" to pytest_plugins',
        ),
        ({"tox.ini": "[pytest]\naddopts = -p harness.plugin", "conftest.py": ""}, None),
        ({"tox.ini": "[pytest]\n", "../setup.py": ""}, "`-p harness.plugin` to addopts"),
    ],
)
def test_settings_are_never_hidden_and_a_missing_line_is_named(
    tmp_path, files_only, theirs, advice
):
    put(tmp_path / "theirs", theirs)
    said = init(tmp_path / "theirs")
    assert "wrote pytest.ini" not in said
    assert advice in said if advice else "To run the kit" not in said


def test_a_conftest_with_no_settings_needs_no_line(tmp_path, files_only):
    put(tmp_path, {"conftest.py": "# 'harness.plugin'\n", "tox.ini": "[tox]\n"})
    assert "To run the kit" not in init(tmp_path)
    assert "addopts = -p harness.plugin" in (tmp_path / "pytest.ini").read_text()


@pytest.mark.parametrize(
    ("theirs", "cause"),
    [
        ({"tests/conftest.py": '\nparser.addoption(\n  "--model")'}, "conftest.py:2: this suite"),
        ({"test_a.py": "@pytest.mark.live\ndef test_a(): ..."}, "its own mark.live"),
        ({"test_a.py": "", "../tox.ini": "[pytest]"}, "which a pytest.ini would hide"),
        ({"reports/summary.md": "Mine"}, "summary.md: the harness keeps"),
        ({"reports/refunds.md": "Mine"}, "refunds.md: the harness keeps"),
        ({"reports/latest/sales.md": "Mine"}, "sales.md: the harness keeps"),
        ({"snapshots": "A file"}, "snapshots: is a file where a folder is needed"),
        ({"harness.toml": "kits = {}"}, "add [kits.refunds] with module"),
        ({"harness.toml": "kits = ["}, "harness.toml"),
        ({"tox.ini": "no section"}, "tox.ini:1: cannot be read"),
    ],
)
def test_what_would_do_harm_is_refused_before_any_write(tmp_path, theirs, cause):
    put(tmp_path / "theirs", theirs)
    before = contents(tmp_path)
    (line,) = init(tmp_path / "theirs", status=2).splitlines()
    assert cause in line
    assert contents(tmp_path) == before


def test_an_unknown_kit_or_a_file_for_a_folder_is_one_line(tmp_path):
    assert "front-money" in init(tmp_path / "new", "--kit", "../core", status=2)
    assert not (tmp_path / "new").exists()
    (tmp_path / "file").touch()
    assert "is a file" in init(tmp_path / "file", status=2)


def test_a_module_of_the_same_name_is_left_alone(tmp_path, files_only):
    put(tmp_path, {"refunds_kit.py": "mine = 1\n", "src/refunds_kit_2/a.py": ""})
    init(tmp_path)
    assert (tmp_path / "refunds_kit.py").read_text() == "mine = 1\n"
    assert 'module = "refunds_kit_3"' in (tmp_path / "harness.toml").read_text()


def test_a_known_address_leaves_nothing_to_fill_in(tmp_path, files_only, monkeypatch):
    monkeypatch.setattr(workflows, "installed_from", lambda: "https://example.org/a.whl")
    assert "Left for you" not in init(tmp_path)


def test_a_first_run_that_fails_is_shown_and_the_users_packs_stay(tmp_path):
    put(tmp_path, {"corpora/refunds/gold.jsonl": "not json\n"})
    said = init(tmp_path, status=2)
    assert "gold.jsonl:1" in said
    assert "the first run failed" in said
    assert list(contents(tmp_path / "corpora")) == ["refunds/gold.jsonl"]
