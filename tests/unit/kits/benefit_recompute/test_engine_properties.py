from dataclasses import replace
from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from harness.kits.benefit_recompute.engine import (
    Amendment,
    Reading,
    benefit,
    governing,
    recompute,
)
from harness.kits.benefit_recompute.parse import parse
from harness.kits.benefit_recompute.render import render
from harness.kits.benefit_recompute.rules import Standards
from harness.kits.benefit_recompute.timeline import VERSIONS
from harness.kits.benefit_recompute.workpaper import Budget, Month, Notice, Prose

dollars = st.integers(0, 5000)
sizes = st.integers(1, 5)
budgets = st.builds(Budget, sizes, dollars, dollars, dollars)
names = st.sampled_from(list(VERSIONS))
first_days = st.integers(1, 12).map(lambda month: date(2025, month, 1))
rows = st.lists(
    st.tuples(
        st.tuples(st.none() | sizes, *[st.none() | dollars] * 3),
        dollars,
        st.none() | names,
        st.none() | st.booleans(),
        st.sampled_from(["", "Keyed late."]),
    ),
    min_size=1,
    max_size=12,
)


def printed(rows, standards):
    months = [Month(n, date(2025, n, 1), *row) for n, row in enumerate(rows, 1)]
    return months, render(
        id="W-1",
        case="C-1",
        finding_recorded=date(2026, 1, 5),
        dated=date(2026, 2, 1),
        standards=standards,
        versions=VERSIONS,
        notices={"N-1": "Version v1 governs from May 2024."},
        narrative="The client is 61.",
        months=months,
        case_notes=["Filed."],
    )


@given(budgets, names)
def test_the_amount_is_within_the_allowance_and_exemption_never_lowers_it(budget, name):
    figures = VERSIONS[name]
    capped, lifted = benefit(budget, figures, False), benefit(budget, figures, True)
    assert 0 <= capped <= lifted <= figures.allowances[budget.size - 1]
    assert not (budget.size in figures.minimum_sizes and 0 < capped < figures.minimum)


@given(budgets, names, st.booleans(), dollars)
def test_income_never_raises_the_amount_and_rent_never_lowers_it(budget, name, exempt, more):
    def amount(**changes):
        return benefit(budget._replace(**changes), VERSIONS[name], exempt)

    assert amount(earned=budget.earned + more) <= amount() <= amount(shelter=budget.shelter + more)
    assert amount(unearned=budget.unearned + more) <= amount()


@given(st.lists(st.tuples(names, first_days, st.booleans()), max_size=6), first_days)
def test_neither_order_nor_withdrawn_notices_change_the_version(notices, month):
    amendments = [Amendment(Notice("N", Prose("", ()), ""), *notice) for notice in notices]
    standing = [amendment for amendment in reversed(amendments) if not amendment.withdrawn]
    assert governing(amendments, month)[0] == governing(standing, month)[0]


@given(rows)
def test_the_net_is_issued_less_recomputed_over_the_unflagged_months(rows):
    paper = parse(printed(rows, Standards())[1])
    got = recompute(paper, {m.period: Reading(m.version_used, False) for m in paper.months})
    whole = [m for m in paper.months if m.budget and m.version_used]
    due = sum(entry["recomputed_amount"] or 0 for entry in got["periods"])
    assert got["net_difference"] == sum(month.issued for month in whole) - due
    assert got["flagged_periods"] == [m.period for m in paper.months if m not in whole]


@given(rows, st.builds(Standards, dollars, st.integers(0, 99), st.integers(50, 80)))
def test_render_then_parse_loses_nothing(rows, standards):
    months, text = printed(rows, standards)
    paper = parse(text)
    assert [replace(month, line="") for month in paper.months] == months
    assert (paper.standards, paper.versions) == (standards, VERSIONS)
    assert paper.notices[0].prose.text == "Version v1 governs from May 2024."
    assert (paper.narrative.text, paper.case_notes) == ("The client is 61.", ("Filed.",))
