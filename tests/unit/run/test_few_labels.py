"""A key of the disagreements and a sample: what is stored, and what a report makes of it."""

import re
import subprocess
import sys
from dataclasses import replace
from decimal import Decimal

import pytest
from pydantic import BaseModel

from harness import Cascade, Field, Floor, Kit, Recorded, evaluate
from harness.analysis.diff import diff_runs
from harness.analysis.overview import analyse
from harness.arms.chain import AWAITS_LABELS
from harness.data.labels import Label, spellings
from harness.errors import InputError
from harness.project import Project
from harness.records.runs import KitRun
from harness.report.pages import as_dict, render
from harness.report.words import monthly
from harness.run.accepting import accept, accepted_runs, verdicts_at_risk
from harness.run.evaluation import Evaluation
from harness.run.refresh import refresh
from harness.stats.few_labels import accuracy
from support.labelling import label, label_few, make, with_full_key, write_table

STAKES = "stakes = { volume = 10000, wrong = 2.0 }\n"


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    sys.modules.pop("tickets_kit", None)


def run(kit="tickets"):
    return evaluate(kit, progress=False)


def arms(result):
    return {arm["name"]: arm for arm in result.to_dict()["arms"]}


def lead(result, arm):
    """Without the upper end, which with stakes and a full key also allows for the control."""
    return arms(result)[arm]["over_best_free"] | {"high": None}


def keys(root):
    return {p.id: p.key["queue"] for p in Project(root).corpus("tickets").packs if p.key}


def with_arm(root, arm):
    kit = Project(root).kit("tickets")
    return replace(kit, arms=[*kit.arms, arm])


@pytest.mark.parametrize(
    ("floor_misses", "model_misses", "settings", "verdict"),
    [
        (0.13, 0.03, "", "use the model"),
        (0.13, 0.03, STAKES, "use the model"),
        (0.03, 0.13, "", "keep the free code"),
        (0.08, 0.07, STAKES, "too close to call"),
    ],
)
@pytest.mark.untraced
def test_the_decision_is_the_full_keys(root, floor_misses, model_misses, settings, verdict):
    made = make(root, 300, floor_misses=floor_misses, model_misses=model_misses, settings=settings)
    full = with_full_key(root, made[0])
    label_few(root, *made)
    few = run()
    assert (few.decision.verdict, few.decision.use) == (verdict, full.decision.use)
    assert lead(few, "model") == lead(full, "model")


def test_accuracy_and_the_cost_of_mistakes_are_estimated_from_the_sample(root):
    truth, floor, model = make(root, 300, settings=STAKES)
    disputed, drawn = label_few(root, truth, floor, model)
    right, of_sample = (sum(model[id] == truth[id] for id in ids) for ids in (disputed, drawn))
    rate, ends = accuracy(300, len(disputed), right, 50, of_sample)
    found = arms(run())["model"]
    assert (found["score"], found["low"], found["high"]) == (rate, *ends)
    assert found["monthly_error_usd"] == pytest.approx(20000 * (1 - rate))


def test_with_no_key_the_report_counts_no_disagreement_of_a_control(root):
    truth, floor, model = make(root, 60)
    assert f"disagree on {sum(floor[id] != model[id] for id in truth)} of 60" in str(run())


def test_with_no_sample_there_is_a_verdict_and_no_score(root):
    label_few(root, *make(root, 300), sample=0)
    result = run()
    assert result.decision.verdict == "use the model"
    assert {arm["score"] for arm in arms(result).values()} == {None}


def test_one_unlabelled_disagreement_holds_back_the_verdict_and_the_scores(root):
    truth, floor, model = make(root, 200)
    last = max(id for id in truth if floor[id] != model[id])
    label_few(root, truth, floor, model | {last: floor[last]}, sample=5)
    result = run()
    assert (result.decision.verdict, result._analysis.decision.obstacle) == (
        "no verdict",
        "unlabelled",
    )
    assert {arm["score"] for arm in arms(result).values()} == {None}


def test_a_new_arm_waits_for_its_own_disagreements(root):
    truth, floor, model = make(root, 300)
    label_few(root, truth, floor, model)
    # It is perfect on what is labelled, and wrong on every fifth of the rest.
    known = keys(root)
    wrong = {id: "sales" if floor[id] != "sales" else "billing" for id in [*truth][::5]}
    new = floor | wrong | known
    write_table(root / "new.csv", [("id", "queue"), *new.items()])
    paid = with_arm(root, Recorded("new", "new.csv", usd_per_pack=0.001))
    result = run(paid)
    assert (result.decision.use, arms(result)["new"]["over_best_free"]) == ("model", None)
    assert "No verdict yet on new" in result.to_dict()["warnings"][0]
    free = with_arm(root, Floor("new", lambda pack: {"queue": new[pack.id]}))
    assert run(free)._analysis.decision.obstacle == "unlabelled"
    label(root, {id: truth[id] for id in truth if new[id] != floor[id]}, "disagreement")
    assert arms(run(paid))["new"]["over_best_free"]["better"] is False
    # The sampled packs that it disputes have left the sample, and every miss of its own is known.
    scores = {name: arm["score"] for name, arm in arms(run(paid)).items()}
    right = [sum(answers[id] == truth[id] for id in truth) for answers in (new, model)]
    assert scores["new"] - scores["model"] == pytest.approx((right[0] - right[1]) / 300)


def test_a_cascade_learns_what_it_would_from_a_full_key(root):
    made = make(root, 300, settings=STAKES)
    kit = with_arm(root, Cascade("both", *Project(root).kit("tickets").arms[1:]))
    full = with_full_key(root, made[0], kit)
    label_few(root, *made)
    few = run(kit)
    assert (few.decision.verdict, few.decision.use) == ("use the model for part", "both")
    assert lead(few, "both") == lead(full, "both")


def test_no_f1_is_reported_until_every_pack_is_labelled(root):
    truth, *answers = make(root, 120, settings='measures = ["macro-f1"]\n')
    label_few(root, truth, *answers)
    result = run()
    assert list(arms(result)["model"]["measures"]) == ["every field right"]
    details = render([result._run])["tickets.details.md"]
    assert not [word for word in ("Newcombe", "By class", "By field") if word in details]
    label(root, truth, "sample")
    assert run().to_dict()["measure"] == "macro-f1"


def test_the_baseline_and_a_run_from_before_the_labels_say_the_same(root):
    made = make(root, 200)
    before = run()
    accept(Evaluation(Project(root)), before.rows)
    label_few(root, *made)
    result = run()
    assert result.to_dict()["decision"]["tries"] == 1
    accept(Evaluation(Project(root)), result._run.rows)
    [accepted] = accepted_runs(Project(root))
    lean = KitRun(before._run.info, tuple(row.lean() for row in before._run.rows))
    stored = ((None, before._run), (lean, None))
    again = [refresh(Evaluation(Project(root)), "tickets", *runs).run for runs in stored]
    assert [as_dict(analyse(each)) for each in (accepted, *again)] == [result.to_dict()] * 3


def test_a_diff_tests_nothing_when_unlabelled_answers_changed(root):
    truth, floor, model = make(root, 200)
    label_few(root, truth, floor, model)
    before = run()._run
    write_table(root / "model.csv", [("id", "queue"), *truth.items()])
    moved = next(arm for arm in diff_runs([before], [run()._run])[0].arms if arm.label == "model")
    assert moved.moves.comparison.won
    assert moved.moves.comparison.p is None


def test_labels_lie_over_the_key_and_lapse_with_the_text(root):
    make(root, 5)
    write_table(root / "gold.csv", [("id", "queue"), ("T00000", "sales"), ("T00001", "sales")])
    label(root, {"T00001": "billing", "T00002": "billing"}, "review")
    assert keys(root) == {"T00000": "sales", "T00001": "billing", "T00002": "billing"}
    assert Project(root).corpus("tickets").sampled is None
    table = root / "tickets.csv"
    table.write_text(table.read_text().replace("ticket T00002", "letter T00002"))
    assert "T00002" not in keys(root)
    said = {notice.code: notice.args for notice in Project(root).corpus("tickets").notices}
    assert said["labels-unused"] == said["labels-conflict"] == {"labels": 1}


def test_a_cut_write_is_passed_over_and_a_damaged_line_is_named(root):
    make(root, 5)
    label(root, {"T00001": "billing"}, "sample")
    [path] = Project(root).label_files("tickets").paths
    line = path.read_text()
    path.write_text(line + line[:30])
    assert keys(root) == {"T00001": "billing"}
    path.write_text(line[:30] + "\n" + line)
    with pytest.raises(InputError, match=r"jsonl:1: damaged label"):
        keys(root)
    path.write_text(line.replace("billing", "nonsense"))
    [error] = Project(root).corpus("tickets").errors
    assert (error.file, error.line) == (path, 1)


def test_one_writer_on_two_branches_merges_with_no_conflict(root):
    def git(*words):
        who = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *who, *words], cwd=root, check=True, capture_output=True)

    def commit(pack):
        files.add(Label(pack=pack, seen="", why="sample", answer={"queue": "sales"}))
        git("add", "labels")
        git("commit", "-m", pack)

    files = Project(root).label_files("tickets")
    git("init", "-b", "main")
    commit("a")
    git("switch", "-c", "other")
    commit("b")
    git("switch", "main")
    commit("c")
    git("merge", "other", "--no-edit")
    assert [found.pack for found in files.read()] == ["a", "b", "c"]


def test_answers_agree_by_the_graders_comparison():
    class Bill(BaseModel):
        name: str
        total: Decimal
        tags: set[str]

    fields = [Field("name", ignore_case=True), Field("total", tolerance=1), "tags"]
    kit = Kit(name="bills", answer=Bill, fields=fields, arms=[Floor("none", dict)])
    one = {"name": "Acme Ltd", "total": "12.50", "tags": ["a", "b"]}
    alike = {"name": "ACME  ltd", "total": "12.5", "tags": ["b", "a"]}
    assert spellings(kit, one) == spellings(kit, alike)
    # Each could be within the tolerance of a key that the other is not.
    assert spellings(kit, one) != spellings(kit, one | {"total": "12.51"})


def test_new_rows_that_wait_for_labels_put_only_an_accepted_verdict_at_risk(root):
    label_few(root, *make(root, 100, settings=STAKES))
    accept(Evaluation(Project(root)), run().rows)
    truth, floor, model = make(root, 130, settings=STAKES)
    new = {id: truth[id] for id in list(truth)[100:] if floor[id] != model[id]}
    waiting = run()
    assert verdicts_at_risk(Evaluation(Project(root)), waiting.rows) == {"tickets": len(new)}
    analysis = analyse(waiting._run)
    assert monthly(analysis.figures, analysis.bar, "total") == "unknown"
    chain = Cascade("both", *Project(root).kit("tickets").arms[1:])
    notices = run(with_arm(root, chain))._run.info.notices
    assert [n.args["packs"] for n in notices if n.code == AWAITS_LABELS] == [len(new)]
    accept(Evaluation(Project(root)), waiting.rows)
    assert verdicts_at_risk(Evaluation(Project(root)), waiting.rows) == {}


def test_the_html_report_counts_wrong_rows_among_the_labelled_ones(root):
    label_few(root, *make(root, 200))
    page = run().write_html("report.html").read_text("utf-8")
    assert set(re.findall(r"wrong of (\d+)<", page)) == {str(len(keys(root)))}
    assert len(keys(root)) < 200
