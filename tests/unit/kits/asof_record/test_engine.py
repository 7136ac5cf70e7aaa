import pytest

from harness import HardRuleError
from harness.kits.asof_record import engine, kit
from support import asof_packets as p
from support.asof_packets import AFTER, BEFORE, D, billed, credited, entry, marked, packet


def outcome(text, still=()):
    return engine.work_out(kit.parse(text), still).fields()


@pytest.mark.parametrize(
    ("asked", "value"),
    [(p.TOTAL, "1075.00"), (p.LINE, "75.00"), (p.NET, "1067.75"), (p.STATUS, "DISPUTED")],
)
def test_the_fold_applies_each_verb(asked, value):
    acts = [billed("50.00"), p.corrected("80.00"), billed("5.00"), p.voided("10.00")]
    acts += [billed("1,000.00", "L2"), credited("7.25"), marked("ON-HOLD"), marked("DISPUTED")]
    assert outcome(packet(*map(entry, acts), asked=asked))["value"] == value


def test_an_unbilled_line_is_zero_and_an_unmarked_order_is_open():
    assert outcome(packet(entry(billed("5.00", "L2")), asked=p.LINE))["value"] == "0.00"
    assert outcome(packet(entry(billed("5.00")), asked=p.STATUS))["value"] == "OPEN"


def test_the_fold_goes_by_effective_date_and_then_by_the_number_of_the_id():
    backdated = packet(entry(p.corrected("9.00"), D, D), entry(billed("5.00"), D, BEFORE))
    assert outcome(backdated)["value"] == "9.00"
    assert (
        outcome(packet(*[entry(billed("1.00"))] * 9, entry(p.corrected("3.00"))))["value"] == "3.00"
    )


@pytest.mark.parametrize(
    ("act", "recorded", "effective", "still", "kind", "material", "value"),
    [
        (billed("2.00"), D, D, False, None, False, "12.00"),
        (billed("2.00"), D, D, True, None, False, "10.00"),
        (billed("2.00"), AFTER, D, False, "LATE-RECORDED", True, "10.00"),
        (p.corrected("2.00"), AFTER, D, False, "SUPERSEDED-LATER", True, "10.00"),
        (p.voided("2.00"), AFTER, D, False, "SUPERSEDED-LATER", True, "10.00"),
        (p.voided("2.00"), AFTER, D, True, "RECORDED-NO-EFFECT", False, "10.00"),
        (billed("2.00"), D, AFTER, False, "NOT-YET-EFFECTIVE", True, "10.00"),
        (billed("2.00"), D, AFTER, True, None, False, "10.00"),
        (billed("2.00"), AFTER, AFTER, False, "AMENDED-AFTER-ASOF", False, "10.00"),
        (billed("2.00"), AFTER, AFTER, True, None, False, "10.00"),
    ],
)
def test_each_timing_at_its_boundary(act, recorded, effective, still, kind, material, value):
    text = packet(entry(billed("10.00")), entry(act, recorded, effective))
    got = outcome(text, {"EV-2"} if still else ())
    assert (got["caveats"].get("EV-2"), "EV-2" in got["material"]) == (kind, material)
    assert got["value"] == value


@pytest.mark.parametrize(
    ("asked", "material"),
    [
        (p.TOTAL, ["EV-2", "EV-3"]),
        (p.LINE, ["EV-2"]),
        (p.NET, ["EV-2", "EV-3", "EV-4"]),
        (p.STATUS, ["EV-5", "OP-77"]),
    ],
)
def test_materiality_follows_the_question(asked, material):
    late = [billed("1.00"), billed("1.00", "L2"), credited("1.00"), marked("SETTLED")]
    text = packet(entry(billed("9.00")), *(entry(act, AFTER, D) for act in late), asked=asked)
    assert outcome(text)["material"] == material


@pytest.mark.parametrize("status", ["SETTLED", "CANCELLED"])
def test_any_folded_closing_mark_ends_the_open_caveat(status):
    text = packet(entry(marked(status)), entry(marked("DISPUTED")))
    assert outcome(text)["caveats"] == {}
    assert outcome(text, {"EV-1"})["caveats"] == {"OP-77": "OPEN-AT-ASOF"}


@pytest.mark.parametrize(
    ("as_of", "grant", "verdict"),
    [
        ("2026-04-30", "desk 09 BILLING from 2026-01-01 open-ended", "REFUSE-BEFORE-RECORD"),
        (BEFORE, "desk 4 BILLING from 2026-01-01 open-ended", "ANSWERED"),
        ("2026-08-01", "desk 04 BILLING from 2026-01-01 open-ended", "ANSWERED"),
        ("2026-08-02", "desk 09 BILLING from 2026-01-01 open-ended", "REFUSE-FUTURE"),
        (D, "desk 09 BILLING from 2026-01-01 open-ended", "REFUSE-NO-READING"),
        (D, f"desk 04 BILLING from {D} to {D}", "ANSWERED"),
        (D, f"desk 04 BILLING from {AFTER} open-ended", "REFUSE-NO-READING"),
        (AFTER, f"desk 04 BILLING from {BEFORE} to {D}", "REFUSE-NO-READING"),
    ],
)
def test_the_first_refusal_that_fits(as_of, grant, verdict):
    got = outcome(packet(entry(billed("1.00")), as_of=as_of, grants=[f"GR-1 {grant}"]))
    assert got["verdict"] == verdict
    assert (got["value"] is None) == (verdict != "ANSWERED")


OLDER = "GR-5 desk 04 CREDITS from 2026-01-01 to 2026-01-31"
LAST = "GR-4 desk 04 CREDITS from 2026-02-01 to 2026-05-09"
NEXT = "GR-7 desk 04 CREDITS from 2026-05-11 to 2026-05-30"
LATER = "GR-6 desk 04 CREDITS from 2026-07-01 open-ended"
OTHERS = "GR-8 desk 09 CREDITS from 2026-01-01 to 2026-02-01"


@pytest.mark.parametrize(
    ("grants", "anchor"),
    [([LAST, OLDER, NEXT], "GR-4"), ([LATER, NEXT, OTHERS], "GR-7"), ([OTHERS], "WH-CREDITS")],
)
def test_a_closed_stream_gives_one_caveat_and_no_figure(grants, anchor):
    entries = entry(billed("9.00")), entry(credited("2.00")), entry(credited("3.00"), AFTER, D)
    got = outcome(packet(*entries, asked=p.NET, grants=[p.GRANTS[0], *grants]))
    assert got["caveats"] == {anchor: "STREAM-WITHHELD"}
    assert (got["value"], got["material"]) == ("9.00", [anchor])


def test_the_hard_rule_stops_an_entry_of_a_closed_stream():
    doc = kit.parse(packet(entry(billed("9.00")), entry(credited("2.00")), grants=p.GRANTS[:1]))
    with pytest.raises(HardRuleError, match="EV-2 is in CREDITS"):
        engine.keep_streams_closed(doc, doc.entries)
