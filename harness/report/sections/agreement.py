"""The report of a run with no labels. It speaks of agreement, since nothing else was measured."""

from typing import Any

from harness.analysis.agreement import Agreement
from harness.analysis.overview import Analysis
from harness.records.rows import Row
from harness.report import caveats
from harness.report.blocks import (
    Block,
    Heading,
    Paragraph,
    Part,
    Parts,
    Text,
    blocks,
    bullets,
    code,
    link,
    quote,
    say,
    section,
    strong,
    table,
    value,
)
from harness.report.plots import shares
from harness.report.plots.agreement import curve, plot
from harness.report.plots.canvas import short
from harness.report.words import exactly, file_stem, percent, plain, plural, rate
from harness.stats.agreement import RISK, Cut

_OTHER_TARGETS = (0.99, 0.98, 0.95, 0.9, 0.8)


def _stated(share: float) -> str:
    return f"{100 * share:g}%"


def verdict(found: Agreement) -> Paragraph:
    decision = found.decision
    name = "no verdict yet" if decision.verdict == "no verdict" else decision.verdict
    action = say("Run {}. ", code(decision.use)) if found.cut and decision.use else ""
    return Paragraph((strong(f"Verdict: {name}."), " ", action, why(found)), "verdict")


def why(found: Agreement) -> Text:
    terms = found.terms
    promise = say(
        "at least {} of all answers stay what {} would have said, with {} confidence",
        _stated(terms.agreement),
        code(terms.log),
        _stated(1 - RISK),
    )
    if needed := found.rows_needed:
        return say(
            "The log is too short to show that {}. That needs at least {} rows, and it has {}. "
            "With a few times as many, free code has room to differ on some.",
            promise,
            f"{needed:,}",
            f"{found.logged:,}",
        )
    if found.cut is None:
        return say("{} was not run on all the rows that were set aside.", code(terms.floor))
    if not found.cut.kept:
        return say("No share was found that free code can take while {}.", promise)
    free, _ = found.shares(found.cut)
    return say("Free code can take {} of the rows, while {}.", percent(free), promise)


def findings(analysis: Analysis, found: Agreement) -> Parts:
    """The verdict, and all that must be read with it."""
    yield verdict(found)
    for warning in caveats.from_header(analysis, "warning"):
        yield Paragraph((strong("Warning."), " ", warning.marked), "warning")
    if found.cut and found.cut.kept:
        yield _money(found, found.cut)
    yield say(
        "{} There are no labels here: where {} makes a mistake, free code that agrees makes it "
        "too. The promise holds for new rows that are like the log's.",
        strong("Agreeing is not being correct."),
        code(found.terms.log),
    )


def _money(found: Agreement, cut: Cut) -> Text:
    costs, log = found.costs(cut), code(found.terms.log)
    if costs is None:
        return say("To see what that saves, give the price of {} and the rows a month.", log)
    return say(
        "That saves {} {}: {} costs {} today, and {} for the rows that are left to it.",
        exactly(costs.saving),
        f"a month on {found.volume:,.0f} rows" if found.terms.volume else "on every 1,000 rows",
        log,
        exactly(costs.today),
        exactly(costs.left),
    )


def first_screen(analysis: Analysis, found: Agreement, *, linked: bool) -> tuple[Block, ...]:
    info, terms, stem = analysis.info, found.terms, file_stem(analysis.info.name)
    job = say(
        "Free code ({}) was trained on {} of {}. "
        "All figures are from {} others, which were set aside.",
        code(terms.floor),
        plural(terms.learned_from, "answer"),
        code(terms.log),
        f"{info.keyed:,}",
    )
    notes = caveats.sentences(caveats.from_header(analysis, "note"))
    return blocks(
        [
            Heading(plain(info.name), 1),
            Paragraph(job, "aside"),
            *findings(analysis, found),
            *_pictures(found),
            _targets(found),
            *section("Answers that would change", [_changes(found, 3)]),
            notes and Paragraph(notes, "aside"),
            link("Every answer that would change", f"{stem}.details.md") if linked else "",
        ]
    )


def _pictures(found: Agreement) -> Parts:
    if not (found.certificate and found.cut):
        return
    if found.cut.kept:
        yield _who_answers(found, found.cut)
    yield plot(found, found.certificate, found.cut)


def _who_answers(found: Agreement, cut: Cut) -> Part:
    terms, (free, _), costs = found.terms, found.shares(cut), found.costs(cut)
    changes = f"changes {cut.changed:,} of {found.info.keyed:,} answers"
    bill = []
    if costs and costs.today:
        bill = [f"{exactly(costs.left)} {found.period}, was {exactly(costs.today)}"]
    stages = [
        shares.Stage(terms.floor, "free", free, [changes]),
        shares.Stage(terms.log, "paid", 1 - free, bill),
    ]
    note = f"Free code keeps what it is sure of, and passes the rest to “{short(terms.log)}”."
    return shares.plot(found.info.name, stages, note)


def details(found: Agreement) -> tuple[Block, ...]:
    method = (
        "Clusters and duplicates are set aside together. From the floor's surest answer down, "
        "each threshold gets an exact binomial test, and the last before the first failure is kept."
    )
    worth = ""
    if tested := found.certificate:
        worth = f"The {tested.rows:,} rows count as {tested.effective_rows:,.0f} independent ones."
    changes = section("Answers that would change", [_changes(found, 200)])
    return blocks([method, worth, *changes])


def _targets(found: Agreement) -> Part:
    """What other promises would give, so that a reader can choose one."""
    if not (found.certificate and found.cut):
        return None
    rows, count = [], found.certificate.rows
    for target in sorted({*_OTHER_TARGETS, found.terms.agreement}, reverse=True):
        cut = found.certificate.loosest(target)
        costs = found.costs(cut)
        name = f"{target:g}"
        rows.append(
            [
                strong(f"{name} (this run)") if target == found.terms.agreement else name,
                rate(cut.kept, count),
                rate(count - cut.changed, count),
                exactly(costs.left) if costs else "",
                exactly(costs.saving) if costs else "",
            ]
        )
    heads = ["Agreement promised", "Free code takes", "Stayed the same", "Left to pay"]
    return table([*heads, f"Saves {found.period}"], rows)


def _changes(found: Agreement, limit: int) -> Part:
    return bullets((_change(found, row) for row in found.changed), limit)


def _change(found: Agreement, row: Row) -> Text:
    check = next(check for check in row.checks if not check.ok)
    return say(
        "On {}{}, {} said {} and free code says {}.",
        quote(row.opening, 60) if row.opening else code(row.pack, 40),
        say(", for {}", code(check.id, 40)) if len(row.checks) > 1 else "",
        code(found.terms.log),
        value(check.expected, 48),
        value(check.got, 48),
    )


def figures(found: Agreement | None) -> dict[str, Any]:
    """The decision's part of the JSON. A run with labels has none of these figures."""
    if found is None:
        return {"free_share": None, "agreement": None}
    free, same = found.shares(found.cut) if found.cut else (None, None)
    costs = found.costs(found.cut) if found.cut and found.terms.volume else None
    return {
        "free_share": free,
        "agreement": same,
        "agreement_promised": found.terms.agreement,
        "monthly_saving_usd": float(costs.saving) if costs else None,
        "more_packs": found.rows_needed and found.rows_needed - found.logged,
        "curve": [{"free_share": x, "agreement": y} for x, y in curve(found)],
    }
