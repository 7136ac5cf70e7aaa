"""The rules as code. The readings come in as arguments; nothing here looks at prose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from harness import HardRuleError

from .rules import AS_ISSUED, BASIS, DATA_MISSING, FLAGS, NO_VERSION, OVER_ISSUED, UNDER_ISSUED
from .workpaper import Budget, Figures, Month, Notice, Workpaper


@dataclass(frozen=True)
class Amendment:
    """What one notice was read to mean."""

    notice: Notice
    version: str
    first_month: date
    withdrawn: bool = False


@dataclass(frozen=True)
class Reading:
    """The two readings for a month, and the quote that explains a null version."""

    version: str | None
    cap_exempt: bool
    quote: str | None = None


def governing(amendments: Sequence[Amendment], month: date) -> tuple[str | None, list[Notice]]:
    """The month's version and the notices that give it; or None and the notices that show why."""
    standing = [a for a in amendments if not a.withdrawn]
    if reaching := [a for a in standing if a.first_month <= month]:
        latest = max(a.first_month for a in reaching)
        winners = [a for a in reaching if a.first_month == latest]
        agreed = len({a.version for a in winners}) == 1
        return winners[0].version if agreed else None, [a.notice for a in winners]
    earliest = min((a.first_month for a in standing), default=None)
    later = [a.notice for a in standing if a.first_month == earliest]
    return None, later + [a.notice for a in amendments if a.withdrawn and a.first_month <= month]


def readings_from(
    paper: Workpaper, amendments: Sequence[Amendment], cap_exempt: bool
) -> dict[int, Reading]:
    readings = {}
    for month in paper.months:
        version, notices = governing(amendments, month.month)
        readings[month.period] = Reading(version, cap_exempt, notices[0].line if notices else None)
    return readings


def benefit(budget: Budget | None, figures: Figures | None, cap_exempt: bool) -> int:
    """One month's amount. The hard rule is here: a flagged month is never estimated."""
    if budget is None or figures is None:
        raise HardRuleError("a month with missing data or no rule version is never estimated")
    counted = max(0, budget.earned - budget.earned * figures.earned_disregard // 100)
    adjusted = max(0, counted + budget.unearned - figures.standard_deduction)
    excess = max(0, budget.shelter - adjusted * figures.shelter_threshold // 100)
    if not cap_exempt:
        excess = min(excess, figures.shelter_cap)
    net = max(0, adjusted - excess)
    amount = max(0, figures.allowances[budget.size - 1] - net * figures.reduction_rate // 100)
    if 0 < amount < figures.minimum and budget.size in figures.minimum_sizes:
        return figures.minimum
    return amount


def recompute_month(paper: Workpaper, month: Month, reading: Reading) -> dict[str, Any]:
    """A version that the table lacks has no figures, so it counts as no version."""
    version = paper.version_named(reading.version)
    amount = difference = None
    evidence: str | None = month.line
    if month.budget is None:
        finding = DATA_MISSING
    elif version is None:
        finding, evidence = NO_VERSION, reading.quote
    else:
        amount = benefit(month.budget, paper.versions[version], reading.cap_exempt)
        difference = month.issued - amount
        finding = OVER_ISSUED if difference > 0 else UNDER_ISSUED if difference else AS_ISSUED
    return {
        "period": month.period,
        "version_applied": version,
        "cap_exempt": None if finding in FLAGS else reading.cap_exempt,
        "recomputed_amount": amount,
        "difference": difference,
        "finding": finding,
        "basis": BASIS[finding],
        "evidence": None if finding == AS_ISSUED else evidence,
    }


def recompute(paper: Workpaper, readings: Mapping[int, Reading]) -> dict[str, Any]:
    """The whole answer. A month with no reading stays out, and leaves the total incomplete."""
    periods = [
        recompute_month(paper, month, readings[month.period])
        for month in paper.months
        if month.period in readings
    ]
    flagged = [entry["period"] for entry in periods if entry["finding"] in FLAGS]
    net = sum(entry["difference"] or 0 for entry in periods)
    complete = not flagged and len(periods) == len(paper.months)
    if not complete:
        route = "WORKER-REVIEW"
    elif abs(net) >= paper.standards.review_threshold:
        route = "SUPERVISOR-REVIEW"
    else:
        route = "WORKER-FILE"
    timely = (paper.dated - paper.finding_recorded).days <= paper.standards.timely_days
    return {
        "periods": periods,
        "net_difference": net,
        "flagged_periods": flagged,
        "total_is_complete": complete,
        "review_route": route,
        "timeliness": "WITHIN-STANDARD" if timely else "BEYOND-STANDARD",
    }
