"""Small benefit-recompute workpapers, with round figures that can be checked in the head."""

from harness.kits.benefit_recompute import kit

# On v1: adjusted 700, excess 650 capped at 400, net 300, so 410. Exempt: 485. On v2: 510 and 585.
ROW = "2  1000  100  1000"

LAYOUT = """WORKPAPER HEADER
  Review period     2025-01 through 2025-{count:02d} ({count} benefit months)
  Finding recorded  2025-10-01
  Workpaper dated   {dated}

DECLARED COUNTY STANDARDS
{standards}

RULE VERSION FIGURES
  Version  Allow1  Allow2  Allow3  Allow4  Allow5  StdDed  EarnDis%  ShelThr%  ShelCap  RedRate%
  v1  300  500  700  900  1100  200  20  50  400  30  25  1, 2
  v2  400  600  800  1000  1200  200  20  50  400  30  25  1, 2

RULE AMENDMENT NOTICES
{notices}

HOUSEHOLD NARRATIVE
  {narrative}

BENEFIT MONTHS AS DETERMINED
{rows}

CASE NOTES
  {note}
"""


def text(
    *months,
    notices=("Version v1 governs from June 2024.",),
    narrative="The household rents.",
    dated="2025-10-10",
    standards="",
    note="Nothing to add.",
):
    """Each month is its size, earned, unearned, shelter and issued. The first is January 2025."""
    months = months or (f"{ROW}  410",)
    return LAYOUT.format(
        count=len(months),
        dated=dated,
        standards=standards,
        notices="\n".join(f"  N-{n}  {said}" for n, said in enumerate(notices, 1)),
        narrative=narrative,
        rows="\n".join(
            f"  {n}  2025-{n:02d}  {cells}  v1  no  Keyed." for n, cells in enumerate(months, 1)
        ),
        note=note,
    )


def pack(*months, **parts):
    return kit.read("W-1", text(*months, **parts)).blind


def answer(*months, **parts):
    return kit.arm("phrase").answer(pack(*months, **parts))
