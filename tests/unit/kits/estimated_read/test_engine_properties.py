from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from harness.kits.estimated_read.account import Account, ClosedCycle, Cycle, Note, Panel
from harness.kits.estimated_read.drift import Event
from harness.kits.estimated_read.engine import solve
from harness.kits.estimated_read.parse import parse
from harness.kits.estimated_read.render import Cover, render
from harness.kits.estimated_read.rules import LOAD_CHANGES, METER_EVENTS, Tariff
from harness.kits.estimated_read.trueup import price, shares, true_up
from support.meter_accounts import day

KWH = st.integers(0, 5000)
RATE = st.integers(0, 99_0000)
SUMMERS = st.sampled_from([(6, 7, 8, 9), (12, 1, 2), (7,)])
TARIFFS = st.builds(Tariff, st.tuples(KWH, KWH), st.tuples(RATE, RATE, RATE), RATE, SUMMERS)
TEXTS = st.sampled_from(["Gate oiled.", "See TU-01, and 600 kWh.", "Café shut on 4 May 2026", ""])


@st.composite
def accounts(draw):
    closed, start, history, gap = draw(st.integers(0, 8)), 0, [], []
    for number in range(closed + draw(st.integers(1, 3))):
        end = start + draw(st.integers(0, 40))
        if number < closed:
            history.append(ClosedCycle(f"TU-{number}", day(start), day(end), draw(KWH), draw(KWH)))
        else:
            gap.append(Cycle(f"GC-{number}", day(start), day(end), draw(KWH)))
        start = end + 1
    digits = draw(st.integers(4, 7))
    register = st.integers(0, 10**digits - 1)
    ids = ("SO-01", "SO-02", "CC-01")[: draw(st.integers(0, 3))]
    return Account(
        digits=digits,
        average=draw(KWH),
        tariff=draw(TARIFFS),
        history=tuple(history),
        old_register=draw(register),
        gap=tuple(gap),
        new_register=draw(register),
        notes=tuple(Note(id, day(draw(st.integers(0, start))), draw(TEXTS)) for id in ids),
        panel=Panel(draw(st.none() | st.integers(-99_999, 99_999)), draw(st.booleans())),
    )


@given(st.integers(0, 10**7), st.lists(st.integers(1, 90), min_size=1, max_size=6))
def test_shares_sum_to_the_gap(used, days):
    parts = shares(used, days)
    assert sum(parts) == used
    for part, count in zip(parts, days, strict=True):
        assert part >= 0
        assert abs(part * sum(days) - used * count) < len(days) * sum(days)


@given(TARIFFS, KWH, KWH, st.booleans())
def test_price_never_falls_as_use_rises(tariff, kwh, more, summer):
    assert price(tariff, kwh, summer) <= price(tariff, kwh + more, summer)


@given(accounts())
def test_render_then_parse_loses_nothing(account):
    assert parse(render(account, Cover("T-1"))) == account


@given(accounts(), KWH)
def test_where_the_register_stood_does_not_matter(account, used):
    def from_register(old):
        new = (old + used) % 10**account.digits
        return true_up(replace(account, average=5000, old_register=old, new_register=new))

    assert from_register(account.old_register) == from_register(10**account.digits - 1)


@given(accounts(), st.sampled_from([*METER_EVENTS, *LOAD_CHANGES]))
def test_no_reading_moves_the_true_up_and_each_cite_is_printed(account, name):
    text = render(account, Cover("T-1"))
    answer = solve(parse(text), [Event(note.id, name, note.day) for note in account.notes])
    assert vars(true_up(account)).items() <= answer.items()
    assert all(cite["line"] in text for cite in answer["cites"])
