"""What a report says when only the disagreements and a random sample are labelled."""

from collections.abc import Iterator

from harness.analysis.comparison import compare
from harness.analysis.contests import Contest
from harness.analysis.overview import Analysis
from harness.report import words
from harness.report.blocks import Parts, Text, code, listed, say, table
from harness.report.words import documents


def waiting(analysis: Analysis) -> str:
    packs = {pack for arm in analysis.arms if arm.waiting for pack in arm.unlabelled.disputed}
    return f"The options disagree on {documents(len(packs))} with no label yet."


def lead(found: Contest, who: Text) -> Text:
    side = "ahead of" if found.gain >= 0 else "behind"
    gain = f"{abs(100 * found.gain):.1f}"
    return say("{} is {} points {} the free {}.", who, gain, side, code(found.against.label))


def warnings(analysis: Analysis) -> Iterator[Text]:
    use = analysis.decision.arm
    if not (use and analysis.decision.contests):
        return
    if names := [arm.label for arm in analysis.arms if arm.waiting]:
        yield say("No verdict yet on {}. {}", listed(names, 3), waiting(analysis))
    for arm in analysis.arms:
        unjudged = arm.role == "control" and arm.unlabelled.disputed
        if unjudged and arm.loss is not None and arm.loss < (use.loss or 0) + (use.price or 0):
            yield say(
                "The sanity check {} may cost less. Only a full key can tell.", code(arm.label)
            )


def method(analysis: Analysis) -> str:
    info, sample = analysis.info, analysis.info.sampled or ()
    scores = "estimates" if any(arm.score for arm in analysis.arms) else "not yet known"
    return (
        f"{info.keyed:,} of {documents(info.packs)} are labelled, {len(sample):,} of them at "
        f"random. Where options agree they tie, with or without a label. Scores are {scores}."
    )


def against_bar(analysis: Analysis) -> Parts:
    bar, rows = analysis.bar, []
    for arm in analysis.arms:
        if bar and bar.complete and arm.complete and arm is not bar and not arm.unlabelled.disputed:
            both = compare(arm, bar, analysis.headline, disputed_only=True)
            counts = (len(both.won), len(both.lost)) if both else (0, 0)
            p = words.p_value(both.p if both and both.exact else None)
            rows.append([code(arm.label), *(f"{n:,}" for n in (len(arm.measured), *counts)), p])
    if bar and rows:
        yield say(
            "Every pack on which these arms differ from {} is labelled, so the exact McNemar test "
            "is as it would be with a full key. It is not corrected for multiple comparisons.",
            code(bar.label),
        )
        yield table(["Arm", "Packs", "Arm only", "Bar only", "p"], rows)
