"""What label gates share: a look at the layout, a search of readings, and a comparison.

Parsers use none of this. A gate that read a pack with its parser's code would share its faults.
"""

import json
import re
import warnings
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, TypeVar

from harness.core.quotes import fold
from harness.errors import InputError
from harness.toolkit.dates import find_dates
from harness.toolkit.sweep import sweep
from harness.values.dates import DATE_PATTERN, MONTH_PATTERN, parse_date
from harness.values.numbers import parse_scaled

T = TypeVar("T")
Fields = Mapping[str, Any]

MOST_READINGS = 20_000

# The words that stand for a value in a block's patterns. A space stands for any gap.
_SHAPES = {
    "<id>": r"(?=\S*\d)[a-z][\w.-]*(?<![.-])",
    "<day>": DATE_PATTERN,
    "<month>": f"(?:{DATE_PATTERN}|{MONTH_PATTERN})",
    "<n>": r"[-+(]?(?:(?:US\$|USD|[$€£]) ?)?[-+(]?\.?\d(?:[\d.,']*\d)?\)?",
    "<to>": r"(?: ?(?:\.{2,3}|…|--?) ?| (?:to|through|thru|until) )",
}
_GAP = r"\t|  "


@dataclass(frozen=True)
class Block:
    """The lines under one heading."""

    heading: str
    lines: Sequence[str]

    @property
    def text(self) -> str:
        return fold(" ".join(self.lines))

    @property
    def is_blank(self) -> bool:
        """Whether it is empty, or says only that it is."""
        return bool(re.fullmatch(r"(?i)\W*(?:(?:none|no notes)(?: on file)?\W*)?", self.text))

    def find(self, label: str, value: str) -> tuple[str, ...]:
        """The groups of `value` after a label, or nothing. A line in columns beats prose."""
        spelled = re.sub(r",? |-", "[ ,:-]+", label)
        pattern = _compile(rf"{spelled}(?: \([^()]*\))?(?:[ ,:=]|\.\.+)+{value}")
        lines = sorted(self.lines, key=lambda line: not re.search(_GAP, line.strip()))
        return next((m.groups() for line in lines if (m := _match(pattern, line))), ())

    def need(self, label: str, value: str) -> tuple[str, ...]:
        if found := self.find(label, value):
            return found
        raise InputError(f"{self.heading} gives no readable {label!r}")

    def rows(self, shape: str, *, strict: bool = True) -> list[tuple[str, ...]]:
        """Each row's groups, and then the text that stands below it.

        When `strict`, a line in columns that begins with an id or a number must be a row.
        """
        pattern, row_like = _compile(shape), _compile(rf"(?:<id>|\d+)(?:.*?(?:{_GAP})\S){{3}}")
        found: list[tuple[tuple[str, ...], list[str]]] = []
        for line in self.lines:
            if match := _match(pattern, line):
                found.append((match.groups(""), []))
            elif strict and row_like.match(line.strip()):
                raise InputError(f"{self.heading} has an unreadable row: {fold(line)[:80]}")
            elif found:
                found[-1][1].append(line)
        return [(*groups, fold(" ".join(below))) for groups, below in found]


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"<[a-z]+>", lambda name: _SHAPES[name[0]], pattern), re.IGNORECASE)


def _match(pattern: re.Pattern[str], line: str) -> re.Match[str] | None:
    # Where columns have wide gaps, a single space inside a figure sets off its thousands.
    if re.search(_GAP, line.strip()):
        joined = re.sub(r"(?<![\w./-])\d{1,3}(?: \d{3})+\b", lambda m: m[0].replace(" ", ""), line)
        if joined != line and (match := pattern.match(fold(joined))):
            return match
    return pattern.match(fold(line))


def blocks(text: str, *headings: str) -> list[Block]:
    """The lines above the first heading, and then a block for each heading as it is given."""
    lines = [line for line in text.splitlines() if re.search(r"\w", line)]
    titles = [_title(line) for line in lines]
    starts = []
    for heading in headings:
        wanted = _title(heading)
        places = [index for index, title in enumerate(titles) if title == wanted]
        if not places:
            raise InputError(f"the section {heading!r} is missing")
        starts.append(min(places, key=lambda at: len(lines[at]) - len(lines[at].lstrip())))
    found = [Block("the header", lines[: min(starts)])]
    for heading, start in zip(headings, starts, strict=True):
        end = min((other for other in starts if other > start), default=len(lines))
        found.append(Block(heading, lines[start + 1 : end]))
    return found


def _title(line: str) -> list[str]:
    if line.rstrip().endswith((".", ",")):
        return []
    bare = re.sub(r"[(\[].*[)\]]|^\W*(?:section\s+)?\d+", "", line.lower().replace("&", " and "))
    return re.findall(r"[^\W_]+", bare)


def exact(text: str, places: int = 2) -> Decimal:
    """A printed number of up to `places` decimals."""
    return Decimal(parse_scaled(text, places)).scaleb(-places)


def rounded(value: Decimal, places: int) -> Decimal:
    """Halves go away from zero."""
    return value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


def mentions(text: str, name: str) -> bool:
    """Whether prose names this id, and not just a longer one."""
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w|\.\d)", text, re.IGNORECASE))


def unprinted(where: str, note: str, claims: Iterable[str | None]) -> Iterator[str]:
    """A line for each id, figure or ISO date that `planted` has and its note does not print."""
    for claim in filter(None, claims):
        if re.fullmatch(r"\d{4}-\d\d(?:-\d\d)?", claim):
            days = find_dates(note, parse_date(f"{claim}-01"[:10]), strict=False)
            printed = any(found.day.isoformat().startswith(claim) for found in days)
        else:
            printed = mentions(re.sub(r"(?<=\d),(?=\d{3})", "", note), claim)
        if not printed:
            yield f"planted: the key says that {where} gives {claim}; its text does not"


def disagreements(key: Fields, derived: Fields) -> list[str]:
    """A line for each derived field that the key has otherwise. A generated key needs them all."""
    lines = []
    for name, right in derived.items():
        if name not in key:
            if "planted" in key:
                lines.append(f"{name}: the key leaves it out; the rulebook gives {_show(right)}")
        elif not _same(said := key[name], right):
            lines.append(f"{name}: the key says {_show(said)}; the rulebook gives {_show(right)}")
    return lines


def _show(value: Any) -> str:
    return json.dumps(value, default=str, ensure_ascii=False)


def _same(said: Any, right: Any) -> bool:
    """Amounts and dates go by value, lists in any order, and words in any letter case."""
    if isinstance(right, list):
        if not isinstance(said, list | tuple) or len(said) != len(right):
            return False
        return all(any(_fits(one, other) for other in right) for one in said) and all(
            any(_fits(one, other) for one in said) for other in right
        )
    if isinstance(right, dict):
        return isinstance(said, Mapping) and _same(_pairs(said), _pairs(right))
    if isinstance(right, Decimal | date):
        try:
            return right == (parse_date if isinstance(right, date) else exact)(str(said))
        except InputError:
            return False
    if isinstance(right, str):
        return isinstance(said, str) and said.strip().casefold() == right.casefold()
    return isinstance(said, bool) == isinstance(right, bool) and bool(said == right)


def _pairs(mapping: Fields) -> list[str]:
    return [f"{name} {value}" for name, value in mapping.items()]


def _fits(said: Any, right: Any) -> bool:
    """An object in a list may leave out some of its fields."""
    if isinstance(right, dict) and isinstance(said, Mapping):
        shared = [name for name in right if name in said]
        return bool(shared) and all(_same(said[name], right[name]) for name in shared)
    return _same(said, right)


class _TooManyReadings(Exception):
    """The search was given up, which proves nothing about the key."""


def best_fits(
    key: Fields, options: Iterable[T], derive: Callable[[T], Fields], readings: Collection[str] = ()
) -> list[T]:
    """The options that come nearest to the key: first on its `readings`, then on all fields."""
    scored = [(_distance(key, derive(option), readings), option) for option in options]
    least = min(score for score, _ in scored)
    return [option for score, option in scored if score == least]


def closest(key: Fields, answers: Iterable[Fields], readings: Collection[str] = ()) -> list[str]:
    """Nothing, if some reading's answer fits the key. Else what the nearest one leaves wrong."""
    scored = []
    for answer in answers:
        scored.append((_distance(key, answer, readings), answer))
        if not any(scored[-1][0]):
            break
        if len(scored) > MOST_READINGS:
            raise _TooManyReadings
    return disagreements(key, min(scored, key=lambda pair: pair[0])[1])


def _distance(key: Fields, answer: Fields, readings: Collection[str]) -> tuple[int, int]:
    wrong = [name for name in answer if name in key and not _same(key[name], answer[name])]
    return sum(name in readings for name in wrong), len(wrong)


def one_of_each(
    groups: Iterable[Sequence[T]], outcome: Callable[[Sequence[T]], Hashable]
) -> list[tuple[T, ...]]:
    """The ways to take one option from each group. Of ways with one outcome, the first is kept."""
    ways: list[tuple[T, ...]] = [()]
    for options in groups:
        kept: dict[Hashable, tuple[T, ...]] = {}
        for way in ((*so_far, option) for so_far in ways for option in options):
            kept.setdefault(outcome(way), way)
            if len(kept) > MOST_READINGS:
                raise _TooManyReadings
        ways = list(kept.values())
    return ways


def run_gate(check: Callable[[str, Fields], Iterable[str]], text: str, key: Fields) -> list[str]:
    """All that `check` finds, and the sweep of a generated pack. A failure becomes a line."""
    lines: list[str] = []
    try:
        if "planted" in key:
            lines += [f"sweep: the pack holds this {found}" for found in sweep(text)]
        for line in check(text, key):
            lines.append(line)
    except _TooManyReadings:
        message = f"{key.get('id')} was only partly checked: its notes allow too many readings"
        try:
            warnings.warn(message, stacklevel=2)
        except UserWarning:  # The project has made warnings errors.
            lines.append(f"key: {message}")
    except InputError as error:
        lines.append(f"pack: the gate cannot check it: {error}")
    except Exception as error:  # A key row can hold anything.
        lines.append(f"key: the gate cannot apply this row to the pack: {error!r}")
    return lines
