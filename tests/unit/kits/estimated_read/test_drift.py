import pytest

from harness.kits.estimated_read import drift
from harness.kits.estimated_read.drift import Call, Event, drift_call, error, pattern, trend
from support.meter_accounts import RISING, account, day

RUN = ("TU-03", "TU-04", "TU-05", "TU-06", "GC-01")


def call(built, *events):
    read = [Event(f"SO-{n}", name, day(number)) for n, (name, number) in enumerate(events, 1)]
    return drift_call(trend(built), read)


@pytest.mark.parametrize(
    ("estimated", "actual", "tenths"),
    [(1999, 2000, 1), (2001, 2000, -1), (4000, 4001, 0), (5, 0, -1000), (0, 0, 0)],
)
def test_errors(estimated, actual, tenths):
    assert error(estimated, actual) == tenths


@pytest.mark.parametrize(
    ("errors", "verdict"),
    [
        ((-5, 10, 79, 81, 90, 90), drift.UNDER),
        ((-5, 10, 79, 80, 90, 90), drift.NO_DRIFT),
        ((5, -10, -79, -81, -90, -90), drift.OVER),
        ((5, -10, -79, -80, -90, -90), drift.NO_DRIFT),
        ((0, 0, 200, 200, 200, 200), drift.NO_DRIFT),
        ((200, 200, 200, 200, 200, 0), drift.NO_DRIFT),
        ((130, 80, -80, -80, -80, 80), drift.SEASONAL),
        ((131, 80, -80, -80, -80, 80), drift.NO_DRIFT),
        ((79, -79, 79, -80, 80, -80), drift.NO_DRIFT),
        ((90, 90, 90, -90, -90, -90), drift.NO_DRIFT),
        ((90, 0, -180, 0, 90, 0), drift.NO_DRIFT),
        ((90, 0, -180, -90, 90, 90), drift.SEASONAL),
        ((90, 0, 90, 90, -135, -135), drift.NO_DRIFT),
    ],
)
def test_patterns(errors, verdict):
    assert pattern(errors) == verdict


def test_a_short_history_comes_before_any_event():
    assert call(account((100,) * 4), ("meter_exchange", 40)) == Call(drift.SHORT)


def test_a_defective_read_leaves_the_window_to_closed_rows():
    assert call(account((100,) * 5, used=-50)) == Call(drift.SHORT)
    assert call(account((100,) * 7, used=-50)).cites == tuple(f"TU-0{n}" for n in range(2, 8))


def test_a_zero_ends_the_run_and_the_gap_is_cited_whole():
    built = account((100, 100, 100, 0, 100), billed=(450, 450))
    assert call(built) == Call(drift.UNDER, None, ("TU-05", "GC-01", "GC-02"))


def test_a_swing_cites_its_window():
    assert call(account((0, -100, 100, -100, 100, -100))).cites == ("TU-02", *RUN)


@pytest.mark.parametrize(("number", "fits"), [(29, False), (30, True), (209, True), (210, False)])
def test_a_meter_event_must_be_in_the_window(number, fits):
    broken = Call(drift.BROKEN, "meter_exchange", ("SO-1",))
    expected = broken if fits else Call(drift.UNDER, None, RUN)
    assert call(account(RISING), ("meter_exchange", number)) == expected


@pytest.mark.parametrize(("number", "fits"), [(29, False), (30, True), (89, True), (90, False)])
def test_a_load_change_must_be_at_the_start_of_the_run(number, fits):
    explained = Call(drift.EXPLAINED, "new_tenant", ("SO-1", *RUN))
    expected = explained if fits else Call(drift.UNDER, None, RUN)
    assert call(account(RISING), ("new_tenant", number)) == expected


def test_the_cycle_before_a_run_may_be_outside_the_window_or_not_printed():
    assert trend(account((100,) * 7)).load_span == (day(30), day(89))
    assert trend(account((100,) * 5)).load_span == (day(0), day(29))


def test_a_run_of_the_gap_alone_starts_with_its_first_cycle():
    built = account((100, 100, 100, 100, -10), billed=(450, 450))
    assert trend(built).load_span == (day(120), day(179))


def test_a_load_change_explains_only_a_persistent_error():
    assert call(account((10,) * 5), ("new_tenant", 5)) == Call(drift.NO_DRIFT)


def test_the_earliest_event_is_cited_and_the_meter_comes_first():
    loads = (("new_tenant", 60), ("vacancy_ended", 50), ("business_closed", 2))
    assert call(account(RISING), *loads).cause == "vacancy_ended"
    assert call(account(RISING), *loads, ("register_reconfigured", 150)).cites == ("SO-4",)
