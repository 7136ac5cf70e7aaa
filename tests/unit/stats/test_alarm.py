import random
from statistics import median

import pytest

from harness.stats.alarm import first_alarm


def every(nth, rows):
    return [row % nth == 0 for row in range(1, rows + 1)]


@pytest.mark.parametrize(
    ("events", "row"),
    [
        (every(5, 1000), 75),
        (every(10, 1000), 420),
        (every(20, 50_000), None),
        (every(40, 10_000) + every(5, 1000), 10_070),
        ([], None),
    ],
)
def test_check_values(events, row):
    assert first_alarm(events, 0.05) == row


@pytest.mark.parametrize(("rate", "delay"), [(0.10, 360), (0.15, 119), (0.30, 30)])
def test_median_delay_at_a_random_rate(rate, delay):
    draw = random.Random(0).random
    delays = [first_alarm((draw() < rate for _ in range(10_000)), 0.05) for _ in range(201)]
    assert median(delays) == pytest.approx(delay, rel=0.15)


def test_limits_at_the_ends():
    assert first_alarm([True] * 1000, 1) is None
    with pytest.raises(ValueError, match="above 0"):
        first_alarm([True], 0)
