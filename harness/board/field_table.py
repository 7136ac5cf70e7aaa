"""The key of each field, and the different answers that the arms gave to it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from harness.board.kit_view import Column
from harness.board.replays import ReplayedArm
from harness.core.grading import ABSENT, Check
from harness.core.pack import Key
from harness.records.rows import Row


@dataclass(frozen=True)
class Value:
    """One field's value. `ok` is None where nothing grades it."""

    got: Any
    ok: bool | None = None


@dataclass(frozen=True)
class GivenValue:
    rechecked: Value
    # Only where the station changed it.
    raw: Value | None = None


@dataclass(frozen=True)
class FieldLine:
    name: str
    key: Value | None
    # Each distinct answer with the arms that gave it, so that any number of arms fits a page.
    given: list[tuple[GivenValue, list[Column]]]

    @property
    def differs(self) -> bool:
        return len({repr(cell.rechecked.got) for cell, _ in self.given}) > 1


def _line(
    name: str, key: Value | None, replays: Sequence[ReplayedArm], cells: Iterable[GivenValue | None]
) -> FieldLine:
    alike: dict[str, tuple[GivenValue, list[Column]]] = {}
    for arm, cell in zip(replays, cells, strict=True):
        if cell:
            alike.setdefault(repr(cell), (cell, []))[1].append(arm.column)
    return FieldLine(name, key, sorted(alike.values(), key=lambda one: not one[0].rechecked.ok))


def _graded_cell(row: Row | None, id: str) -> GivenValue | None:
    after = next((check for check in row.checks if check.id == id), None) if row else None
    if row is None or after is None:
        return None
    before = next((check for check in row.before_station if check.id == id), after)

    def value(check: Check) -> Value:
        # A baseline keeps no value for a right answer.
        lean = row.answer is None and check.ok and check.got is None
        return Value("(as recorded)" if lean else check.got, check.ok)

    return GivenValue(value(after), None if value(before) == value(after) else value(before))


def graded(replays: Sequence[ReplayedArm], key: Key | None) -> dict[str, list[FieldLine]]:
    """The graded fields by unit, such as a month. The whole pack's come first, under no name."""
    rows = [arm.row for arm in replays if arm.row]
    checks: dict[str, Check] = {}
    for row in sorted(rows, key=lambda row: row.answer is None):
        for check in row.checks:
            checks.setdefault(check.id, check)
    units: dict[str, list[FieldLine]] = {"": []}
    for id, check in checks.items():
        cells = [_graded_cell(arm.row, id) for arm in replays]
        lean = check.ok and check.expected is None and not check.unit
        expected = (key or {}).get(check.field) if lean else check.expected
        line = _line(check.field, Value(expected), replays, cells)
        units.setdefault(check.unit, []).append(line)
    return {unit: lines for unit, lines in units.items() if lines}


def _flat(answer: Mapping[str, Any] | None) -> Iterator[tuple[tuple[str, str], Any]]:
    """Each value by group and name. Each record in a list is a group."""
    for name, value in (answer or {}).items():
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            yield ("", name), f"({len(value)} below)"
            for number, item in enumerate(value, 1):
                yield from (((f"{name} {number}", inner), got) for inner, got in item.items())
        else:
            yield ("", name), value


def whole(replays: Sequence[ReplayedArm], key: Key | None) -> dict[str, list[FieldLine]]:
    """Every field that any arm gave, graded or not."""
    after = [dict(_flat(arm.row.answer if arm.row else None)) for arm in replays]
    before = [dict(_flat(arm.row.raw if arm.row else None)) for arm in replays]
    keyed = dict(_flat(key))
    groups: dict[str, list[FieldLine]] = {"": []}
    for place in dict.fromkeys(place for answer in (*after, *before) for place in answer):
        cells: list[GivenValue | None] = []
        for now, raw in zip(after, before, strict=True):
            got = now.get(place, ABSENT)
            changed = place in raw and raw[place] != got
            cell = GivenValue(Value(got), Value(raw[place]) if changed else None)
            cells.append(cell if place in now or place in raw else None)
        line = _line(place[1], Value(keyed[place]) if place in keyed else None, replays, cells)
        groups.setdefault(place[0], []).append(line)
    return {group: lines for group, lines in groups.items() if lines}


def readings(replays: Sequence[ReplayedArm], key: Key | None) -> list[FieldLine]:
    """A reader's choice for each closed question."""
    made = [arm.row.readings if arm.row else {} for arm in replays]
    truth = (key or {}).get("readings") or {}
    lines = []
    for id in dict.fromkeys(id for own in made for id in own):
        cells: list[GivenValue | None] = []
        for own in made:
            ok = own.get(id) == truth[id] if id in truth else None
            cells.append(GivenValue(Value(own[id], ok)) if id in own else None)
        lines.append(_line(id, Value(truth[id]) if id in truth else None, replays, cells))
    return lines
