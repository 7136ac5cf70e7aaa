"""The types of single values. docs/architecture.md says how to add one."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from functools import cached_property
from typing import Any, ClassVar, Literal
from unicodedata import normalize

from harness.values.dates import iso_datetime, iso_time, parse_date
from harness.values.misfits import Misfit, quoted
from harness.values.numbers import plain_number
from harness.values.options import ParseOptions
from harness.values.text import label_spelling
from harness.values.tree import ValueType
from harness.words import plural

# A spreadsheet saves TRUE and FALSE in its own language.
_YES = ("yes", "y", "true", "1", "1.0", "wahr", "vrai", "verdadero", "vero", "waar")
_NO = ("no", "n", "false", "0", "0.0", "falsch", "faux", "falso", "onwaar")
_QUANTITY = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]{1,9}|,[0-9]{1,2})?")
_DAY_NUMBER = re.compile(r"[0-9]{1,5}(?:[.,][0-9]+)?")


class Scalar(ValueType):
    """A type that one Python class stands for."""

    python_type: ClassVar[type]


class Text(Scalar):
    python_type = str
    description = "text"
    is_text = True

    def parse(self, value: Any, options: ParseOptions) -> str:
        if type(value) not in (str, int):
            raise Misfit(f"{quoted(value)} is not text; put it in quotation marks")
        return str(value)


class Boolean(Scalar):
    python_type = bool
    description = "yes or no"
    choices = (True, False)

    def parse(self, value: Any, options: ParseOptions) -> bool:
        said = str(value).strip().lower()
        if said not in _YES and said not in _NO:
            raise Misfit(f"{quoted(value)} is not yes or no")
        return said in _YES


class Number(Scalar):
    is_number = True
    ambiguous_comma = r"\d[,，]\d"

    def parse(self, value: Any, options: ParseOptions) -> Any:
        if type(value) in (int, float):
            return value
        if not isinstance(value, str) or value.lower().lstrip("+-") in ("nan", "inf", "infinity"):
            raise Misfit(f"{quoted(value)} is not a number", "misread")
        return plain_number(value, options, self.python_type)


class Integer(Number):
    python_type = int
    description = "a whole number"
    ambiguous_comma = r"\d[,，]\d{3}(?!\d)"


class Float(Number):
    python_type = float
    description = "a number"


class Amount(Number):
    python_type = Decimal
    description = "an amount"
    is_decimal = True


class Date(Scalar):
    python_type = date
    description = "a date"
    is_date = True
    # A comma before a year is part of a date.
    inner_comma = r",\s[0-9]{4}(?![-/.0-9])"

    def parse(self, value: Any, options: ParseOptions) -> str:
        _refuse_day_number(value)
        return parse_date(str(value), options.day_first).isoformat()


class DateTime(Scalar):
    python_type = clock = datetime
    description = "a date and a time"
    is_date = True

    def parse(self, value: Any, options: ParseOptions) -> Any:
        _refuse_day_number(value)
        return iso_datetime(value.strip(), options.day_first) if isinstance(value, str) else value


class Time(Scalar):
    python_type = clock = time
    description = "a time of day"

    def parse(self, value: Any, options: ParseOptions) -> Any:
        return iso_time(value.strip()) if isinstance(value, str) else value


def _refuse_day_number(value: Any) -> None:
    if _DAY_NUMBER.fullmatch(str(value)):
        advice = "format the cell as one, or write YYYY-MM-DD"
        raise Misfit(f"{quoted(value)} is not a date; {advice}", "misread")


SCALARS: tuple[type[Scalar], ...] = (Text, Boolean, Integer, Float, Amount, Date, DateTime, Time)


class Opaque(ValueType):
    """A declared type that only pydantic can read, such as a UUID."""


@dataclass(frozen=True)
class Choice(ValueType):
    """One of some labels. Source that is written for it calls it by its `alias`."""

    labels: tuple[Any, ...]
    alias: str = field(default="", compare=False)

    @property
    def python_type(self) -> Any:
        return Literal[self.labels]

    @property
    def description(self) -> str:
        return f"one of {self.summary}"

    @property
    def summary(self) -> str:
        first = [str(label) for label in self.choices[:4]]
        if len(self.choices) > len(first):
            first.append("...")
        return f"{plural(len(self.choices), 'label')} ({', '.join(first)})"

    @cached_property
    def choices(self) -> tuple[Any, ...]:
        return tuple(label.value if isinstance(label, Enum) else label for label in self.labels)

    @cached_property
    def _by_spelling(self) -> dict[str, list[Any]]:
        found: dict[str, list[Any]] = {}
        for choice in self.choices:
            found.setdefault(label_spelling(choice), []).append(choice)
        return found

    @cached_property
    def _by_number(self) -> dict[Decimal, list[Any]]:
        return by_quantity(self.choices)

    @cached_property
    def _by_truth(self) -> dict[str, list[Any]]:
        """Where it is a yes, a no and a few other words, each spelling of the yes and the no."""
        words = [choice for choice in self.choices if isinstance(choice, str)]
        yes, no = ([word for word in words if word.lower() in side] for side in (_YES, _NO))
        if not (yes and no) or sum(_quantity(word) is not None for word in words) > 2:
            return {}
        return dict.fromkeys(_YES, yes) | dict.fromkeys(_NO, no)

    def labels_like(self, value: Any) -> list[Any]:
        spelled = label_spelling(value)
        if found := self._by_spelling.get(spelled) or self._by_truth.get(spelled):
            return found
        if isinstance(value, bool):
            return self._by_spelling.get("yes" if value else "no", [])
        number = _quantity(value)
        return [] if number is None else self._by_number.get(number, [])

    def parse(self, value: Any, options: ParseOptions) -> Any:
        found = self.labels_like(value)
        if len(found) == 1:
            return found[0]
        listed = ", ".join(map(str, found or self.choices))
        if options.wrapped and len(found or self.choices) > 8:
            listed = f"the {len(self.choices)} choices"
        if found:
            raise Misfit(f"{quoted(value)} could be {listed}")
        raise Misfit(f"{quoted(value)} is not one of {listed}", "not-a-choice")


def by_quantity(labels: Collection[Any]) -> dict[Decimal, list[Any]]:
    """The labels that are numbers, by their value. Beside 2.4, 1.10 is a code, and is not 1.1."""
    shapes = (r"\d+\.\d", r"\d+\.[1-4]0")
    are_codes = all(any(re.fullmatch(shape, str(label)) for label in labels) for shape in shapes)
    found: dict[Decimal, list[Any]] = {}
    for label in labels:
        is_code = are_codes and "." in str(label).removesuffix(".0")
        if (number := _quantity(label)) is not None and not is_code:
            found.setdefault(number, []).append(label)
    return found


def _quantity(label: Any) -> Decimal | None:
    """The number that a label spells in one way only. 007 is a code, and 1,234 has two readings."""
    text = normalize("NFKC", str(label)).strip()
    return Decimal(text.replace(",", ".")) if _QUANTITY.fullmatch(text) else None
