"""Month arithmetic and spellings. A month is the `date` of its first day."""

from calendar import monthrange
from datetime import date

from harness.values.dates import MONTH_NAMES

_DATE_FORMS = {
    "iso": "{y:04d}-{m:02d}-{d:02d}",
    "slashes": "{y:04d}/{m:02d}/{d:02d}",
    "day-first": "{d} {name} {y}",
    "month-first": "{name} {d}, {y}",
    "ordinal": "{name} {d}{th}, {y}",
    "short": "{d} {name:.3} {y}",
    "dashed": "{d:02d}-{name:.3}-{y}",
}
_MONTH_FORMS = {"iso": "{y:04d}-{m:02d}", "long": "{name} {y}", "short": "{name:.3} {y}"}
DATE_STYLES = tuple(_DATE_FORMS)


def spell_date(day: date, style: str = "iso") -> str:
    """A date in one of `DATE_STYLES`. None of them is ambiguous."""
    return _spell(_DATE_FORMS[style], day)


def spell_month(month: date, style: str = "iso") -> str:
    """A month in the style "iso", "long" or "short"."""
    return _spell(_MONTH_FORMS[style], month)


def _spell(form: str, day: date) -> str:
    th = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}.get(day.day, "th")
    return form.format(y=day.year, m=day.month, d=day.day, th=th, name=MONTH_NAMES[day.month - 1])


def month_end(day: date) -> date:
    """The last day of this day's month."""
    return day.replace(day=monthrange(day.year, day.month)[1])


def add_months(day: date, count: int) -> date:
    """The same day `count` months on, or the last day of a month too short for it."""
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def months_between(first: date, second: date) -> int:
    """Calendar months from the first day's month to the second's."""
    return (second.year - first.year) * 12 + second.month - first.month
