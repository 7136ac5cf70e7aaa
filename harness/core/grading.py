"""Graded fields, and the measures that are counted from them."""

import json
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from decimal import Decimal
from functools import cached_property, lru_cache, partial
from numbers import Real
from typing import Any, NamedTuple

from harness.core.accepted import UNSCORED, alternatives, first_accepted
from harness.core.comparing import Leniency, is_unscored
from harness.core.pack import Answer, Key, Pack
from harness.core.quotes import quote_earns_credit
from harness.errors import InputError
from harness.values.containers import ListOf
from harness.values.plain import jsonable
from harness.values.tree import ANYTHING, ValueType

# Shown where an answer left a field out. A null is an answer; this is none.
ABSENT = "(not given)"
# A grader's arithmetic may fall just short of 1.
_FULL_CREDIT = 1 - 1e-9
YES_AND_NO = {"true": "false", "yes": "no", "y": "n", "1": "0"}
_equal = partial(Leniency().same, kind=ANYTHING)


class Check(NamedTuple):
    """One recorded assertion. `unit` names the part of a pack that it is about, such as a month."""

    field: str
    ok: bool
    got: Any = None
    expected: Any = None
    unit: str = ""

    @property
    def id(self) -> str:
        return f"{self.field}[{self.unit}]" if self.unit else self.field


class PartlyRight(Check):
    """A miss that earns some credit. It is still a tuple of five."""

    credit = 0.0


@dataclass(frozen=True, kw_only=True)
class Grading:
    """The grader's settings: how much of a line a quote must cover, and how much of it is that."""

    quote_cover: float = 0.6
    quote_focus: float = 0.3


@dataclass(frozen=True)
class Attempt:
    """What a grader looks at. The answer may lack any field."""

    pack: Pack[Any]
    answer: Answer
    key: Key
    grading: Grading

    def quotes(self, quote: object, line: str) -> bool:
        """Whether a quote from the answer earns credit for this line of the pack."""
        cover, focus = self.grading.quote_cover, self.grading.quote_focus
        return isinstance(quote, str) and quote_earns_credit(
            self.pack.text, quote, line, cover=cover, focus=focus
        )


@lru_cache(maxsize=8192, typed=True)
def _right(name: str, value: Any) -> Check:
    """A passing check. Labels recur, so rows share these to save memory."""
    return Check(name, True, value, value)


def _recorded(check: Check) -> Check:
    """A grader's check as a row stores it. An `ok` that is a number under 1 is some credit."""
    ok: Any
    name, ok, got, expected, unit = check
    if isinstance(check, PartlyRight):
        ok = ok or check.credit
    values = jsonable(got), jsonable(expected), str(unit)
    if type(ok) is bool or not isinstance(ok, Real | Decimal):
        return Check(name, bool(ok), *values)
    if not 0 < (credit := float(ok)) < _FULL_CREDIT:
        return Check(name, credit >= _FULL_CREDIT, *values)
    partly = PartlyRight(name, False, *values)
    partly.credit = credit
    return partly


@dataclass(frozen=True)
class Field(Leniency):
    """A graded field. Without `grade`, it is right when it equals the key's value of that name.

    `grade` returns one check, one for each unit, or just a credit from 0 to 1. `needs` is the
    key's column that it reads: a key row without that column leaves the field ungraded. A secondary
    field is recorded and held to the baseline, but a pack can be wholly right without it.

    In place of `grade`, these loosen the comparison: `ignore_case` (and spacing), `likeness`,
    `tolerance`, `rel_tolerance`, `any_order` and `extra="ignore"`.
    """

    name: str
    grade: Callable[[Attempt], Check | Iterable[Check] | float] | None = None
    _: KW_ONLY
    needs: str = ""
    secondary: bool = False
    # Its kit fills this in, from the answer type.
    kind: ValueType = field(default=ANYTHING, repr=False, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        loosened = [o.name for o in fields(Leniency) if getattr(self, o.name) != o.default]
        if loosened and not self.by_type:
            mend = f"pass `{loosened[0]}` to `compare` inside it"
            raise InputError(f"the field {self.name} has its own `grade`; {mend}")

    @cached_property
    def column(self) -> str:
        """The key's column that it reads."""
        return self.needs or self.name

    @property
    def by_type(self) -> bool:
        return self.grade is None

    def of_type(self, kind: ValueType) -> "Field":
        """The same field, knowing the type of its values."""
        if self.kind.is_set:
            kind = ListOf(kind.item(), is_set=True)
        # A tolerance on a text field can only be meant for the number that it spells.
        spells_number = self.tolerant and kind.is_text and not kind.has_parts
        return replace(self, kind=ANYTHING if spells_number else kind)

    def checks(self, attempt: Attempt) -> list[Check]:
        """Grade this field of an answer. There is no check where the key does not score it."""
        name, answer, key = self.name, attempt.answer, attempt.key
        keyed = key.get(self.column, UNSCORED)
        if keyed == UNSCORED and (self.column not in key or is_unscored(keyed, self.kind)):
            return []
        if self.grade is None:
            got, expected = answer.get(name), key[name]
            # The commonest check of all: the key's own number, truth or label.
            if type(got) in (str, int, bool) and type(expected) is type(got) and got == expected:
                return [_right(name, expected)]
            ok = name in answer and self.same(got, expected, self.kind)
            return [Check(name, ok, answer.get(name, ABSENT), expected)]
        graded: Any = self.grade(attempt)
        if graded is None or isinstance(graded, str):
            raise TypeError(f"the grader of {name} must return checks or a credit, not {graded!r}")
        if not isinstance(graded, Iterable):
            graded = Check(name, graded, answer.get(name, ABSENT), key.get(name))
        # A record holds one check an id. Of two, a miss stands.
        found: dict[tuple[str, str], Check] = {}
        for check in map(_recorded, [graded] if isinstance(graded, Check) else graded):
            id = check.field, check.unit
            if id not in found or found[id].ok:
                found[id] = check
        return list(found.values())


def metric_name(typed: str) -> str:
    return typed.strip().lower().replace("_", "-").replace(" ", "-")


def class_name(value: Any) -> str:
    value = first_accepted(value)
    return value if isinstance(value, str) else json.dumps(value)


@dataclass(frozen=True)
class Measure:
    """A score. By default, the packs on which all of `fields` are right.

    With `unit` (a plural noun, such as "months") it counts those units instead, and its tests take
    the pack as the cluster. With `where`, it counts only the packs of that slice. `metric` is
    accuracy, precision, recall, f1, macro-f1, micro-f1 or partial-credit, and `label` is the class
    that precision, recall or F1 is about.
    """

    name: str
    fields: tuple[str, ...]
    _: KW_ONLY
    unit: str = ""
    where: str = ""
    metric: str = ""
    label: Any = ""

    def __post_init__(self) -> None:
        # A baseline holds a class as text.
        object.__setattr__(
            self, "label", "" if self.label is None else class_name(jsonable(self.label))
        )

    @property
    def right_or_wrong(self) -> bool:
        return self.metric in ("", "accuracy")

    @property
    def title(self) -> str:
        """Its name in a sentence: "f1:queue=billing" is "F1 of billing". A kit's own stays."""
        start = self.name.replace("=", ":").partition(":")[0]
        if metric_name(start) != self.metric:
            return self.name
        words = self.metric.replace("f1", "F1").replace("partial-", "partial ")
        about = ", ".join(self.fields) if start != self.name else ""
        if self.label.lower() in YES_AND_NO:
            about = self.fields[0]
        elif self.label:
            is_no = self.label.lower() in YES_AND_NO.values()
            about = f"{about} = {self.label}" if is_no else self.label
        return f"{words} of {about}" if about else words


def compare(
    name: str,
    answer: Answer,
    key: Key,
    *,
    same: Callable[[Any, Any], bool | float] = _equal,
    unit: str = "",
    ignore_case: bool = False,
    likeness: float | None = None,
    tolerance: float | None = None,
    rel_tolerance: float | None = None,
    any_order: bool = False,
) -> Check:
    """Check one named value of an answer against the key's, with `Field`'s options.

    >>> compare("total", {"total": "12.49"}, {"total": "12.5"}, tolerance=0.01).ok
    True
    """
    if ignore_case or any_order or (likeness, tolerance, rel_tolerance) != (None, None, None):
        if same is not _equal:
            raise InputError("compare: give `same` or a ready-made comparison, not both")
        loose = Leniency(
            ignore_case=ignore_case,
            likeness=likeness,
            tolerance=tolerance,
            rel_tolerance=rel_tolerance,
            any_order=any_order,
        )
        same = partial(loose.same, kind=ANYTHING)
    if name not in answer:
        return Check(name, False, ABSENT, key[name], unit)
    got, expected = answer[name], key[name]
    ok: Any
    if accepted := alternatives(expected):
        # A grader may give a share of the credit, and the best reading counts.
        ok = max(same(got, one) or False for one in accepted)
    else:
        ok = same(got, expected)
    return Check(name, ok, got, expected, unit)


def set_field(name: str) -> Field:
    """A list that is graded as a set."""
    return Field(name, kind=ListOf(ANYTHING, is_set=True))
