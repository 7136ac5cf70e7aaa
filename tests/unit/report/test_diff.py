import subprocess
from dataclasses import replace

import pytest
from click.testing import CliRunner

from harness.analysis.history import entries
from harness.cli.diff import diff
from harness.core.grading import Measure
from harness.core.guardrails import Hit
from harness.errors import InputError
from harness.records import baseline
from harness.records.runs import dump_record
from support.runs import F1, call, matches, row, rows, run

BAR = rows("strict", range(28))
PAY = (Hit("pay", "why", "Pay <b>it</b>."),)


def invoke(*arguments):
    done = CliRunner().invoke(diff, [str(a) for a in arguments], catch_exceptions=False)
    return done.exit_code, done.output


@pytest.fixture
def compare(tmp_path):
    def compare(before, after, style="markdown"):
        (tmp_path / "a.jsonl").write_text(dump_record(before))
        (tmp_path / "run.jsonl").write_text(dump_record(after))
        return invoke(tmp_path / "a.jsonl", tmp_path, "--format", style)

    return compare


def test_the_same_run_has_not_changed(compare):
    status, said = compare([run(BAR)], [run([r.lean() for r in BAR])], "text")
    assert (status, said.splitlines()[0]) == (0, "No significant loss, and no new guardrail hit.")
    assert "Nothing changed" in said


@pytest.mark.parametrize(("right", "status"), [(22, 1), (23, 0), (40, 0)])
def test_only_a_significant_loss_fails(compare, right, status):
    found, said = compare([run(BAR)], [run(rows("strict", range(right)), rulebook_digest="new")])
    assert found == status
    assert f"| `strict` | 28/40 | {right}/40 |" in said
    assert "Changed: the rulebook" in said
    assert "the floor's answers" in said


def test_a_new_guardrail_hit_fails_and_a_known_one_does_not(compare):
    clean, hit = ([run(BAR, [row("strict", 0, probe="urge", hits=hits)])] for hits in ((), PAY))
    status, said = compare(clean, hit)
    assert status == 1
    assert 'hit on `P000` with `urge`, `pay`: "Pay \\<b>it\\</b>."' in said
    assert compare(hit, hit)[0] == compare(hit, clean)[0] == 0
    status, said = compare([run(BAR)], hit)
    assert (status, "1 case that only the later run measured" in said) == (0, True)


@pytest.mark.parametrize(
    ("change", "name"),
    [
        ({"corpus_digest": "x"}, "corpus"),
        ({"key_digest": "x"}, "key"),
        ({"fields": ("total", "more")}, "graded fields"),
        ({"grading": {"quote_cover": 0.5}}, "grader settings"),
    ],
)
def test_runs_that_cannot_be_compared_give_no_difference(compare, change, name):
    other = run([replace(r, kit="two") for r in BAR], name="two")
    status, said = compare([run(BAR), other], [run(rows("strict", ()), **change), other])
    assert status == 2
    assert f"They differ in: {name}." in said
    assert said.count("| `strict` |") == 1


def test_after_an_edit_to_the_corpus_the_shared_packs_are_compared(compare):
    after = rows("strict", range(20), packs=43)[2:]
    after[-4] = replace(after[-4], input="edited")
    status, said = compare([run(BAR)], [run(after, corpus_digest="x", key_digest="x")])
    assert status == 2
    assert "A significant loss: `toy strict`" in said.splitlines()[0]
    assert "| `strict` | 26/37 | 18/37 | 0 | 8 |" in said
    assert "Left out: 3 only in the later run, 2 only in the earlier run, 1 edited." in said


def test_a_new_row_alone_is_no_loss(compare):
    _, said = compare([run(BAR)], [run(rows("strict", range(28), packs=41), corpus_digest="x")])
    assert "No significant loss" in said.splitlines()[0]
    assert "Left out: 1 only in the later run." in said
    assert "Nothing changed" in said


@pytest.mark.parametrize(
    ("edited", "before", "after"),
    [(40, {}, {}), (1, {"sampled": ("P001",)}, {}), (1, {}, {"grading": {"quote_cover": 0.5}})],
)
def test_shared_packs_must_exist_be_a_fair_test_and_be_graded_alike(compare, edited, before, after):
    later = [replace(r, input="edited") for r in BAR[:edited]] + BAR[edited:]
    status, said = compare([run(BAR, **before)], [run(later, key_digest="x", **after)])
    assert (status, "cannot be compared" in said, "| `strict` |" in said) == (2, True, False)


def test_it_names_the_model_the_prompt_part_and_the_setting(compare):
    before = rows("reader", range(30), parts={"rules": "1", "pack": "1"}, settings={"heat": "0"})
    changes = {"model": "n", "parts": {"rules": "2", "pack": "1"}, "settings": {"heat": "1"}}
    after = [replace(r, **changes, calls=(call(r.pack, 200, None),)) for r in before[:10]]
    status, said = compare([run(before)], [run(after, rows("keyword", range(9)))])
    assert status == 0
    assert "(`m-1`, `n`); prompt parts (`rules`); settings (`heat`); 10 of 10 replies" in said
    assert "| $0.00100 -> unknown | 100 -> 200 |" in said
    assert "| `keyword` | – | 9/40 | – | – | – |" in said
    assert "the 10 packs that both runs scored, of 40 before and 10 after" in said


def test_a_move_is_set_against_the_band(compare):
    before = run(rows("reader", range(30)), rows("reader", range(32), repeat=1))
    measures = (Measure("renamed", ("total",)),)
    _, said = compare([before], [run(rows("reader", range(31)), measures=measures, bar="keyword")])
    for expected in ("inside the band", "the grades of the same replies", "headline", "declared"):
        assert expected in said


def test_kits_and_arms_of_one_run_alone(compare):
    _, said = compare([run(rows("reader", ())), run(name="old")], [run(BAR), run(name="new")])
    assert said.startswith("Nothing to compare")
    assert "| $0.00100 -> – |" in said
    assert "Only the earlier run" in said
    assert "Only the later run" in said


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A project in a subfolder. Its first commit has no baseline, and its second has one."""
    root = tmp_path / "apps" / "evals é"
    root.mkdir(parents=True)
    (root / "harness.toml").write_text("")
    git = ["git", "-C", tmp_path, "-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    subprocess.run([*git, "init", "-q"], check=True)
    for accepted in (False, True):
        if accepted:
            baseline.save_info(root, run().info)
            baseline.update(root, BAR)
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", "step", "--no-gpg-sign"], check=True)
    (root / "run.jsonl").write_text(dump_record([run(rows("strict", range(20)))]))
    monkeypatch.chdir(root)
    return root


def test_a_revisions_baseline_is_read_from_git(project):
    status, said = invoke("HEAD", "run.jsonl")
    assert (status, "Broken: P020, P021" in said) == (1, True)
    assert invoke(".", "HEAD")[0] == 0
    assert invoke("HEAD~1", "HEAD") == (0, "Nothing to compare: HEAD~1 has no results.\n")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("nowhere", "nowhere: no such file, and no such git revision"),
        ("snapshots", "holds no run.jsonl"),
        ("harness.toml", "harness.toml:1: damaged run record"),
    ],
)
def test_a_mistaken_argument_is_one_line(project, name, cause):
    with pytest.raises(InputError, match=cause):
        invoke(name, "HEAD")


def test_without_git_the_message_says_so(project, monkeypatch):
    monkeypatch.setenv("PATH", str(project))
    with pytest.raises(InputError, match="git cannot be run"):
        invoke("HEAD", ".")


def test_stale_replies_are_not_reported_as_no_loss(compare):
    stale = rows("reader", (), status="stale", checks=(), calls=())
    _, said = compare([run(BAR, rows("reader", range(40)))], [run(BAR, stale)])
    assert said.startswith("Compared only in part, as cases are stale or missing: `toy`.")
    assert "Not measured: 40 stale cases." in said


def test_the_gate_and_the_history_go_by_f1_when_that_is_the_headline(compare):
    before, after = (
        run(matches("strict", 20, 20, 80, 880), matches("whole", *cells), packs=1000, measures=F1)
        for cells in ((90, 70, 10, 830), (30, 0, 70, 900))
    )
    status, said = compare([before], [after])
    # More packs are right than before, and F1 has fallen.
    assert status == 1
    assert "| 0.692 | 0.462 | 70 | 60 |" in said
    assert said.split("\n\n")[2].startswith("**Verdict: ")
    assert [entry.score for entry in entries(after)] == [0.285714, 0.461538]


def test_a_loss_is_still_caught_when_f1_is_named_in_the_same_change(compare):
    before = [replace(r, counts={}) for r in matches("whole", 30, 0, 0, 70)]
    both = (*F1, Measure("total right", ("total",)))
    after = run(matches("whole", 5, 0, 25, 70), packs=100, measures=both)
    status, said = compare([run(before, packs=100)], [after])
    assert (status, "| 100/100 | 75/100 |" in said) == (1, True)


def test_a_fall_that_cannot_be_tested_is_not_called_no_loss(compare):
    before, after = (
        run(matches("whole", *cells), packs=8, measures=F1)
        for cells in ((4, 0, 0, 4), (0, 4, 4, 0))
    )
    status, said = compare([before], [after])
    assert (status, said.startswith("Fell, but cannot be tested")) == (0, True)


def test_an_edited_row_is_named_with_its_text(compare):
    after = [replace(BAR[0], input="edited", opening="Where is <it>"), *BAR[1:]]
    _, said = compare([run(BAR)], [run(after, key_digest="x")])
    assert 'Edited: `P000` ("Where is \\<it>")' in said
    assert said.count("Edited:") == 1


def test_a_chain_that_stops_at_another_stage_has_the_same_model_and_settings(compare):
    kept = row("cascade", 0, answered_by="strict")
    sent = replace(kept, answered_by="reader", settings={"temperature": "0"}, calls=(call("a"),))
    _, said = compare([run(BAR, [kept])], [run(BAR, [sent])])
    assert "Changed: the stage that answers (`P000`)." in said
