import re
import shutil

import pytest


@pytest.fixture
def command(root, monkeypatch):
    from click.testing import CliRunner

    from harness.cli import main

    monkeypatch.chdir(root)
    return lambda *arguments: CliRunner().invoke(main, ["board", *arguments])


def files(folder):
    found = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path: path.read_text("utf-8") for path in found if path.is_file()}


def test_every_link_of_an_export_leads_to_a_file(command, root):
    assert command("--export", "out").exit_code == 0
    pages = {path: text for path, text in files(root / "out").items() if path.suffix == ".html"}
    for path, text in pages.items():
        assert not re.search(r"<(form|input|button|script)|Not shown", text)
        assert str(root) not in text
        for target in re.findall(r'(?:href|src)="([^"#]+)', text):
            assert not target.startswith("/")
            assert (path.parent / target).is_file()
    grid = pages[root / "out/kits/bills/packs.html"]
    cell = re.search(r'href="([^"#]+)#packs" aria-label="1 pack: whole right, keyword wrong', grid)
    assert re.findall(r">(B\d)</a>", pages[root / "out/kits/bills" / cell[1]]) == ["B3"]


def test_nicknames_replace_names_ids_and_descriptions(command, root):
    command("--export", "named")
    assert "Acme Labs" in (root / "named/index.html").read_text("utf-8")
    command("--export", "out", "--nicknames")
    everything = "".join(f"{path.name} {text}" for path, text in files(root / "out").items())
    assert "acme" not in everything.lower()
    assert "I am the big one, and" in everything
    assert "<td>the big one</td>" in everything
    assert "no longer in the settings" not in everything


def test_models_with_no_nickname_or_the_same_one_stay_apart():
    from harness.board.nicknames import Nicknames
    from harness.records.header import ModelInfo

    given = {"a": "a", "b": "", "local": "small local", "d": "small local"}
    names = Nicknames(ModelInfo(name=n, id=f"{n}-1", nickname=nick) for n, nick in given.items())
    assert list(map(names.of, given)) == ["model 1", "model 2", "small local", "small local 2"]
    assert names.hide("small local beat B-1, a-1") == "small local beat model 2, model 1"
    assert names.real("model 2") == "b"


def test_an_export_replaces_only_its_own_files(command, root):
    command("--export", "out")
    (root / "corpora/bills/B1.txt").unlink()
    shutil.rmtree(root / "reports/history/bills")
    for path in (root / "snapshots/grades/bills/acme").iterdir():
        path.unlink()
    before = files(root / "out")
    assert command("--export", "out").exit_code == 0
    after = files(root / "out")
    assert after.keys() < before.keys()
    assert "has no pack &#39;B1&#39;" in "".join(after.values())
    (root / "out/mine.txt").write_text("mine")
    for target in ("out", "corpora", "harness.toml"):
        kept = files(root)
        result = command("--export", target)
        assert (result.exit_code, result.output.count("\n")) == (2, 1)
        assert "new or empty folder" in result.output
        assert files(root) == kept


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--nicknames", "add --export"),
        ("--export out --run-paid", "makes no calls"),
        ("--model nobody", "no model is named 'nobody'"),
        ("--max-usd nan", "--max-usd"),
    ],
)
def test_a_mistake_gets_one_line(command, arguments, cause):
    result = command(*arguments.split())
    assert result.exit_code == 2
    assert cause in result.output


def test_outside_a_project(command, root):
    (root / "harness.toml").unlink()
    assert "harness init" in command().output


def test_the_command_says_where_it_listens(command, monkeypatch):
    monkeypatch.setattr("werkzeug.serving.BaseWSGIServer.serve_forever", lambda self: None)
    assert re.search(
        r"http://127.0.0.1:[1-9]\d+/\?token=\w{48}\n.* no paid calls", command("--port", "0").output
    )


def test_nicknames_hide_a_logs_name_too(command, root, record):
    (root / "vendor-run.csv").write_text("id,paid,due\nB1,true,0\nB2,true,0\n")
    log = 'h.Recorded("gpt-4o-mini", "vendor-run.csv", usd_per_pack=0.01),\n        BAR,'
    source, settings = (root / "bills_kit.py").read_text(), root / "harness.toml"
    (root / "logged_kit.py").write_text(source.replace("        BAR,", f"        {log}"))
    settings.write_text(settings.read_text().replace("bills_kit", "logged_kit"))
    record(root, accept=True)
    command("--export", "named")
    command("--export", "out", "--nicknames")
    assert "gpt-4o-mini" in "".join(files(root / "named").values())
    everything = "".join(files(root / "out").values())
    assert not re.search("gpt|vendor", everything)
    assert "model 1" in everything
