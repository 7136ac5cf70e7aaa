"""What a job's mistakes cost."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any

from harness.errors import InputError


class StakesError(InputError):
    """A mistake in stakes. A caller that knows where they were written says `problem` there."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"stakes: {problem}")
        self.args = (problem,)  # What a pickled copy is made from.
        self.problem = problem


def spelled(value: Any) -> str:
    """One spelling for True and "true", since harness.toml can only name a value with text."""
    value = value.value if isinstance(value, Enum) else value
    return (value if isinstance(value, str) else json.dumps(value, default=str)).casefold()


def _leaves(table: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if not isinstance(table, Mapping):
        yield path, table
        return
    for step, inner in table.items():
        yield from _leaves(inner, (*path, *(step if isinstance(step, tuple) else (step,))))


def _is_amount(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < math.inf


@dataclass(frozen=True, kw_only=True)
class Stakes:
    """Documents a month, dollars for a wrong field, and dollars for particular mistakes.

    `wrong` is one amount, or one for each field. `mistakes` goes by field, key value and given
    value, as tuples or as nested dicts. Here a false match costs $40, and a missed one $5:

    >>> stakes = Stakes(volume=20_000, wrong=5, mistakes={("match", False, True): 40})
    >>> stakes.cost("match", False, True), stakes.cost("match", True, False)
    (40.0, 5.0)
    """

    volume: float = 1000
    wrong: float | Mapping[str, float] | None = None
    mistakes: Mapping[Any, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not (_is_amount(self.volume) and self.volume):
            raise StakesError(f"volume is documents a month, not {self.volume!r}")
        for path, _ in _leaves(self.mistakes):
            if len(path) != 3:
                cause = f"a mistake is a field, a key value and a given value, not {path!r}"
                raise StakesError(cause)
        amounts = [usd for _, usd in (*_leaves(self.wrong or 0), *_leaves(self.mistakes))]
        for usd in amounts:
            if not _is_amount(usd):
                raise StakesError(f"a cost is 0 or more dollars, not {usd!r}")
        if not any(amounts):
            raise StakesError("say what a wrong field costs, with `wrong` or `mistakes`")

    @cached_property
    def listed(self) -> dict[tuple[str, str, str], float]:
        """Each particular mistake's dollars, with its two values spelled as text."""
        return {
            (name, spelled(expected), spelled(got)): float(usd)
            for (name, expected, got), usd in _leaves(self.mistakes)
        }

    @property
    def fields(self) -> set[str]:
        """The fields that the stakes name."""
        named = self.wrong if isinstance(self.wrong, Mapping) else ()
        return {*named, *(name for name, _, _ in self.listed)}

    def cost(self, name: str, expected: Any, got: Any) -> float:
        """Dollars for one wrong field.

        A mistake that has no price, such as no answer at all, costs as much as the dearest one with
        that key value, or else with that field, or else of all. Only a stated 0 is free.
        """
        value = spelled(expected)
        for usd in (self.listed.get((name, value, spelled(got))), self._wrong(name)):
            if usd is not None:
                return usd
        alike = [usd for place, usd in self.listed.items() if place[:2] == (name, value)]
        return max(alike, default=0.0) or self.most(name)

    def most(self, name: str) -> float:
        """The most that one mistake in this field can cost."""
        listed = [usd for place, usd in self.listed.items() if place[0] == name]
        if (usd := self._wrong(name)) is not None:
            return max([usd, *listed])
        return max(listed, default=0.0) or self._dearest

    def ratios(self, name: str) -> list[tuple[str, ...]]:
        """A field's prices as shares of its dearest, which is all that a choice of answer needs."""
        if not (most := self.most(name)):
            return []
        usual = self._wrong(name)
        listed = [(*at, repr(usd / most)) for at, usd in self.listed.items() if at[0] == name]
        return [("" if usual is None else repr(usual / most),), *sorted(listed)]

    @cached_property
    def _dearest(self) -> float:
        return float(max(usd for _, usd in (*_leaves(self.wrong or 0), *_leaves(self.mistakes))))

    def _wrong(self, name: str) -> float | None:
        usd = self.wrong.get(name) if isinstance(self.wrong, Mapping) else self.wrong
        return None if usd is None else float(usd)
