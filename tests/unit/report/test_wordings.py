"""Packs that share a wording are not independent evidence, and the verdict's table comes first."""

from dataclasses import replace
from random import Random

import pytest
from pydantic import BaseModel

from harness import Ask, Floor, Kit, Question, Reader
from harness.analysis.overview import analyse
from harness.analysis.sequential import stops
from harness.core.stakes import Stakes
from harness.core.wordings import sharing_a_wording
from harness.records.header import Sequential
from harness.report.json_result import as_dict
from harness.report.pages import render
from harness.stats.overlap import design_effect
from support.runs import MONTHS, notices_of, row, rows, run


def in_tens(packs):
    return tuple(tuple(f"P{n:03}" for n in range(at, at + 10)) for at in range(0, packs, 10))


def test_the_design_effect():
    values = dict(zip("abcdef", [1, 1, 1, 0, 0, 0], strict=True))
    assert design_effect(values, ["abc", "def"]) == 3
    assert design_effect(values, ["abc", "def", "cba", "abcdef", "xy"]) == 3
    assert design_effect(values, ["ad", "be", "cf"]) == design_effect(values, ["abcdef"]) == 1
    assert design_effect(dict.fromkeys("abc", 0.1), ["ab"]) == 1


@pytest.mark.parametrize("how", [{}, {"stakes": Stakes(wrong=5)}, {"measures": MONTHS}])
def test_a_lead_on_three_wordings_is_no_win(how):
    def arm(name, right):
        return [row(name, n, [n in right] * 2) for n in range(120)]

    def judged(right, **alike):
        return analyse(run(arm("strict", ()), arm("whole", right), packs=120, **how, **alike))

    plain, alike = judged(range(30)), judged(range(30), worded_alike=in_tens(120))
    assert (plain.decision.verdict, alike.decision.verdict) == (
        "use the model",
        "too close to call",
    )
    assert notices_of(as_dict(alike))["shared-wordings"] == {"packs": 120, "effective": 12}
    assert alike.arms[1].score.interval.high > plain.arms[1].score.interval.high + 0.15
    # The same lead, spread over every wording, stands.
    assert judged(range(0, 120, 4), worded_alike=in_tens(120)).decision.verdict == "use the model"


def test_buying_does_not_stop_on_a_lead_that_few_wordings_make():
    arms = rows("strict", (), 120), rows("whole", range(40), 120)
    kit = {"packs": 120, "sequential": Sequential()}
    assert stops(run(*arms, **kit)) == {("m", "whole"): "win"}
    assert stops(run(*arms, **kit, worded_alike=in_tens(120))) == {}


def false_wins(runs, wordings, a_pack, *, declared):
    """Equal arms, each of which misreads a third of the wordings, and fails a pack that has one."""
    wins = 0
    for seed in range(runs):
        rng = Random(seed)
        has = [{*rng.sample(range(wordings), a_pack)} for _ in range(120)]
        arms = []
        for name in ("strict", "whole"):
            misread = {w for w in range(wordings) if rng.random() < 1 / 3}
            arms.append(rows(name, [n for n in range(120) if not has[n] & misread], 120))
        alike = [tuple(f"P{n:03}" for n in range(120) if w in has[n]) for w in range(wordings)]
        found = analyse(run(*arms, packs=120, worded_alike=tuple(alike) if declared else ()))
        wins += found.decision.verdict == "use the model"
    return wins


def test_equal_arms_seldom_win_by_their_luck_with_wordings():
    assert false_wins(40, 30, 2, declared=False) >= 5
    assert false_wins(40, 30, 2, declared=True) <= 2


def test_wordings_are_a_readers_sentences_unless_the_kit_names_them():
    class Answer(BaseModel):
        total: int

    def asks(pack):
        assert pack.text
        return [Ask("note", Question(name="q", instructions="?", choices=("y", "n")), pack.text)]

    kit = Kit(name="toy", answer=Answer, arms=[Floor("none", lambda pack: {})])
    texts = ["Paid 12 late. Called twice.", "PAID 7 late", "Called twice. No reply.", "Paid.", ""]
    packs = [kit.read(id, text) for id, text in zip("abcde", texts, strict=True)]
    reading = replace(kit, reader=Reader(asks=asks, answer=lambda pack, readings: {}))
    own = replace(reading, wordings=lambda pack: pack.text[:4].lower())
    found = [sharing_a_wording(each, packs) for each in (kit, reading, own)]
    assert found == [(), (("a", "b"), ("a", "c")), (("a", "b", "d"),)]


def test_a_kit_that_counts_months_opens_with_the_verdicts_mcnemar_table():
    def arm(name, right):
        return [row(name, n, [True, n in right]) for n in range(40)]

    arms = arm("strict", range(20)), arm("whole", range(5)), arm("reader", range(2, 30))
    page = render([run(*arms, measures=MONTHS)])["toy.details.md"]
    first = [line for line in page.splitlines() if line.startswith("|")][2:4]
    assert first == ["| `reader` right | 18 | 10 |", "| `reader` wrong | 2 | 10 |"]
    assert "The exact McNemar test gives p = 0.0386" in page
    assert page.index("| `reader` | 40 | 18 | 10 |") < page.index("| `whole` | 40 | 5 | 0 |")
