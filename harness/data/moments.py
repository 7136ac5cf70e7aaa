"""Dates and times as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from datetime import time

from harness.values.dates import parse_date

_NUMERIC_DATE = re.compile(r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})(?: .*)?")
_CLOCK = re.compile(
    r"(?:^|,? (?:at )?)([0-9]{1,2})(:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?) ?(?:([ap])\.?m\.?)?$",
    re.IGNORECASE,
)


def days_come_first(dates: Iterable[str]) -> bool | None:
    """What a file's other dates prove about 03/04/2026, if they all agree."""
    pairs = [(int(m[1]), int(m[2])) for m in map(_NUMERIC_DATE.fullmatch, dates) if m]
    proofs = {first > 12 for first, second in pairs if max(first, second) > 12}
    return proofs.pop() if len(proofs) == 1 else None


def iso_date(text: str, day_first: bool | None) -> str:
    if day_first is not None and (numeric := _NUMERIC_DATE.fullmatch(text)):
        first, second, year = numeric.groups()
        day = f"{year}-{second}-{first}" if day_first else f"{year}-{first}-{second}"
        text = day + text[numeric.end(3) :]
    return parse_date(re.sub(r"(?<=00:00:00)[-+][0-9:]{5}$", "", text)).isoformat()


def iso_moment(kind: type, text: str, day_first: bool | None) -> str:
    """A time, or a date and a time, in ISO form. What is in no other known form stays."""
    day, clock = text, "00:00"
    if found := _CLOCK.search(text):
        hour, half = int(found[1]), (found[3] or "").lower()
        hour = hour % 12 + 12 * (half == "p") if half and hour <= 12 else hour
        day, clock = text[: found.start()], f"{hour:02}{found[2]}"
    if kind is time:
        return text if day else clock
    if re.match(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{9}", day):
        return f"{day}T{clock}" if found else text
    return f"{iso_date(day, day_first)}T{clock}"
