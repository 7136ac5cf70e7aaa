"""Print a workpaper in the layout that users already hold."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from datetime import date

from harness.toolkit import spell_month

from .parse import HEADINGS
from .rules import Standards
from .workpaper import Figures, Month

_VERSION_COLUMNS = (
    *(f"Allow{size}" for size in range(1, 6)),
    *("StdDed", "EarnDis%", "ShelThr%", "ShelCap", "RedRate%", "MinBen"),
)
_MONTH_ROW = "{:>2}  {:<7}  {:>4}  {:>6}  {:>8}  {:>7}  {:>6}  {:<7}  {:<7}  {}"
_MONTH_COLUMNS = "# Month Size Earned Unearned Shelter Issued VerUsed CapUsed Note"


def render(
    *,
    id: str,
    case: str,
    finding_recorded: date,
    dated: date,
    standards: Standards,
    versions: Mapping[str, Figures],
    notices: Mapping[str, str],
    narrative: str,
    months: Sequence[Month],
    case_notes: Sequence[str],
) -> str:
    first, last = spell_month(months[0].month), spell_month(months[-1].month)
    sections = {
        "header": [
            f"Workpaper             {id}",
            "Jurisdiction          Tarnwick County",
            "Programme             Household Living Allowance",
            "Calculation rules     HSA-CALC-2026",
            f"Case reference        {case}",
            f"Review period         {first} through {last} ({len(months)} benefit months)",
            f"Current rule version  {list(versions)[-1]}",
            f"Finding recorded      {finding_recorded}",
            f"Workpaper dated       {dated}",
            "Prepared by           Review desk",
        ],
        "standards": [
            f"Supervisor review threshold  {standards.review_threshold} dollars net, either way",
            f"Calculation timeliness       {standards.timely_days} days after the finding",
            f"Elderly age                  {standards.elderly_age} years",
        ],
        "versions": [
            "  ".join(("Version", *_VERSION_COLUMNS, "MinSizes")),
            *(_version_row(name, figures) for name, figures in versions.items()),
        ],
        "notices": [f"{name}  {text}" for name, text in notices.items()],
        "narrative": [narrative],
        "months": [_MONTH_ROW.format(*_MONTH_COLUMNS.split()), *map(_month_row, months)],
        "notes": case_notes,
        "sign-off": ["Reviewed by           Quality desk", "Status                Open"],
    }
    blocks = (
        "\n".join((HEADINGS[name], *(f"  {line}".rstrip() for line in lines)))
        for name, lines in sections.items()
    )
    return "\n\n".join(("BENEFIT RECOMPUTATION WORKPAPER", *blocks, "END OF WORKPAPER\n"))


def _version_row(name: str, figures: Figures) -> str:
    allowances, *rest, sizes = astuple(figures)
    cells = zip((*allowances, *rest), _VERSION_COLUMNS, strict=True)
    numbers = (f"{value:>{len(heading)}}" for value, heading in cells)
    return "  ".join((f"{name:<7}", *numbers, ", ".join(map(str, sizes)) or "-"))


def _month_row(month: Month) -> str:
    cells = ("-" if cell is None else cell for cell in month.cells)
    cap = {True: "yes", False: "no", None: "-"}[month.cap_used]
    return _MONTH_ROW.format(
        month.period,
        spell_month(month.month),
        *cells,
        month.issued,
        month.version_used or "-",
        cap,
        month.note,
    )
