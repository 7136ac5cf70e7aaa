"""The kit that `compare --out` writes is the one that `compare` ran."""

import json
import runpy
from dataclasses import replace
from pathlib import Path

import pytest

from harness import InputError
from harness.project import Project
from harness.run.evaluation import Evaluation
from harness.run.selection import Selection
from harness.starter.compare_options import CompareOptions
from harness.starter.comparison import prepare
from harness.starter.kit_source import kit_source, type_source
from harness.values.annotations import record_of

# By column: the cell of row n, and the type that it must get.
KINDS = {
    "urgent": (lambda n: ["yes", "no"][n % 2], "bool"),
    "queue": (lambda n: ['the "big" one', "caf\u00e9\\bar"][n % 2], "queue_labels"),
    "stars": (lambda n: n % 3 + 2, "stars_labels"),
    "tags": (lambda n: ["a; b", "a", "b"][n % 3], "set[tags_labels]"),
    "names": (lambda n: [f"name {n}"], "set[str]"),
    "count": (lambda n: 1000 + 37 * n, "int"),
    "total": (lambda n: f"${n}.50", "Decimal"),
    "datetime": (lambda n: f"{n % 28 + 1} Mar {2000 + n}", "datetime.date"),
    "shop": (lambda n: f"Shop {n} Ltd", "str"),
    "attributes": (lambda n: {"colour": f"shade {n}"}, "dict[str, str]"),
    "items": (lambda n: [{"name": f"part {n}"}], "list[dict[str, str]]"),
    "a1": (lambda n: ["up", "down"][n % 2], "a1_labels"),
    "a_1": (lambda n: ["left", "right"][n % 2], "a_1_labels"),
    "class": (lambda n: f"a label long enough to wrap, number {n % 4}", "answer_class_labels"),
    "\ufb01ned": (lambda n: bool(n % 2), "bool"),
}


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def prepared(columns, gaps=(), **options):
    rows = [
        {"text": f'note {n}: """ \\n\r\n"', "old": "x"}
        | {name: None if name in gaps and n == 7 else KINDS[name][0](n) for name in columns}
        for n in range(30)
    ]
    Path("job.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    project = Project(Path.cwd())
    options = {"models": ["openai"], "predicted": ["old"], "usd_per_row": ["0.5"]} | options
    return project, prepare(
        project, CompareOptions(file=Path("job.jsonl"), labels=columns, **options)
    )


def outline(kit, project, corpus):
    project.use(kit, corpus, None, None)
    evaluation = Evaluation(project, own=True)
    cases = evaluation.plan(kit.name, Selection())
    asking = [case for case in cases if case.arm.needs_model and not case.arm.shares]
    traits = ("name", "role", "about", "paid", "model", "shares", "columns")
    return {
        "kit": (kit.name, kit.about, kit.scores),
        "schema": json.dumps(kit.answer.model_json_schema()),
        "fields": [(graded.name, graded.column, graded.secondary) for graded in kit.graded],
        "tree": record_of(kit.answer),
        "arms": [(type(arm), *(getattr(arm, trait) for trait in traits)) for arm in kit.arms],
        "logs": [(arm.answers, arm.usd_per_pack) for arm in kit.arms if hasattr(arm, "answers")],
        "requests": [
            (request.keys, request.prompt)
            for case in asking
            for request in evaluation.replies(case).requests
        ],
    }


def both_outlines(project, comparison):
    Path("written.py").write_text(kit_source(comparison.blueprint), "utf-8")
    written = runpy.run_path("written.py")["kit"]
    return [outline(kit, project, comparison.corpus) for kit in (comparison.kit, written)]


@pytest.mark.parametrize("column", KINDS)
def test_each_kind_of_label(column):
    project, comparison = prepared([column])
    assert type_source(comparison.blueprint.labels[0].type) == KINDS[column][1]
    built, written = both_outlines(project, comparison)
    assert built == written
    assert len(built["requests"]) == len(comparison.corpus.packs) > 0


def test_every_kind_at_once_with_gaps():
    project, comparison = prepared([*KINDS], gaps=[*KINDS][1:])
    assert sum(label.type.nullable for label in comparison.blueprint.labels) == 10
    built, written = both_outlines(project, comparison)
    assert built == written


def test_several_models_and_prompts_and_ways_to_send():
    prompts = [Path("short.txt"), Path("Long one.txt")]
    for path in prompts:
        path.write_bytes(f'{path.stem} {{x}} \\ """"\r\nEnds with "'.encode())
    project, comparison = prepared(["queue"], prompts=prompts, models=["openai", "ollama:qwen3"])
    blueprint = replace(comparison.blueprint, send="both")
    comparison = replace(comparison, blueprint=blueprint, kit=blueprint.kit())
    built, written = both_outlines(project, comparison)
    assert built == written
    assert len(built["requests"]) == 30 * 8


@pytest.mark.parametrize("options", [{"predicted": []}, {"usd_per_row": ["0"]}])
def test_with_nothing_paid_there_is_no_cascade(options):
    built, written = both_outlines(*prepared(["urgent"], models=[], **options))
    assert built == written
    assert not any(arm[1].startswith("learned-then") for arm in built["arms"])


def test_a_log_is_only_ever_the_last_stage_so_that_every_chain_can_ship():
    _, comparison = prepared(["urgent"], models=["openai"])
    blueprint = replace(comparison.blueprint, review_cost=1.0)
    assert set(blueprint.chains()) == {
        ("learned", "old"),
        ("learned", "openai"),
        ("learned", "review"),
        ("openai", "old"),
        ("openai", "review"),
        ("learned", "openai", "old"),
        ("learned", "openai", "review"),
    }


def test_prompts_that_would_share_a_name_in_source_are_refused():
    prompts = [Path("a-b.txt"), Path("a_b.txt")]
    for path in prompts:
        path.write_text(path.stem)
    with pytest.raises(InputError, match="--prompt"):
        prepared(["queue"], prompts=prompts)
