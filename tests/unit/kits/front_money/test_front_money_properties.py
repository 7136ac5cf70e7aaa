from dataclasses import replace
from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from harness import Pack
from harness.kits.front_money import kit, rules
from harness.kits.front_money.account import Account, Movement, Panel
from harness.kits.front_money.engine import DisputeEvent, Readings, RowReading, reconcile
from harness.kits.front_money.parse import parse
from harness.kits.front_money.render import render

START, END = date(2026, 4, 1), date(2026, 6, 30)
DAYS = st.dates(START, date(2026, 7, 20))
CENTS = st.sampled_from([100, 300]) | st.integers(0, 10**12)
NOTES = st.sampled_from(["Slip filed.", "Fee of 2.00, see R-12.", "Seen on 3 May. Café chit."])
ROW_READINGS = st.builds(
    RowReading,
    voided=st.booleans(),
    voided_on=st.none() | DAYS,
    fees=st.sampled_from([(), (200,)]),
    misposted=st.booleans(),
    patron_absent=st.booleans(),
    patron_authorised=st.booleans(),
)
ROWS = st.fixed_dictionaries(
    {
        "ref": st.sampled_from(["R-11", "R-12", "R-13"]),
        "day": DAYS,
        "type": st.sampled_from(list(rules.SIGNS)),
        "cents": CENTS,
        "memo": st.sampled_from(["", "pit two"]),
        "note": st.just("") | NOTES,
    }
)


@st.composite
def cases(draw):
    movements = tuple(
        Movement(source=source, row=position, desk="W-01", **values)
        for source in rules.SOURCES
        for position, values in enumerate(draw(st.lists(ROWS, max_size=4)), 1)
    )
    account = Account(
        opening=draw(st.integers(-(10**6), 10**9)),
        window_days=draw(st.integers(0, 120)),
        de_minimis=draw(CENTS),
        start=START,
        end=END,
        movements=movements,
        notes=tuple(draw(st.lists(NOTES, min_size=1, max_size=2))),
        panel=Panel(
            closing=draw(CENTS),
            exceptions=1,
            last_activity=draw(st.none() | DAYS),
            dormant=draw(st.booleans()),
            disposition=draw(st.sampled_from(rules.DISPOSITIONS)),
        ),
    )
    events = st.builds(DisputeEvent, opens=st.booleans(), day=st.none() | DAYS)
    rows = {row.place: draw(ROW_READINGS) for row in movements if row.note}
    return account, Readings(rows, draw(st.lists(events, max_size=2)))


@given(cases())
def test_render_then_parse_loses_nothing(case):
    account, _ = case
    text = render(account, pack_id="FMA-0001", casino="A casino", number="FM-1", authority=1)
    assert parse(text) == account


@given(cases())
def test_the_station_agrees_with_the_engine_and_a_dispute_always_holds(case):
    answer = reconcile(*case)
    assert kit.station(Pack("T-1", "", case[0]), answer) == answer
    assert (answer["disposition"] == rules.HOLD) == answer["dispute_in_force"]


@given(cases())
def test_late_rows_change_nothing_and_the_ledger_never_moves_the_balance(case):
    account, readings = case
    answer = reconcile(account, readings)
    in_period = tuple(row for row in account.movements if row.day <= END)
    assert reconcile(replace(account, movements=in_period), readings) == answer
    cage = replace(account, movements=tuple(r for r in in_period if r.source == rules.CAGE))
    assert reconcile(cage, readings)["closing_balance"] == answer["closing_balance"]
