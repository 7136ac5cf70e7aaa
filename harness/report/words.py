"""Numbers as every report writes them."""

import re
from decimal import Decimal

from harness.analysis.arms import ArmResult
from harness.analysis.comparison import Comparison
from harness.analysis.costs import Cost
from harness.analysis.figures import Figures
from harness.analysis.scores import Score
from harness.core.files import safe_name
from harness.records.header import KitInfo
from harness.records.history import Entry
from harness.words import dollars as dollars
from harness.words import plural as plural

DASH = "–"
# From part of a corpus, no difference is estimated on fewer packs than this.
FEWEST = 10

# Controls, lone surrogates, non-characters, and marks that hide or reorder text.
_UNSEEN = re.compile(
    "[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


def plain(text: str, limit: int | None = None) -> str:
    """One line that any terminal or file can hold."""
    line = " ".join(text.split())
    if limit and len(line) > limit:
        line = line[: limit - 1] + "…"
    return visible(line)


def visible(text: str) -> str:
    return _UNSEEN.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def file_stem(kit: str) -> str:
    return "summary.kit" if kit == "summary" else safe_name(kit)


def percent(rate: float) -> str:
    return f"{100 * rate:.1f}%"


def share(count: int, total: int) -> str:
    return f"{count:,}/{total:,}" if total else DASH


def rate(count: int, total: int) -> str:
    return f"{share(count, total)} ({percent(count / total)})" if total else DASH


def documents(count: int) -> str:
    return plural(count, "document")


def figure(score: Score) -> str:
    if score.estimated:
        return f"about {score.rate:.0%}"
    return percent(score.rate) if score.count else f"{score.rate:.3f}"


def fraction(score: Score | None) -> str:
    if score is None:
        return DASH
    return share(*score.count) if score.count else figure(score)


def scored(score: Score | None) -> str:
    return rate(*score.count) if score and score.count else fraction(score)


def span(score: Score | None, *, brief: bool = False) -> str:
    if score is None or score.interval is None:
        return DASH
    low, high = score.interval
    if score.count or score.estimated:
        low, high = 100 * low, 100 * high
        return f"{low:.0f}{DASH}{high:.0f}%" if brief else f"{low:.1f} to {high:.1f}%"
    return f"{low:.2f}{DASH}{high:.2f}" if brief else f"{low:.3f} to {high:.3f}"


def accepted_score(entry: Entry) -> str:
    return rate(entry.right or 0, entry.total or 0) if entry.score is None else f"{entry.score:.3f}"


def difference(found: Comparison, *, part: bool) -> str:
    """Write a lead in points, with its interval. `part` says that it is on only some packs."""
    if (part and len(found.packs) < FEWEST) or found.interval is None:
        return DASH
    low, high = found.interval
    return f"{100 * found.difference:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"


def p_value(p: float | None) -> str:
    if p is None:
        return DASH
    if p < 0.0001:
        return "<0.0001"
    if p >= 0.1:
        return "1" if p == 1 else f"{p:.3f}"
    # A p just under the level must not be rounded up to it.
    return f"{min(p, 0.0499) if p < 0.05 else p:.4f}"


def p_is(p: float) -> str:
    return "p < 0.0001" if p < 0.0001 else f"p = {p_value(p)}"


def price(cost: Cost, per: int = 1) -> str:
    """What was paid, or a projection that says it is one."""
    usd = None if cost.dollars is None else cost.dollars / per
    return f"{dollars(usd)} projected" if cost.projected else dollars(usd)


def price_a_pack(cost: Cost) -> str:
    return price(cost, cost.metered) if cost.metered else dollars(None)


def per_thousand(arm: ArmResult) -> str:
    if arm.cost is None:
        return "free"
    projected = " projected" if arm.cost.projected else ""
    return amount(None if arm.price is None else 1000 * arm.price) + projected


def amount(usd: float | None) -> str:
    """Write dollars, without cents where they would only be noise."""
    if usd is None or (abs(usd) < 100 and round(usd, 6) % 1):
        return dollars(usd)
    return f"-${-usd:,.0f}" if round(usd) < 0 else f"${abs(usd):,.0f}"


def exactly(usd: Decimal) -> str:
    """Write dollars that have been rounded already."""
    if usd == usd.to_integral_value():
        return f"${usd:,.0f}"
    return f"${usd:,.2f}" if usd == round(usd, 2) else f"${usd.normalize():,f}"


def monthly(figures: Figures, arm: ArmResult, part: str) -> str:
    """One part of the arm's bill. A plus says that its calls, of unknown price, come on top."""
    shown, bill = figures.of(arm), figures.bills.get(arm)
    if not (shown and bill):
        return DASH
    usd: Decimal = getattr(bill, part)
    parts = {"calls": [shown.price], "mistakes": [shown.loss], "total": [shown.price, shown.loss]}
    if None in parts[part]:
        # The mistakes on the labelled documents alone would pass for a saving.
        return "unknown" if part == "calls" or shown.loss is None else f"{exactly(usd)}+"
    if any(parts[part]) and not usd:
        return f"under {exactly(Decimal(1).scaleb(int(usd.as_tuple().exponent)))}"
    return exactly(usd)


def as_printed(usd: float) -> Decimal:
    return Decimal(amount(usd).replace("$", "").replace(",", ""))


def seconds(milliseconds: int | None) -> str:
    return DASH if milliseconds is None else f"{milliseconds / 1000:,.2f} s"


def priced(info: KitInfo) -> str:
    """What one price of a mistake is for. A document with several wrong fields pays for each."""
    if any(measure.unit for measure in info.measures) or len(info.deciding) > 1:
        return "wrong field"
    return "wrong document"
