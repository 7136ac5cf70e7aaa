"""Graded fields, and the measures that are counted from them."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

from harness.core.contract import jsonable
from harness.core.pack import Answer, Key, Pack
from harness.core.quotes import quote_earns_credit

# Shown where an answer left a field out. A null is an answer; this is none.
ABSENT = "(not given)"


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


@dataclass(frozen=True)
class Field:
    """A graded field. Without `grade`, it is right when it equals the key's value of that name.

    `grade` returns one check, or one for each unit. `needs` is the key's column that it reads: a
    key row without that column leaves the field ungraded. A secondary field is recorded and held
    to the baseline, but a pack can be wholly right without it.
    """

    name: str
    grade: Callable[[Attempt], Check | Iterable[Check]] | None = None
    _: KW_ONLY
    needs: str = ""
    secondary: bool = False

    def checks(self, attempt: Attempt) -> list[Check]:
        if (self.needs or self.name) not in attempt.key:
            return []
        if self.grade is None:
            return [compare(self.name, attempt.answer, attempt.key)]
        graded = self.grade(attempt)
        # A record holds plain JSON, and one check an id. Of two, a miss stands.
        found: dict[tuple[str, str], Check] = {}
        for name, ok, got, expected, unit in [graded] if isinstance(graded, Check) else graded:
            id = name, str(unit)
            if id not in found or found[id].ok:
                found[id] = Check(name, bool(ok), jsonable(got), jsonable(expected), str(unit))
        return list(found.values())


@dataclass(frozen=True)
class Measure:
    """A score: the packs on which all of `fields` are right.

    With `unit` (a plural noun, such as "months") it counts those units instead, and its tests take
    the pack as the cluster. With `where`, it counts only the packs of that slice.
    """

    name: str
    fields: tuple[str, ...]
    _: KW_ONLY
    unit: str = ""
    where: str = ""


def _equal(got: Any, expected: Any) -> bool:
    # Python holds that True == 1, and a key does not.
    return bool(got == expected) and isinstance(got, bool) == isinstance(expected, bool)


def same_number(got: Any, expected: Any) -> bool:
    """12.5 and "12.50" are one amount."""
    try:
        return Decimal(str(got)) == Decimal(str(expected))
    except InvalidOperation:
        return _equal(got, expected)


def same_set(got: Any, expected: Any) -> bool:
    """Two lists with the same members, in any order."""
    if not (isinstance(got, list) and isinstance(expected, list)):
        return _equal(got, expected)
    return {repr(item) for item in got} == {repr(item) for item in expected}


def compare(
    name: str,
    answer: Answer,
    key: Key,
    *,
    same: Callable[[Any, Any], bool] = _equal,
    unit: str = "",
) -> Check:
    """Check one named value of an answer against the key's."""
    if name not in answer:
        return Check(name, False, ABSENT, key[name], unit)
    return Check(name, same(answer[name], key[name]), answer[name], key[name], unit)


def set_field(name: str) -> Field:
    """A list that is graded as a set."""
    return Field(name, lambda attempt: compare(name, attempt.answer, attempt.key, same=same_set))


def number_field(name: str) -> Field:
    """A decimal that is graded by its value, not its spelling."""
    return Field(name, lambda attempt: compare(name, attempt.answer, attempt.key, same=same_number))
