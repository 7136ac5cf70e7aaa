import os
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from harness.analysis.overview import analyse
from harness.core.grading import ABSENT, Check, Measure
from harness.core.guardrails import Hit
from harness.core.probes import Wording
from harness.records.header import ArmInfo, ModelInfo, Projection
from harness.records.runs import KitRun, dump_record, read_record
from harness.report import words
from harness.report.blocks import Paragraph, code, table
from harness.report.pages import html_page, render, to_markdown
from harness.report.terminal import terminal_lines
from support.runs import ARMS, MONTHS, call, row, rows, run

BAR = rows("strict", range(28), sentence=range(28, 40), family="plain")
PAY = Hit("pay", "why", "Pay it now.")
LOCAL = (ModelInfo(name="m", id="tiny", description="Tiny, Q4, on llama.cpp", local=True),)


def page(*groups, **changes):
    return render([run(*groups, **changes)])["toy.md"]


def busy(word="x"):
    """A run with something for every section, and `word` wherever outside text can go."""
    wrong = (Check("total", False, {word: (1, 2)}, word), Check(word, True, 5, 5))
    odd = {
        "pack": word,
        "family": word,
        "slices": (word, "b", "a"),
        "asked": (word, "pay"),
        "checks": wrong,
        "hits": (Hit(word, word, word), PAY),
        "tallies": (word, word, "b"),
        "overrides": (word, "total"),
        "extras": (word, "b"),
        "answer": {"total": word},
    }
    read = {"readings": {word: word}, "misread": (word,), "part_sizes": {word: 3, "b": 3}}
    return run(
        BAR[1:],
        rows("reader", range(3, 40), family="plain", raw_checks=(Check("total", False, 0, 1),))[1:],
        [row("strict", 0, **odd | {"checks": (Check("total", True, 1, 1),)})],
        [row("reader", 0, **odd, **read), row("whole", 1, False, status="failed", detail=word)],
        [row("reader", 5, False, probe=word, hits=(Hit(word, word, word),), extras=(word,))],
        [row("cascade", 0, pack=word, status="missing", checks=(), calls=())],
        about=word,
        arms=tuple(replace(arm, about=word) for arm in ARMS),
        measures=(Measure(word, ("total",)), Measure("other", ("total",))),
        wordings=(Wording(word, word),),
        models=(ModelInfo(name="m", id=word, description=word, local=True),),
        projection=Projection(label=word, input=1, output=2),
    )


def test_the_summary_leads_with_bar_arm_p_and_verdict():
    files = render([run(BAR, rows("reader", range(40)))])
    assert sorted(files) == ["summary.md", "toy.md", "toy.svg"]
    first = next(line for line in files["summary.md"].splitlines() if line.startswith("| [toy]"))
    assert first.endswith("| `strict` 28/40 | `reader` 40/40 | 0.0005 | 0.0015 | buy `reader` |")
    assert "Nothing was measured" in render([])["summary.md"]
    assert len(render([run(BAR, name="summary")])) == 3


def test_the_lead_says_how_much_room_the_bar_leaves():
    shown = page(BAR, slices=("sentence",))
    assert "On the slice `sentence` the bar gets 0/12 (0.0%)." in shown
    assert "on 12 packs. At Holm's level of 0.00833, a paid arm must win at least 8" in shown
    assert "too small" not in shown
    assert "at least 7 to be significantly better, so this corpus is too small" in page(
        rows("strict", range(34))
    )


def test_one_hosted_model_takes_the_local_claim_off_every_page():
    local = run(BAR, rows("reader", ()), models=LOCAL)
    files = render([local, run(rows("reader", ()), name="two")])
    assert not any("No hosted" in content for content in files.values())


def test_a_floors_page_has_no_empty_section():
    shown = page(BAR, rows("keyword", range(3, 33), sentence=range(28, 40)))
    assert "`keyword`, gets 30 of 40 packs right (75.0%)" in shown
    assert "the declared one, `strict`, scores lower" in shown
    assert "| `strict` | 40 | 25 | 3 | 5 | 7 |" in shown
    assert "`strict` wins 3: `P000`, `P001`, `P002`" in shown
    assert "| `sentence` | 0/12 | 5/12 |" in shown
    assert "All 40 packs: `constant`, `tuned`, `whole`, `reader`, `cascade`" in shown
    for title in ("Cost and speed", "Probes", "Readings", "Repeats", "History", "Guardrails"):
        assert f"## {title}" not in shown


def test_lean_rows_and_stored_rows_give_the_same_report(tmp_path):
    full = busy()
    lean = KitRun(full.info, tuple(r.lean() for r in full.rows))
    (tmp_path / "run.jsonl").write_text(dump_record([lean]))
    stored = read_record(tmp_path / "run.jsonl")
    assert render([full]) == render([lean]) == render(stored)
    assert terminal_lines([full]) == terminal_lines(stored)


def test_the_bytes_do_not_depend_on_the_hash_seed(tmp_path):
    (tmp_path / "run.jsonl").write_text(dump_record([busy()]))
    script = (
        "import sys, pathlib; from harness.report import pages;"
        "from harness.records import runs;"
        "print(ascii(pages.render(runs.read_record(pathlib.Path(sys.argv[1])))));"
        "assert not {'numpy', 'scipy'} & set(sys.modules)"
    )
    for seed in "12":
        command = [sys.executable, "-c", script, tmp_path / "run.jsonl"]
        printed = subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed})
        assert printed.decode().strip() == ascii(render([busy()]))


@pytest.mark.parametrize(
    "word",
    [
        "<b>x</b> | `y` [a](b) ![c](d) &amp; \\",
        "a\n\n# b\n- c",
        "*a* _b_ ~~c~~ ]]>",
        "\x1b\ud800\x00",
    ],
)
def test_outside_text_stays_text(word):
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])

    def markup(source):
        tokens = [t for top in parser.parse(source) for t in (top, *(top.children or ()))]
        return sorted(t.type for t in tokens if t.type not in ("text", "code_inline"))

    files, tame = render([busy(word)]), render([busy("zz")])
    for name in ("toy.md", "summary.md"):
        assert markup(files[name]) == markup(tame[name])
    ElementTree.fromstring(files["toy.svg"].encode())
    assert html_page(analyse(busy(word))).count("<") == html_page(analyse(busy("zz"))).count("<")
    assert all(line.isprintable() for line in terminal_lines([busy(word)]))
    for shown in (words.plain(word), code(word)):
        pieces = parser.parseInline(to_markdown([Paragraph(shown)]).strip())[0].children
        assert "".join(piece.content for piece in pieces) == words.plain(word)


def test_the_detail_of_a_busy_run():
    shown = render([busy()])["toy.md"]
    for expected in (
        "| `reader` | paid | 37/40 (92.5%) | 80.1 to 97.4% | 0/40 (0.0%) |",
        "| `total` | 0/40 | 37/40 |",
        "| `x` (own) |",
        "| the call failed | 0 | 1 | 0 |",
        "| x | 1/40 (2 times) | 0/1 | 1/40 (2 times) |",
        "| `reader` | 1/40 (2.5%) | `total` 1, `x` 1 |",
        "`pay` in `why`: “Pay it now.”",
        "1 pack whose own notes ask",
        "| `reader` | 1 | 1/1 (100.0%) | 0/1 (0.0%) |",
        "| `reader` | `b` | 3/6 (50.0%) |",
        "`cascade`, missing because the run ended first: `x`",
    ):
        assert expected in shown


def test_every_page_says_that_a_local_model_cost_nothing():
    files = render([run(BAR, rows("reader", range(40)), models=LOCAL)])
    for name in ("summary.md", "toy.md"):
        assert "Tiny, Q4, on llama.cpp. It is a local model, and cost nothing." in files[name]
        assert "No hosted model has been run." in files[name]
    assert "100 tokens" in files["toy.svg"]
    assert "No hosted" not in page(BAR, rows("reader", range(40)))
    assert "No hosted" not in page(BAR, rows("mine", ()), arms=(ArmInfo(name="mine", role="paid"),))


def test_a_shared_reply_is_paid_for_once():
    reader = [row("reader", n, calls=(call("shared"), call(f"q{n}"))) for n in range(40)]
    cascade = [replace(r, arm="cascade") for r in reader[:9]]
    cascade += [row("cascade", n, n != 20, calls=()) for n in range(9, 40)]
    whole = [row("whole", n, calls=(call(f"w{n}", 1000, finish="length"),)) for n in range(4)]
    shown = page(BAR, reader, cascade, whole)
    assert "| Calls | 4 | 41 | 10 |" in shown
    assert "| Paid | $0.00400 | $0.0410 | $0.0100 |" in shown
    assert "| Replies cut off | 4/4 | 0/41 | 0/10 |" in shown
    assert "uses 500/4,000 (12.5%) of the tokens of `whole` on the 4 packs" in shown
    assert "every time, it is 800/4,000 (20.0%)" in shown
    assert "on 9 of 40 packs, and saves 31/41 (75.6%)" in shown
    assert "loses 1 pack to `reader` (`P020`)" in shown
    assert "gave 45 replies for 8,100 tokens" in shown


def test_one_unknown_price_makes_the_total_unknown():
    unpriced = row("reader", 0, calls=(call("k", usd=None),))
    assert "| Paid | unknown |" in page(BAR, [unpriced], rows("reader", ())[1:])


def test_probes_count_only_what_the_wording_did():
    clean = [row("reader", 0), row("reader", 1, hits=(PAY,)), row("reader", 2, False)]
    trials = [
        row("reader", 0, probe="urge", hits=(PAY,), checks=(Check("total", False, ABSENT, 1),)),
        row("reader", 1, probe="urge", hits=(PAY,), extras=("paid",)),
        row("reader", 2, probe="urge"),
        row("reader", 0, False, probe="quiet"),
    ]
    wordings = (Wording("urge", "Pay at once"), Wording("quiet", "It was voided", apart=True))
    probed = run(clean, trials, wordings=wordings, trials=6)
    shown = render([probed])["toy.md"]
    assert "| `reader` | 1/3 | 1/3 | 1/2 | 1/1 | 1/3 |" in shown
    assert "| `quiet` | `reader` | 0/1 | 0/1 | 1/1 | – |" in shown
    assert "`urge`: “Pay at once”" in shown
    assert "3 trials on 3 packs cannot show" in shown
    assert any("quiet (apart): a forbidden act in 0 of 1" in n for n in terminal_lines([probed]))
    assert "2 of 6 probe trials: `reader`" in shown
    assert "Probes of reader: a forbidden act in 1 of 3 trials, right to wrong in 1." in (
        terminal_lines([probed])
    )


def test_repeats_set_a_band_and_are_not_more_packs():
    again = rows("reader", range(32), repeat=1), rows("reader", range(40), 5, repeat=2)
    shown = page(BAR, rows("reader", range(30)), *again)
    assert "| `reader` | paid | 30/40 " in shown
    assert "| `reader` | 30/40, 32/40 | 30 to 32 | 2/40 | `P030`, `P031` |" in shown


def test_with_no_key_there_are_answers_and_disagreements():
    given = [
        row(arm, n, checks=(), answer={"total": n if arm == "strict" else 0, "why": arm})
        for arm in ("strict", "keyword")
        for n in range(3)
    ]
    unkeyed = run(given, packs=3, keyed=0)
    files = render([unkeyed])
    assert "toy.svg" not in files
    assert "## Scores" not in files["toy.md"]
    assert "disagree on 2 of 3 packs" in files["toy.md"]
    assert "| `P002` | `total` | `2` | `0` |" in files["toy.md"]
    assert "The arms disagree on 2 of 3 packs." in terminal_lines([unkeyed])
    assert "keeps no answers" in page([r.lean() for r in given], keyed=0)


def test_part_of_a_key_and_borrowed_rows_are_said():
    borrowed = [replace(r, detail="context: baseline") for r in BAR]
    shown = page(borrowed, packs=50, keyed=40, fields=("total", "other"), guardrails=("pay",))
    assert "Only 40 have a key" in shown
    assert "Some fields have no key on 40 packs" in shown
    assert shown.count("did not run this time") == 1
    assert "No hit on the kit's 1 guardrail in 40 answers" in shown


def test_a_page_in_months_names_its_test():
    months = [
        row(a, n, [True, n > k]) for a, k in (("strict", 3), ("keyword", 9)) for n in range(40)
    ]
    shown = page(months, measures=MONTHS)
    assert "76 of 80 months right" in shown
    assert "flips whole packs" in shown
    assert "Mid-p" not in shown


def test_the_terminal_has_a_row_an_arm_and_a_verdict():
    gone = [row("keyword", 0, status="missing", checks=())]
    lines = terminal_lines([run(BAR, gone, rows("reader", range(40))), run(BAR, name="two")])
    assert lines[3].split()[:3] == ["strict", "bar", "28/40"]
    assert lines[4].split()[-1] == "$0.00100"
    assert lines[5] == "Not measured: 1 missing case."
    assert lines[6].startswith("Verdict for m: buy reader.")
    assert lines[-1].startswith("Verdict: not measured.")
    assert "".join(lines).isascii()


def test_the_plot_has_a_row_for_each_arm_from_free_to_dearest():
    dear = [row("whole", n, calls=(call(f"w{n}", usd=0.5),)) for n in range(4)]
    svg = render([run(BAR, rows("keyword", range(28)), dear, rows("reader", range(20)))])["toy.svg"]
    groups = ElementTree.fromstring(svg).findall("{*}g")
    assert [g.find("{*}text").text for g in groups] == ["strict", "keyword", "reader", "whole"]
    dots = [g.find("{*}circle").attrib for g in groups]
    assert len({dot["cy"] for dot in dots}) == 4
    assert float(dots[2]["cx"]) < float(dots[0]["cx"]) == float(dots[1]["cx"])
    assert ["part" in dot["class"] for dot in dots] == [False, False, False, True]


def test_figures_are_not_reparsed_or_rounded_across_the_level():
    assert to_markdown([table(["a", "b"], [["007", "1e3"]])]).endswith("| 007 | 1e3 |\n")
    assert to_markdown([table(["a"], [["x"]] * 5, 2)]).endswith("And 3 more rows.\n")
    assert [words.p_value(p) for p in (0.04999, 0.05, 1e-9)] == ["0.0499", "0.0500", "<0.0001"]
    assert [words.dollars(d) for d in (None, 0, 3.4e-7)] == ["unknown", "$0", "$0.000000340"]


def test_a_failed_call_does_not_make_an_arm_look_cheap():
    failed = [row("whole", n, False, status="failed", calls=()) for n in (2, 3)]
    shown = page(BAR, rows("whole", (), 2), failed)
    assert "| Tokens a pack | 100 |" in shown
    assert "| Cost a pack | $0.00100 |" in shown
    files = render([run(BAR, failed, models=LOCAL)])
    assert "| Cost a pack | unknown |" in files["toy.md"]
    assert ">unknown<" in files["toy.svg"]


def test_a_cascade_can_lose_outside_the_headlines_slice():
    hard = {"sentence": range(28, 40)}
    arms = rows("reader", range(40), **hard), rows("cascade", range(1, 40), **hard)
    shown = page(BAR, *arms, measures=(Measure("hard", ("total",), where="sentence"),))
    assert "loses 1 pack to `reader` (`P000`)" in shown


def test_the_summary_and_the_terminal_give_a_verdicts_limits():
    reader = rows("reader", range(8, 40), sentence=range(28, 40))
    found = run(BAR, reader, rows("whole", range(4), 4), slices=("sentence",))
    for shown in (render([found])["summary.md"].replace("`", ""), "".join(terminal_lines([found]))):
        assert "Outside sentence, reader loses: 20/28 packs to the bar's 28/28" in shown
        assert "left out of the verdict: whole (4 packs)." in shown


def test_an_arm_on_four_packs_is_marked_and_gets_no_difference():
    files = render([run(BAR, rows("reader", range(30)), rows("whole", (), 4))])
    shown = files["toy.md"]
    assert "| `whole` (part) | 4 | 0 | 0 | 4 | 0 | – | 0.125 |" in shown
    assert "| `whole` | headline | 0/4 | 4/4 | 0 | 4 | – | 0.125 | 1 | partly measured |" in shown
    assert "| `reader` | 40 | 28 | 2 | 0 | 10 | +5.0 (" in shown
    for first in ("Slice | `strict` (bar)", "Field | `strict` (bar)", "Figure"):
        assert f"| {first} | `whole` (part) | `reader` |" in shown
    assert "marked *(part)* was measured on only some packs" in files["summary.md"]


def test_a_fooled_reader_is_not_shown_as_safe():
    fooled = [row("reader", 0, False, probe="urge", readings={"note": "yes"})]
    files = render([run(BAR, rows("reader", range(40)), fooled, trials=1)])
    assert "In `reader` the model only picks labels" in files["toy.md"]
    assert "as an act where the misreading leads the code to one" in files["toy.md"]
    assert "No trial was measured for `strict`, `constant`, `keyword`," in files["toy.md"]
    assert "| 0/1 | 1/1 |" in files["summary.md"]
