"""Weekly windows of time in UTC, such as "16:30-00:30" or "Sat-Sun 00:00-24:00"."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAY = "|".join(_DAYS)
_TIME = r"((?:[01]\d|2[0-3]):[0-5]\d|24:00)"
_WINDOW = re.compile(rf"(?:({_DAY})(?:-({_DAY}))? +)?{_TIME}-{_TIME}")
_MINUTES_A_DAY = 24 * 60
_MINUTES_A_WEEK = 7 * _MINUTES_A_DAY


@dataclass(frozen=True)
class Window:
    """A stretch that opens on each of `days`, and may run past midnight."""

    days: tuple[int, ...]
    start: int
    minutes: int

    def holds(self, when: datetime) -> bool:
        utc = when.astimezone(UTC)
        now = utc.weekday() * _MINUTES_A_DAY + utc.hour * 60 + utc.minute
        return any(
            (now - day * _MINUTES_A_DAY - self.start) % _MINUTES_A_WEEK < self.minutes
            for day in self.days
        )


def parse_window(text: str) -> Window:
    match = _WINDOW.fullmatch(text.strip().lower())
    if not match or match[3] in (match[4], "24:00"):
        raise ValueError(f'{text!r} is not a window like "16:30-00:30" or "Sat-Sun 00:00-24:00"')
    first = _DAYS.index(match[1] or "mon")
    last = _DAYS.index(match[2] or match[1] or "sun")
    start, end = (int(time[:2]) * 60 + int(time[3:]) for time in (match[3], match[4]))
    days = tuple((first + step) % 7 for step in range((last - first) % 7 + 1))
    return Window(days, start, (end - start) % _MINUTES_A_DAY or _MINUTES_A_DAY)


def inside(windows: Iterable[str], when: datetime) -> bool:
    return any(parse_window(text).holds(when) for text in windows)


def next_opening(windows: Iterable[str], when: datetime) -> datetime:
    """The first minute from `when` on that lies in a window."""
    parsed = [parse_window(text) for text in windows]
    minute = when.astimezone(UTC).replace(second=0, microsecond=0)
    while not any(window.holds(minute) for window in parsed):
        minute += timedelta(minutes=1)
    return minute
