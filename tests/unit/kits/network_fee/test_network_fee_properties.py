from dataclasses import replace
from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from harness.kits.network_fee import kit
from harness.kits.network_fee.engine import fee, reconcile
from harness.kits.network_fee.invoice import PER_ITEM, PERCENT, Rate
from harness.kits.network_fee.readings import readings_after
from harness.kits.network_fee.render import Letterhead, render
from harness.kits.network_fee.rules import EXCEPTIONS

quantities = st.integers(0, 10**12)
rates = st.builds(Rate, st.sampled_from([PER_ITEM, PERCENT]), st.integers(0, 10**6))


@st.composite
def packs(draw):
    built = kit.generator.build(draw(st.integers(0, 10**6)), 18)
    for _ in range(draw(st.integers(1, 2))):
        text, key = next(built)
    return kit.read(key["id"], text).blind


@given(quantities, rates)
def test_a_fee_is_the_exact_product_rounded_half_up(quantity, rate):
    exact = Fraction(quantity * rate.value, 10**4) / (100 if rate.unit == PERCENT else 1)
    assert -Fraction(1, 2) < fee(quantity, rate) - exact <= Fraction(1, 2)


@given(packs(), quantities, rates)
def test_render_then_parse_loses_nothing(pack, quantity, rate):
    first, *rest = pack.doc.lines
    line = replace(first, quantity=quantity, rate=rate, cents=fee(quantity, rate))
    invoice = replace(pack.doc, lines=(line, *rest))
    assert kit.parse(render(invoice, Letterhead("F-1", "NW-1  Net", "AQ-1  Café", 1))) == invoice


@given(packs())
def test_the_order_of_rows_changes_nothing(pack):
    doc = pack.doc
    turned = replace(doc, rows=doc.rows[::-1], activity=doc.activity[::-1], lines=doc.lines[::-1])
    assert reconcile(turned, readings_after(turned)) == reconcile(doc, readings_after(doc))


@given(packs(), st.data())
def test_any_readings_give_a_consistent_answer_that_the_station_keeps(pack, data):
    def some(rows):
        return data.draw(st.lists(st.sampled_from([row.id for row in rows] + ["?"])))

    version = data.draw(st.sampled_from([v.id for v in pack.doc.versions] + [None]))
    rows, activity = some(pack.doc.rows), some(pack.doc.activity)
    raw = {"schedule_version": version, "schedule_rows": rows, "activity": activity}
    answer = kit.station(pack, raw)
    found = answer["exceptions"]
    assert found == sorted(set(found), key=EXCEPTIONS.index)
    assert answer["verdict"] == [*found, "RECONCILED"][0]
    assert (answer["recomputed_amount"] is None) == (found == ["SCHEDULE-NOT-HELD"])
    assert pack.doc.holds(version) or answer["recomputed_amount"] is None
    assert kit.station(pack, answer) == answer
