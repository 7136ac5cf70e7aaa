"""A kit's packs by its arms: the filters, the cells and the McNemar tables."""

from dataclasses import asdict, dataclass, fields, replace
from math import inf
from typing import NamedTuple

from harness.analysis.classes import confusions
from harness.analysis.comparison import Comparison, compare
from harness.analysis.measures import tallies
from harness.analysis.partial_key import disagreements
from harness.analysis.scores import Score, same_packs, score_rows
from harness.board.addresses import Address, NotFound
from harness.board.kit_view import Column, KitView
from harness.board.marks import OUTDATED, Mark
from harness.core.grading import Measure
from harness.records.rows import Row
from harness.report.words import plain
from harness.run.freshness import is_current
from harness.words import written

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
    # The packs on which this arm answers the field `on` with `given`, where the key has `key`.
    confused: str = ""
    on: str = ""
    key: str = ""
    given: str = ""
    # The packs that this cascade sent to its model, or would if it sent this percentage.
    cascade: str = ""
    share: str = ""

    @classmethod
    def at(cls, address: Address) -> "Filter":
        found = cls(**{field.name: address.get(field.name) for field in fields(cls)})
        # A form still sends the details of a condition whose box was unticked.
        if not found.cascade:
            found = replace(found, share="")
        if not found.confused:
            return replace(found, on="", key="", given="")
        return replace(found, on=found.on or found.field)

    @property
    def scope(self) -> "Filter":
        """The part that says which packs and field to look at, whatever the arms did."""
        return Filter(self.family, self.slice, self.field)

    def query(self, **changes: object) -> dict[str, object]:
        return asdict(self) | changes


class PairTable(NamedTuple):
    a: Column
    b: Column
    found: Comparison


class PackLine(NamedTuple):
    pack: str
    about: Row | None
    cells: list[tuple[Mark, Row | None]]


def measure_of(view: KitView, field: str) -> Measure:
    """The measure that marks a cell. It covers every pack, even if the headline does not."""
    if not field:
        return replace(view.analysis.headline, where="")
    if field not in view.fields:
        raise NotFound(f"The kit {view.name} grades no field {field!r}.")
    return Measure(field, (field,), unit=next((m.unit for m in view.info.measures if m.unit), ""))


def headline_scope(view: KitView) -> Filter:
    where = view.analysis.headline.where
    return Filter(slice=where if where and where in view.groups["slice"] else "")


def _in_scope(view: KitView, scope: Filter) -> set[str]:
    packs = set(view.packs)
    for kind, name in (("family", scope.family), ("slice", scope.slice)):
        if name and name not in view.groups[kind]:
            raise NotFound(f"The kit {view.name} has no {kind} {name!r}.")
        if name:
            packs &= view.groups[kind][name]
    return packs


def pair_table(view: KitView, a: Column, b: Column, scope: Filter) -> PairTable | None:
    """Two arms on the packs in scope. None where they have no graded pack in common."""
    if a.result is None or b.result is None:
        return None
    if (a, b, scope) not in view.compared:
        inside = _in_scope(view, scope)
        packs = [id for id in same_packs(a.result.measured, b.result.measured) if id in inside]
        measure = measure_of(view, scope.field)
        view.compared[a, b, scope] = compare(a.result, b.result, measure, packs)
    found = view.compared[a, b, scope]
    return PairTable(a, b, found) if found else None


def tables(view: KitView, chosen: Filter, scope: Filter) -> list[PairTable]:
    """The chosen pair, the verdict's, and then each paid arm and each floor against the bar."""
    pairs = [(view.column(chosen.a), view.column(chosen.b))] if chosen.a and chosen.b else []
    if grounds := view.analysis.decision.grounds:
        pairs.append((view.column(grounds.arm.label), view.column(grounds.against.label)))
    if bar := next((column for column in view.columns if column.role == "bar"), None):
        others = sorted(view.columns, key=lambda c: (c.role != "paid", c.role == "control"))
        pairs += [(column, bar) for column in others]
    found = (pair_table(view, a, b, scope) for a, b in dict.fromkeys(pairs) if a is not b)
    return [table for table in found if table]


def _ungraded_answer(column: Column, pack: str, field: str) -> str | None:
    """The arm's answer for one field, where there is no key to grade it."""
    row = column.rows.get((pack, ""))
    if row and row.status == "answered" and row.answer and field in row.answer and not row.checks:
        return written(row.answer[field])
    return None


def _paired(view: KitView, chosen: Filter) -> set[str]:
    """The packs in one cell of two arms' table, or else all on which the two disagree."""
    a, b = view.column(chosen.a), view.column(chosen.b)
    table = pair_table(view, a, b, chosen.scope)
    if chosen.cell:
        return set(table.found.cells[chosen.cell]) if table else set()
    packs = {*table.found.won, *table.found.lost} if table else set()
    if a.result and b.result:
        names = [chosen.field] if chosen.field else view.fields
        packs |= disagreements(a.result.measured, b.result.measured, names)
    return packs


def _missed(view: KitView, columns: list[Column], field: str) -> set[str]:
    measure, results = measure_of(view, field), (c.result for c in columns if c.result)
    found = (each for arm in results for each in tallies(arm.measured.values(), measure).values())
    return {each.pack for each in found if each.share < 1}


def _sent(view: KitView, chosen: Filter) -> set[str]:
    """The packs that a cascade sent to its model, or the least sure share of them all."""
    arm = view.column(chosen.cascade).result
    if not (arm and arm.info.first):
        raise NotFound(f"{chosen.cascade} is not a cascade that learns.")
    if not chosen.share:
        return {pack for pack, row in arm.measured.items() if row.calls}
    if chosen.share not in map(str, range(101)):
        raise NotFound(f"{chosen.share!r} is not a percentage.")
    floor = view.column(arm.info.first).result
    sure = {pack: floor.measured[pack].confidence for pack in floor.headline} if floor else {}
    ranked = sorted((-inf if found is None else found, pack) for pack, found in sure.items())
    return {pack for _, pack in ranked[: len(ranked) * int(chosen.share) // 100]}


def select(view: KitView, chosen: Filter) -> list[str]:
    packs = _in_scope(view, chosen)
    if chosen.cell not in ("", *CELLS):
        raise NotFound(f"A McNemar table has no cell {chosen.cell!r}.")
    if chosen.a and chosen.b:
        packs &= _paired(view, chosen)
    elif chosen.field and view.analysis.scored and not (chosen.cascade or chosen.confused):
        packs &= _missed(view, view.columns, chosen.field)
    if chosen.misses:
        packs &= _missed(view, [view.column(chosen.misses)], chosen.field)
    if chosen.changed:
        packs &= {id.pack for id in view.shown.changed}
    if chosen.confused:
        arm = view.column(chosen.confused).result
        every = confusions(arm.measured.values() if arm else (), chosen.on)
        packs &= {p for c in every if c[:2] == (chosen.key, chosen.given) for p in c.packs}
    if chosen.cascade:
        packs &= _sent(view, chosen)
    return sorted(packs)


def scores(view: KitView, chosen: Filter, packs: list[str]) -> dict[Column, Score | None]:
    """Each arm's score on the packs that are listed. With no filter, that is the headline."""
    results = {column: column.result for column in view.columns if column.result}
    if chosen == Filter():
        return {column: arm.score for column, arm in results.items()}
    if view.info.sampled is not None:
        return {}
    measure = measure_of(view, chosen.field)
    return {
        column: score_rows(filter(None, map(arm.measured.get, packs)), measure)
        for column, arm in results.items()
    }


def describe(view: KitView, chosen: Filter) -> dict[str, str]:
    """Each condition of a filter, by its name, in words that follow "12 packs"."""
    a, b, unit = chosen.a, chosen.b, measure_of(view, chosen.field).unit
    paired = {
        "": f"where {a} and {b} disagree",
        "both": f"where {a} and {b} are both right",
        "a": f"where {a} is ahead of {b}" if unit else f"where {a} is right and {b} is wrong",
        "b": f"where {b} is ahead of {a}" if unit else f"where {b} is right and {a} is wrong",
        "neither": f"where {a} and {b} " + ("tie, with misses" if unit else "are both wrong"),
    }
    about_an_arm = (a and b) or chosen.misses or chosen.confused or chosen.cascade
    missed = "that some arm gets wrong " if view.analysis.scored and not about_an_arm else ""
    sent = f"would send at {chosen.share}%" if chosen.share else "sent to the model"
    confusion = f"where {chosen.confused} gives “{chosen.given}” for “{chosen.key}”"
    if chosen.on != chosen.field:
        confusion += f" as its {chosen.on}"
    conditions = {
        "family": f"in the family {chosen.family}",
        "slice": f"in the slice {chosen.slice}",
        "a": paired[chosen.cell] if b else "",
        "misses": f"that {chosen.misses} gets wrong",
        "changed": "that changed since the baseline",
        "confused": confusion,
        "cascade": f"that {chosen.cascade} {sent}",
        "field": f"{missed}on {chosen.field}",
    }
    return {name: words for name, words in conditions.items() if words and getattr(chosen, name)}


def columns(view: KitView, chosen: Filter) -> list[Column]:
    """The arms that the filter names come first, since a narrow page shows only two."""
    named = (chosen.a, chosen.b, chosen.misses, chosen.confused, chosen.cascade)
    return list(dict.fromkeys([*map(view.column, filter(None, named)), *view.columns]))


def lines(view: KitView, packs: list[str], chosen: Filter) -> list[PackLine]:
    measure, shown = measure_of(view, chosen.field), columns(view, chosen)

    def cell(column: Column, pack: str) -> tuple[Mark, Row | None]:
        row, now = column.rows.get((pack, "")), view.corpus.by_id.get(pack)
        if row and row.input and now and not is_current(row, now):
            return OUTDATED, None
        if (text := _ungraded_answer(column, pack, chosen.field)) is not None:
            return Mark("plain", plain(text, 24), plain(text, 200)), row
        return view.mark(row, measure), row

    return [PackLine(id, view.packs[id], [cell(c, id) for c in shown]) for id in packs]
