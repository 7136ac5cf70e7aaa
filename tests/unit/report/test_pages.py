import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from harness.analysis.overview import analyse
from harness.core.grading import ABSENT, Check, Measure
from harness.core.guardrails import Hit
from harness.core.notices import note
from harness.core.probes import Wording
from harness.core.stakes import Stakes
from harness.records.header import ArmInfo, ModelInfo, Projection
from harness.records.runs import KitRun, dump_record, read_record
from harness.report import words
from harness.report.blocks import Paragraph, code, table
from harness.report.pages import as_dict, html_page, render, to_markdown
from harness.report.terminal import terminal_lines
from support.runs import ARMS, F1, MONTHS, call, matches, notices_of, row, rows, run

BAR = rows("strict", range(28), sentence=range(28, 40), family="plain")
PAY = Hit("pay", "why", "Pay it now.")
LOCAL = (ModelInfo(name="m", id="tiny", description="Tiny, Q4, on llama.cpp", local=True),)


def page(*groups, **changes):
    return whole(render([run(*groups, **changes)]))


def whole(files):
    return files["toy.md"] + files["toy.details.md"]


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


def test_the_summary_leads_with_each_verdict():
    files = render([run(BAR, rows("reader", range(40)))])
    assert sorted(files) == ["summary.md", "toy.details.md", "toy.md", "toy.svg"]
    first = next(line for line in files["summary.md"].splitlines() if line.startswith("| [toy]"))
    assert first.split(" | ")[1:3] == ["use the model", "`reader`"]
    assert first.endswith("| `strict` 28/40 | `reader` 40/40 | $1 |")
    assert "(toy.details.md)" in files["toy.md"]
    assert "Nothing was measured" in render([])["summary.md"]
    assert len(render([run(BAR, name="summary")])) == 4


def crowded():
    """Fifty paid arms, each with something to warn of."""
    lost = {"status": "failed", "calls": (), "detail": "the service is busy " * 9}
    paid = [
        row("whole", n, n > 2, model=f"model {m}", **lost if n == 0 else {})
        for m in range(50)
        for n in range(40)
    ]
    notices = (note("duplicates", "Some documents are very like some others. " * 3),) * 4
    return run(
        BAR,
        paid,
        about="A long job. " * 40,
        stakes=Stakes(wrong=5),
        notices=notices,
        packs=50,
        keyed=40,
    )


@pytest.mark.parametrize("made", [busy, crowded, lambda: run(BAR), lambda: run(BAR, keyed=0), run])
def test_the_first_screen_is_short_and_plain(made):
    shown = render([made()])["toy.md"]
    assert len(shown.split()) < 400
    assert not re.search(r"\b(Holm|bar|arms?|station|headline|packs?|p)\b", shown, re.I)
    assert "**Verdict: " in shown.split("\n\n")[2]


def test_the_json_is_valid_and_an_unknown_figure_is_null():
    unpriced = rows("reader", range(40), calls=(call("k", usd=None),))
    found = json.loads(render([run(BAR, unpriced)], json=True)["toy.json"])
    assert [found[name] for name in ("version", "kit", "packs")] == [1, "toy", 40]
    assert [
        (a["paid"], a["score"], a["usd_per_1000"], a["monthly_error_usd"]) for a in found["arms"]
    ] == [(False, 0.7, 0, None), (True, 1, None, None)]
    assert found["decision"]["use"] == "reader"
    for odd in (busy(), run(), run(BAR, keyed=0)):
        assert json.loads(render([odd], json=True)["toy.json"])["decision"]["why"]


def test_the_html_needs_no_other_file():
    shown = html_page(analyse(busy()))
    assert "<svg" in shown
    assert "Causes of failure" in shown
    assert not re.search(r'<link|src=|href="[^#]|url\([^#]', shown)


def test_answers_outside_the_labels_and_mended_replies_are_counted():
    odd = {
        "checks": (Check("total", False, "Refund", "refund_due"),),
        "misfits": {"total": "'Refund' is not one of refund_due"},
    }
    made = [row("whole", n, **odd) if n < 7 else row("whole", n, mended=n % 2) for n in range(40)]
    found = notices_of(as_dict(analyse(run(BAR, made))))
    assert found["answers-outside-labels"] == {"arm": "whole", "packs": 7}
    assert found["replies-mended"] == {"replies": 17}
    assert "such as `Refund`" in render([run(BAR, made)])["toy.md"]


def test_f1_is_the_score_everywhere_and_classes_have_a_table():
    arms = matches("strict", 10, 10, 20, 60), matches("whole", 25, 5, 5, 65)
    files = render([run(*arms, packs=100, measures=(*F1, Measure("right", ("total",))))])
    assert "| `whole` | 0.833 |" in files["toy.md"]
    assert ">0.833<" in files["toy.svg"]
    details = files["toy.details.md"]
    assert "| `true` | 30 | 0.500 | 0.333 | 0.400 | 0.833 | 0.833 | 0.833 |" in details
    assert "| `strict` | `total` | `true` | `false` | 20 | `P010`," in details
    assert re.search(
        r"`whole` \| 90/100 \(90.0%\) \| 82.6 to 94.5% \| \+20.0 .* \| <0.0001", details
    )


def test_one_hosted_model_takes_the_local_claim_off_every_page():
    local = run(BAR, rows("reader", ()), models=LOCAL)
    files = render([local, run(rows("reader", ()), name="two")])
    assert not any("No hosted" in content for content in files.values())


def test_a_floors_page_has_no_empty_section():
    shown = page(BAR, rows("keyword", range(3, 33), sentence=range(28, 40)))
    assert "`keyword`, which gets 75.0% of documents right" in shown
    assert "| `strict` | 40 | 25 | 3 | 5 | 7 |" in shown
    assert "`strict` wins 3: `P000`, `P001`, `P002`" in shown
    assert "| `sentence` | 0/12 | 5/12 |" in shown
    assert "All 40 packs: `constant`, `tuned`, `whole`, `reader`, `cascade`" in shown
    for title in (
        "Cost and speed",
        "Probes",
        "Readings",
        "Repeats",
        "History",
        "Guardrails",
        "Stakes",
    ):
        assert f"## {title}" not in shown


def test_lean_rows_and_stored_rows_give_the_same_report(tmp_path):
    full = busy()
    lean = KitRun(full.info, tuple(r.lean() for r in full.rows))
    (tmp_path / "run.jsonl").write_text(dump_record([lean]))
    stored = read_record(tmp_path / "run.jsonl")
    assert render([full]) == render([lean]) == render(stored)
    assert terminal_lines([full]) == terminal_lines(stored)


@pytest.mark.parametrize(("seed", "made"), [("1", busy()), ("2", busy()), ("3", run(BAR))])
def test_the_bytes_do_not_depend_on_the_hash_seed_and_floors_need_no_numpy(tmp_path, seed, made):
    (tmp_path / "run.jsonl").write_text(dump_record([made]))
    script = (
        "import sys, pathlib; from harness.report import pages; from harness.records import runs;"
        "made = runs.read_record(pathlib.Path(sys.argv[1]));"
        "print(ascii(pages.render(made, json=True)), 'numpy' in sys.modules)"
    )
    command = [sys.executable, "-c", script, tmp_path / "run.jsonl"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed})
    paid = any(r.model for r in made.rows)
    assert printed.decode().strip() == f"{render([made], json=True)!a} {paid}"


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

    # As many words, since the first screen is cut to fit.
    harmless = re.sub(r"\S", "z", words.plain(word))
    files, tame = render([busy(word)]), render([busy(harmless)])
    for name in ("toy.md", "toy.details.md", "summary.md"):
        assert markup(files[name]) == markup(tame[name])
    ElementTree.fromstring(files["toy.svg"].encode())
    assert html_page(analyse(busy(word))).count("<") == html_page(analyse(busy(harmless))).count(
        "<"
    )
    assert all(line.isprintable() for line in terminal_lines([busy(word)]))
    for shown in (words.plain(word), code(word)):
        pieces = parser.parseInline(to_markdown([Paragraph(shown)]).strip())[0].children
        assert "".join(piece.content for piece in pieces) == words.plain(word)


def test_the_detail_of_a_busy_run():
    shown = whole(render([busy()]))
    for expected in (
        "| `reader` | paid | 37/40 (92.5%) | 80.1 to 97.4% | 0/40 (0.0%) |",
        "| `total` | 0/40 |",
        "| 37/40 (80–97%) |",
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
    shown = whole(render([probed]))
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
    assert "| `reader` | 30/40, 32/40 | 30/40 to 32/40 | 2/40 | `P030`, `P031` |" in shown


def test_with_no_key_there_are_answers_and_disagreements():
    given = [
        row(arm, n, checks=(), answer={"total": n if arm == "strict" else 0, "why": arm})
        for arm in ("strict", "keyword")
        for n in range(3)
    ]
    unkeyed = run(given, packs=3, keyed=0)
    files = render([unkeyed])
    assert "toy.svg" not in files
    assert "## Scores" not in whole(files)
    assert "disagree on 2 of 3 packs" in whole(files)
    assert "| `P002` | `total` | `2` | `0` |" in whole(files)
    assert "on 2 of 3 documents. Start with those: P001, P002." in terminal_lines([unkeyed])[-1]
    assert "keeps no answers" in page([r.lean() for r in given], keyed=0)


def test_part_of_a_key_and_borrowed_rows_are_said():
    borrowed = [replace(r, borrowed=True) for r in BAR]
    shown = page(borrowed, packs=50, keyed=40, fields=("total", "other"), guardrails=("pay",))
    assert "Only 40 of 50 documents are labelled" in shown
    assert "Some fields have no key on 40 packs" in shown
    assert shown.count("did not run this time") == 1
    assert "No hit on the kit's 1 guardrail in 40 answers" in shown


def test_a_page_in_months_names_its_test():
    months = [
        row(a, n, [True, n > k]) for a, k in (("strict", 3), ("keyword", 9)) for n in range(40)
    ]
    shown = page(months, measures=MONTHS)
    assert "95.0% of months right" in shown
    by_month, by_pack = shown.split("As McNemar tables")
    assert "cluster jackknife" in by_month
    assert "Mid-p" not in by_month
    assert "| `keyword` | 40 | 30 | 0 | 6 | 4 |" in by_pack


def test_the_terminal_has_a_verdict_and_a_row_an_arm():
    gone = [row("keyword", 0, status="missing", checks=())]
    lines = terminal_lines([run(BAR, gone, rows("reader", range(40))), run(BAR, name="two")])
    assert lines[1].startswith("Verdict: use the model. Run reader.")
    table = [line.split()[:2] for line in lines if re.search(r"\d+-\d+%", line)]
    assert table == [["reader", "40/40"], ["strict", "28/40"], ["strict", "28/40"]]
    assert "Not measured: 1 missing case." in lines
    assert "".join(lines).isascii()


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
    assert "| Cost a pack | unknown |" in whole(files)
    unpriced = rows("whole", range(40), calls=(call("x", usd=None),))
    assert "price not known<" in render([run(BAR, unpriced)])["toy.svg"]


def test_a_cascade_can_lose_outside_the_headlines_slice():
    hard = {"sentence": range(28, 40)}
    arms = rows("reader", range(40), **hard), rows("cascade", range(1, 40), **hard)
    shown = page(BAR, *arms, measures=(Measure("hard", ("total",), where="sentence"),))
    assert "loses 1 pack to `reader` (`P000`)" in shown


def test_the_summary_and_the_terminal_give_a_verdicts_limits():
    reader = rows("reader", range(8, 40), sentence=range(28, 40))
    found = run(BAR, reader, rows("whole", range(4), 4), slices=("sentence",))
    for shown in (render([found])["summary.md"].replace("`", ""), "".join(terminal_lines([found]))):
        assert "Outside sentence, reader loses: 20/28 against 28/28" in shown
        assert "left out of the verdict: whole." in shown


def test_an_arm_on_four_packs_is_marked_and_gets_no_difference():
    files = render([run(BAR, rows("reader", range(30)), rows("whole", (), 4))])
    shown = whole(files)
    assert "| `whole` (part) | 4 | 0 | 0 | 4 | 0 | – | 0.125 |" in shown
    assert "| `reader` | 40 | 28 | 2 | 0 | 10 | +5.0 (" in shown
    for first in ("Slice | `strict` (bar)", "Field | `strict` (bar)", "Figure"):
        assert f"| {first} | `whole` (part) | `reader` |" in shown
    assert "| `whole` | tested on only 4: 0.0% | 0/4 (0.0%) |" in files["summary.md"]


def test_a_fooled_reader_is_not_shown_as_safe():
    fooled = [row("reader", 0, False, probe="urge", readings={"note": "yes"})]
    files = render([run(BAR, rows("reader", range(40)), fooled, trials=1)], json=True)
    found = notices_of(json.loads(files["toy.json"]))
    assert found["probes-of-a-reader"] == {"arms": ["reader"]}
    assert found["arms-not-probed"]["arms"][:3] == ["strict", "constant", "keyword"]
    assert "only picks labels" in whole(files)
    assert "| 0/1 | 1/1 |" in files["summary.md"]
