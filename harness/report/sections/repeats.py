"""The sections about change: between repeats, and between accepted results."""

from collections.abc import Sequence

from harness.analysis.bands import band
from harness.analysis.overview import Analysis
from harness.records.history import Entry
from harness.report import words
from harness.report.blocks import Parts, code, fold, listed, table
from harness.report.words import DASH, plain

_LATEST = 40


def bands(analysis: Analysis) -> Parts:
    rows = [
        [
            code(arm.label),
            ", ".join(map(words.fraction, found.scores)),
            f"{words.fraction(found.low)} to {words.fraction(found.high)}",
            words.share(len(found.unsteady), found.low.packs),
            listed(found.unsteady, 10),
        ]
        for arm in analysis.arms
        if (found := band(analysis.headline, arm.rows))
    ]
    if rows:
        yield table(["Arm", "Headline, each repeat", "Band", "Packs that varied", "Which"], rows)
        yield (
            "Each repeat is a call of its own, and only the first is scored above. The band is the "
            "range that was seen, so a few repeats understate it. Floors and replays have no band: "
            "any move is a change."
        )


def accepted(history: Sequence[Entry]) -> Parts:
    several = len({entry.measure for entry in history}) > 1
    rows = [
        [
            str(number),
            code(entry.arm),
            code(entry.model),
            plain(entry.measure) if several else "",
            words.accepted_score(entry),
            words.share(entry.hits, entry.packs),
            words.dollars(entry.usd),
            "" if entry.tokens is None else f"{entry.tokens:,}",
            *("" if ms is None else words.seconds(ms) for ms in (entry.p50_ms, entry.p95_ms)),
            plain(entry.date),
        ]
        for number, entry in enumerate(history, 1)
    ][::-1]
    for column in range(7, 11):
        if any(row[column] for row in rows):
            for row in rows:
                row[column] = row[column] or DASH
    heads = ["No.", "Arm", "Model", "Measure", "Score", "Packs with a hit", "Paid", "Tokens"]
    yield fold(
        f"{words.plural(len(history), 'accepted result')}, newest first",
        table([*heads, "p50", "p95", "Newest reply"], rows, _LATEST),
    )
