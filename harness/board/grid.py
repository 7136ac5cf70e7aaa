"""A kit's packs by its arms: the filters, the cells and the McNemar tables."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, NamedTuple

from harness.analysis.measures import tallies
from harness.analysis.pairs import Comparison, compare, same_packs
from harness.board.addresses import Address, NotFound
from harness.board.marks import Mark, mark
from harness.board.state import Column, KitView
from harness.core.grading import Measure
from harness.records.rows import Row
from harness.report.words import plain

PAGE = 100
CELLS = ("both", "a", "b", "neither")


@dataclass(frozen=True)
class Filter:
    family: str = ""
    slice: str = ""
    field: str = ""
    # Two arms: the packs on which they disagree, or else those of one `cell` of their table.
    a: str = ""
    b: str = ""
    cell: str = ""
    # The packs that this arm gets wrong.
    misses: str = ""
    # Set for the packs whose latest result is not the accepted one.
    changed: str = ""

    @classmethod
    def at(cls, address: Address) -> "Filter":
        return cls(**{field.name: address.get(field.name) for field in fields(cls)})

    @property
    def scope(self) -> "Filter":
        """The part that says which packs and field to look at, whatever the arms did."""
        return Filter(self.family, self.slice, self.field)

    def query(self, **changes: object) -> dict[str, object]:
        return asdict(self) | changes


class Table(NamedTuple):
    a: Column
    b: Column
    found: Comparison


class Line(NamedTuple):
    pack: str
    about: Row | None
    cells: list[tuple[Mark, Row | None]]


def measure_of(view: KitView, field: str) -> Measure:
    if not field:
        return view.analysis.headline
    if field not in view.fields:
        raise NotFound(f"The kit {view.name} grades no field {field!r}.")
    return Measure(field, (field,), unit=next((m.unit for m in view.info.measures if m.unit), ""))


def _in_scope(view: KitView, scope: Filter) -> set[str]:
    packs = set(view.packs)
    for kind, name in (("family", scope.family), ("slice", scope.slice)):
        if name and name not in view.groups[kind]:
            raise NotFound(f"The kit {view.name} has no {kind} {name!r}.")
        if name:
            packs &= view.groups[kind][name]
    return packs


def comparison(view: KitView, a: Column, b: Column, scope: Filter) -> Comparison | None:
    if a.result is None or b.result is None:
        return None
    if (a, b, scope) not in view.compared:
        inside = _in_scope(view, scope)
        packs = [id for id in same_packs(a.result.measured, b.result.measured) if id in inside]
        measure = measure_of(view, scope.field)
        view.compared[a, b, scope] = compare(a.result, b.result, measure, packs)
    return view.compared[a, b, scope]


def tables(view: KitView, chosen: Filter, scope: Filter) -> list[Table]:
    """The chosen pair, then each paid arm against the bar, then each other floor against it."""
    bar = next((column for column in view.columns if column.role == "bar"), None)
    others = sorted(view.columns, key=lambda c: (c.role != "paid", c.role == "control"))
    pairs = [(column, bar) for column in others if bar and column is not bar]
    first = [(view.column(chosen.a), view.column(chosen.b))] if chosen.a and chosen.b else []
    found = ((a, b, comparison(view, a, b, scope)) for a, b in dict.fromkeys([*first, *pairs]))
    return [Table(a, b, result) for a, b, result in found if result and a is not b]


def _cell(found: Comparison, cell: str) -> set[str]:
    return set(found.cells[cell] if cell else (*found.won, *found.lost))


def _said(view: KitView, column: Column, pack: str, field: str) -> dict[str, Any] | None:
    """An ungraded answer, or the part of it that the filter is about."""
    row = column.rows.get((pack, ""))
    if row is None or row.checks or row.answer is None or row.status != "answered":
        return None
    names = [name for name in ([field] if field else view.fields) if name in row.answer]
    return {name: row.answer[name] for name in names or ([] if field else row.answer)}


def _differ(view: KitView, a: Column, b: Column, field: str) -> Iterator[str]:
    """Where there is no key, two arms disagree when their answers do."""
    for pack in view.packs:
        ours, theirs = _said(view, a, pack, field), _said(view, b, pack, field)
        if ours and theirs and any(ours[n] != theirs[n] for n in ours.keys() & theirs.keys()):
            yield pack


def _missed(view: KitView, columns: list[Column], field: str) -> set[str]:
    measure, results = measure_of(view, field), (c.result for c in columns if c.result)
    found = (each for arm in results for each in tallies(arm.measured.values(), measure).values())
    return {each.pack for each in found if each.share < 1}


def select(view: KitView, chosen: Filter) -> list[str]:
    packs = _in_scope(view, chosen)
    if chosen.cell not in ("", *CELLS):
        raise NotFound(f"A McNemar table has no cell {chosen.cell!r}.")
    if chosen.a and chosen.b:
        a, b = view.column(chosen.a), view.column(chosen.b)
        found = comparison(view, a, b, chosen.scope)
        unkeyed = () if chosen.cell else _differ(view, a, b, chosen.field)
        packs &= {*(_cell(found, chosen.cell) if found else ()), *unkeyed}
    elif chosen.field and view.analysis.scored:
        packs &= _missed(view, view.columns, chosen.field)
    if chosen.misses:
        packs &= _missed(view, [view.column(chosen.misses)], chosen.field)
    if chosen.changed:
        packs &= {id.pack for id in view.shown.changed}
    return sorted(packs)


def describe(view: KitView, chosen: Filter) -> list[str]:
    """Each condition of a filter, to follow "12 packs"."""
    a, b, unit = chosen.a, chosen.b, measure_of(view, chosen.field).unit
    paired = {
        "": f"where {a} and {b} disagree",
        "both": f"where {a} and {b} are both right",
        "a": f"where {a} is ahead of {b}" if unit else f"where {a} is right and {b} is wrong",
        "b": f"where {b} is ahead of {a}" if unit else f"where {b} is right and {a} is wrong",
        "neither": f"where {a} and {b} " + ("tie, with misses" if unit else "are both wrong"),
    }
    some = chosen.field and view.analysis.scored and not (a and b) and not chosen.misses
    said = [
        chosen.family and f"in the family {chosen.family}",
        chosen.slice and f"in the slice {chosen.slice}",
        a and b and paired[chosen.cell],
        chosen.misses and f"that {chosen.misses} gets wrong",
        chosen.changed and "that changed since the baseline",
        chosen.field and f"{'that some arm gets wrong ' if some else ''}on {chosen.field}",
    ]
    return [text for text in said if text]


def lines(view: KitView, packs: list[str], field: str) -> list[Line]:
    measure = measure_of(view, field)

    def cell(column: Column, pack: str) -> tuple[Mark, Row | None]:
        row = column.rows.get((pack, ""))
        if field and (said := _said(view, column, pack, field)):
            value = said[field]
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            return Mark("plain", plain(text, 24), plain(text, 200)), row
        # A pack outside the headline's slice is still marked, on the headline's fields.
        return mark(row, replace(measure, where="")), row

    return [Line(id, view.packs[id], [cell(c, id) for c in view.columns]) for id in packs]
