"""Tell whether a given value is the key's, by its type at every depth."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import MAX_PREC, Context, Decimal
from functools import cached_property
from math import inf
from typing import Any, Literal

from harness.core.accepted import UNSCORED, alternatives
from harness.core.files import digest
from harness.errors import InputError
from harness.values.text import fold_hyphens, plain_characters
from harness.values.tree import ValueType


def is_unscored(expected: Any, kind: ValueType) -> bool:
    return bool(expected == UNSCORED and UNSCORED not in kind.choices)


def pair_up(given: int, wanted: int, fits: Callable[[int, int], bool]) -> dict[int, int]:
    """As many pairs as there can be, as a given member's place by a wanted one's."""
    pairs: dict[int, int] = {}
    free, unpaired = dict.fromkeys(range(wanted)), []
    for g in range(given):
        if (w := next((w for w in free if fits(g, w)), None)) is None:
            unpaired.append(g)
        else:
            pairs[w] = g
            del free[w]
    # Under a tolerance one member can fit several, so the first fit may have to give way.
    if free and any(fits(g, w) for g in unpaired for w in pairs):
        from scipy.sparse import csgraph, csr_matrix

        graph = csr_matrix([[fits(g, w) for w in range(wanted)] for g in range(given)])
        partners = csgraph.maximum_bipartite_matching(graph, perm_type="row")
        most = {w: int(g) for w, g in enumerate(partners) if g >= 0}
        return max(pairs, most, key=len)
    return pairs


@dataclass(frozen=True, kw_only=True)
class Leniency:
    """How much two values may differ and still be the same. Each option holds at every depth."""

    # Text: ignore case and spacing; and the least likeness, from 0 to 1, that is a match.
    ignore_case: bool = False
    likeness: float | None = None
    # Numbers: the most that they may differ, as an amount or as a share of the key's.
    tolerance: float | None = None
    rel_tolerance: float | None = None
    # Lists match in any order. A repeated member still counts each time.
    any_order: bool = False
    # Whether a dict entry that the key does not name is a mistake.
    extra: Literal["wrong", "ignore"] = "wrong"

    def __post_init__(self) -> None:
        for name, most in (("likeness", 1), ("tolerance", inf), ("rel_tolerance", inf)):
            value = getattr(self, name)
            is_number = isinstance(value, int | float | Decimal)
            if value is not None and not (is_number and 0 <= value <= most):
                allowed = "from 0 to 1" if most == 1 else "of 0 or more"
                raise InputError(f"`{name}` is a number {allowed}, not {value!r}")
        if self.extra not in ("wrong", "ignore"):
            raise InputError(f"`extra` is 'wrong' or 'ignore', not {self.extra!r}")

    @cached_property
    def tolerant(self) -> bool:
        return self.tolerance is not None or self.rel_tolerance is not None

    def same(self, got: Any, expected: Any, kind: ValueType) -> bool:
        """Whether a given value counts as the key's."""
        if got == expected:
            # Python holds that True == 1, and a key does not.
            return isinstance(got, bool) == isinstance(expected, bool)
        if isinstance(expected, dict):
            if options := alternatives(expected):
                return any(self.same(got, option, kind) for option in options)
            return isinstance(got, dict) and all(
                self.same(ours, theirs, inner)
                for _, ours, theirs, inner in self.entries(got, expected, kind)
            )
        if isinstance(expected, list):
            return isinstance(got, list) and self._same_list(got, expected, kind)
        if kind.is_null(got) or kind.is_null(expected):
            return kind.is_null(got) and kind.is_null(expected)
        return not isinstance(got, dict | list) and self._same_single(got, expected, kind)

    def entries(
        self, got: dict[str, Any], expected: dict[str, Any], kind: ValueType
    ) -> Iterator[tuple[str, Any, Any, ValueType]]:
        """Each scored name, its two values and its type. A missing entry is a null one."""
        if self.ignore_case:
            names = {self._plain(str(name)): name for name in expected}
            got = {
                name if name in expected else names.get(self._plain(str(name)), name): value
                for name, value in got.items()
            }
        for name, value in expected.items():
            if not is_unscored(value, inner := kind.entry(name)):
                yield name, got.get(name), value, inner
        if self.extra == "wrong":
            for name, value in got.items():
                if name not in expected and (kind.names is None or name in kind.names):
                    yield name, value, None, kind.entry(name)

    def members(
        self, got: list[Any], expected: list[Any], kind: ValueType
    ) -> tuple[list[Any], list[Any], list[Any]]:
        """Match two lists in any order: the members found, the extra ones, and those missed."""
        inner = kind.item()
        wanted = [member for member in expected if not is_unscored(member, inner)]
        excused = len(expected) - len(wanted)
        if kind.is_set:
            got, wanted = (list({repr(m): m for m in side}.values()) for side in (got, wanted))
        pairs = pair_up(len(got), len(wanted), lambda g, w: self.same(got[g], wanted[w], inner))
        used = set(pairs.values())
        return (
            [member for w, member in enumerate(wanted) if w in pairs],
            [member for g, member in enumerate(got) if g not in used][excused:],
            [member for w, member in enumerate(wanted) if w not in pairs],
        )

    def spelling(self, value: Any, kind: ValueType) -> Any:
        """One form for values that any key would grade alike. Those merely near are kept apart."""
        if isinstance(value, dict):
            parts = ((str(n), self.spelling(v, kind.entry(n))) for n, v in value.items())
            return {name: part for name, part in parts if part is not None}
        if isinstance(value, list):
            members = [self.spelling(v, kind.item(place)) for place, v in enumerate(value)]
            unordered = kind.is_set or (self.any_order and not kind.is_tuple)
            return sorted(members, key=digest) if unordered else members
        if kind.is_null(value):
            return None
        if kind.is_number and not isinstance(value, bool):
            with suppress(ArithmeticError):
                return str(Decimal(str(value)).normalize(Context(prec=MAX_PREC)))
        return self._plain(value) if isinstance(value, str) else value

    def _same_list(self, got: list[Any], expected: list[Any], kind: ValueType) -> bool:
        if kind.is_set or (self.any_order and not kind.is_tuple):
            _, extra, missed = self.members(got, expected, kind)
            return not (extra or missed)
        return len(got) == len(expected) and all(
            self.same(ours, theirs, kind.item(place)) or is_unscored(theirs, kind.item(place))
            for place, (ours, theirs) in enumerate(zip(got, expected, strict=True))
        )

    def _same_single(self, got: Any, expected: Any, kind: ValueType) -> bool:
        if kind.is_decimal or (self.tolerant and (kind.is_number or not kind.known)):
            try:
                ours, theirs = Decimal(str(got)), Decimal(str(expected))
                share = Decimal(str(self.rel_tolerance or 0)) * abs(theirs)
                return abs(ours - theirs) <= max(Decimal(str(self.tolerance or 0)), share)
            except ArithmeticError:
                pass
        if not (isinstance(got, str) and isinstance(expected, str)):
            return False
        if kind.clock:
            try:
                return kind.clock.fromisoformat(got) == kind.clock.fromisoformat(expected)
            except ValueError:
                pass
        got, expected = self._plain(got), self._plain(expected)
        if got == expected or self.likeness is None or (kind.known and not kind.is_text):
            return bool(got == expected)
        from rapidfuzz.fuzz import ratio

        return ratio(got, expected) >= 100 * float(self.likeness) - 1e-9

    def _plain(self, text: str) -> str:
        if not text.isascii():
            text = fold_hyphens(plain_characters(text))
        return "".join(text.casefold().split()) if self.ignore_case else text.strip()
