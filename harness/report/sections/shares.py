"""Who answers what share of the documents in a chain."""

from collections.abc import Sequence

from harness.analysis.arms import ArmResult
from harness.analysis.overview import Analysis
from harness.report import words
from harness.report.blocks import Plot
from harness.report.plots.canvas import short
from harness.report.plots.shares import REVIEW, Stage, plot


def picture(analysis: Analysis, ranked: Sequence[ArmResult]) -> Plot | None:
    """Draw the chain to run, or else the best one that divides the work."""
    figures, chosen = analysis.figures, analysis.decision.arm
    chains = [arm for arm in ranked if figures.of(arm) and sum(map(bool, arm.shares.values())) > 1]
    if not chains:
        return None
    chain = chosen if chosen in chains else chains[0]
    which = "" if chain is chosen else ", which is not the one recommended"
    note = f"This is the option “{short(chain.label, 60)}”{which}. "
    note += "Each stage passes on what it is unsure of."
    own = figures.arms[chain]
    if own.price and chain in figures.bills:
        usd = words.monthly(figures, chain, "calls")
        note += f" It costs {usd} a month to run, apart from its mistakes."
    elif own.price:
        note += f" It costs {words.per_thousand(own)} per 1,000 documents."
    return plot(analysis.info.name, [_stage(own, name) for name in own.shares], note)


def _stage(chain: ArmResult, name: str) -> Stage:
    share = chain.shares[name]
    remarks = [f"{share * len(chain.measured):,.0f} of {len(chain.measured):,}"]
    if name == REVIEW:
        return Stage(name, "person", share, [*remarks, "assumed right"])
    rows = [row for row in chain.measured.values() if row.answered_by == name and row.checks]
    # A key of disagreements holds no fair count of right answers.
    if rows and chain.kit.sampled is None:
        right = sum(all(check.ok for check in row.checks) for row in rows)
        remarks.append(f"{right / len(rows):.0%} right")
    paid = any(arm.name == name and arm.is_paid for arm in chain.kit.arms)
    return Stage(name, "paid" if paid else "free", share, remarks)
