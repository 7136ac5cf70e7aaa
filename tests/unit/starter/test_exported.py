"""`harness compare` on exports. The replies are made up here, and are no model's."""

import json

import pytest
from click.testing import CliRunner

from harness.arms.log_rows import rows_by_pack
from harness.cli.compare import compare
from harness.data.table import read_table
from harness.project import Project
from harness.starter.compare_options import CompareOptions
from harness.starter.comparison import prepare

WORDS = {"billing": "refund my invoice", "tech": "the app crashes"}
ROWS = [(f"{WORDS[queue]} {n}x", queue) for n in range(40) for queue in WORDS]


def export(folder, reply=lambda queue: {"queue": queue}):
    calls = (
        {"id": f"g{n}", "traceId": n, "type": "GENERATION", "usageDetails": {}, "totalCost": 0.01}
        | {"input": f"Ticket: {text}", "output": reply(queue), "userId": "private"}
        | {"metadata": {"gold": queue}}
        for n, (text, queue) in enumerate(ROWS)
    )
    (folder / "log.jsonl").write_text("".join(json.dumps(call) + "\n" for call in calls))
    (folder / "labels.csv").write_text("body,team\n" + "".join(f"{t},{q}\n" for t, q in ROWS[:50]))
    return folder / "log.jsonl"


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        "log.jsonl",
        "log.jsonl --label metadata.gold",
        "labels.csv --label team --recorded reply=log.jsonl",
    ],
)
def test_an_export_is_compared_and_kept_without_the_rest_of_it(tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    export(tmp_path)
    result = CliRunner().invoke(
        compare, [*options.split(), "--out", "kept"], catch_exceptions=False
    )
    assert result.exit_code == 0
    assert ("$10 " if "--label" in options else "80 answers") in result.stdout
    kept = "".join(file.read_text() for file in tmp_path.glob("kept/corpora/**/*.jsonl"))
    assert "0.01" in kept
    assert "private" not in kept


def test_an_object_is_read_field_by_field(tmp_path):
    file = export(tmp_path, lambda queue: {"queue": queue, "urgent": queue == "tech"})
    job = prepare(Project(tmp_path), CompareOptions(file=file, labels=()))
    assert [label.column for label in job.blueprint.labels] == ["reply.queue", "reply.urgent"]
    assert list(job.corpus.inputs) == ["text"]


def test_texts_join_a_log_whose_ids_are_another_numbering(tmp_path):
    job = prepare(Project(tmp_path), CompareOptions(file=export(tmp_path), labels=["gold"]))
    log = read_table([{"id": f"g{n}", "text": text} for n, (text, _) in enumerate(ROWS[::-1])])
    assert rows_by_pack(log, job.corpus.packs, (), None)["g0"].id == "g79"
    # One text that happens to match does not outweigh the ids.
    log = read_table([{"id": f"g{n}", "text": ROWS[0][0] * n} for n in range(80)])
    assert rows_by_pack(log, job.corpus.packs, (), None)["g0"].id == "g0"
