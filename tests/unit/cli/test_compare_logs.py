"""`harness compare` on logs that have their own words, prices and names."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from harness.cli import main

LOGS = "--predicted 模型 --recorded dear=log.csv"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [
        f"T{n},{('go', 'please')[n % 2]} {n},{n % 2},{('rude', 'kind')[n % 2]}" for n in range(20)
    ]
    Path("notes.csv").write_text("\n".join(["Ticket ID,text,human,模型", *rows]), "utf-8")
    Path("log.csv").write_text("\n".join(["Ticket ID,human", *(f"T{n},1" for n in range(20))]))


def compare(options):
    return CliRunner().invoke(main, f"compare notes.csv --label human {LOGS} {options}".split())


@pytest.mark.slow
def test_each_log_has_its_price_and_a_project_keeps_the_map():
    prices = "--usd-per-row 0.001 --usd-per-row Dear=0.02"
    result = compare(f"{prices} --map kind=1 --map rude=0 --format json --out kept")
    arms = {a["name"]: (a["score"], a["usd_per_1000"]) for a in json.loads(result.stdout)["arms"]}
    assert (arms["模型"], arms["dear"]) == (pytest.approx((1, 1)), pytest.approx((0.5, 20)))
    source = Path("kept/notes_kit.py").read_text("utf-8")
    assert 'usd_per_pack=0.001, map={"kind": "1", "rude": "0"}' in source


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("", "--map rude=no --map kind=yes"),
        ("--usd-per-row 1 --usd-per-row 2", "--usd-per-row dear=USD"),
        ("--usd-per-row deer=1", "unknown log"),
        ("--usd-per-row nan", "takes dollars"),
        ("--map kind", "GIVEN=LABEL"),
        ("--map kind=1 --map kind=0", "two meanings"),
        ("--map 1=0", "one at a time"),
        ("--recorded same=notes.csv", "holds the key"),
    ],
)
def test_an_option_that_is_wrong_or_lacking_is_named(options, said):
    result = compare(options)
    assert result.exit_code == 2
    assert said in result.stderr
