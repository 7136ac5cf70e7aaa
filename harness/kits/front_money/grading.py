"""The graded fields, and what is counted beside them."""

from collections.abc import Iterator, Mapping
from typing import Any

from harness import Attempt, Check, Field, Measure, compare
from harness.toolkit import same_cents

from .account import Account, Movement, plain_ref
from .rules import SOURCES, Source
from .station import dead_places

# For each source, the rows of which a quote must be one. No rows means that it must be null.
Sides = dict[Source, list[Movement]]


def _by_ref(holder: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """The exceptions of an answer or a key. Of two for one reference, the first counts."""
    return {plain_ref(found["ref"]): found for found in reversed(holder.get("exceptions") or ())}


def _check(name: str, attempt: Attempt, got: Any, expected: Any, ok: bool) -> Check:
    if "exceptions" not in attempt.answer:
        return compare(name, {}, {name: expected})
    return Check(name, ok, got, expected)


def _references(attempt: Attempt) -> Check:
    got, expected = sorted(_by_ref(attempt.answer)), sorted(_by_ref(attempt.key))
    return _check("exceptions", attempt, got, expected, got == expected)


def _kinds(attempt: Attempt) -> Check:
    got, expected = (
        {ref: found["kind"] for ref, found in sorted(_by_ref(holder).items())}
        for holder in (attempt.answer, attempt.key)
    )
    return _check("kinds", attempt, got, expected, got == expected)


def _right_sides(account: Account, key: Mapping[str, Any], ref: str, kind: str) -> list[Sides]:
    """Each way of quoting an exception that the key allows."""
    rows = {source: account.rows(source, ref) for source in SOURCES}
    if "dead_lines" in key:
        dead = dead_places(account, key["dead_lines"])
        return [{s: [row for row in rows[s] if row.place not in dead][:1] for s in SOURCES}]
    # This key does not say which rows are dead, but a row without a note cannot be.
    first = {source: _could_be_first(rows[source]) for source in SOURCES}
    if kind != "one-sided":
        return [first]
    gone = [source for source in SOURCES if not rows[source]]
    gone = gone or [source for source in SOURCES if all(row.note for row in rows[source])]
    return [{**first, source: []} for source in gone] or [first]


def _could_be_first(rows: list[Movement]) -> list[Movement]:
    surely_live = next((index for index, row in enumerate(rows) if not row.note), len(rows))
    return rows[: surely_live + 1]


def _sources(attempt: Attempt) -> Check:
    def fits(quote: str | None, rows: list[Movement]) -> bool:
        return any(attempt.quotes(quote, row.text) for row in rows) if rows else quote is None

    offered = _by_ref(attempt.answer)
    got, expected, ok = {}, {}, True
    for ref, found in sorted(_by_ref(attempt.key).items()):
        ways = _right_sides(attempt.pack.doc, attempt.key, ref, found["kind"])
        expected[ref] = [rows[0].text if rows else None for rows in ways[0].values()]
        if ref not in offered:
            ok = False
            continue
        got[ref] = [offered[ref].get(f"{source}_line") for source in SOURCES]
        ok = ok and any(all(map(fits, got[ref], way.values())) for way in ways)
    return _check("sources", attempt, got, expected, ok)


def _balance(attempt: Attempt) -> Check:
    return compare("closing_balance", attempt.answer, attempt.key, same=same_cents)


def tally(attempt: Attempt) -> Iterator[str]:
    if "exceptions" in attempt.key:
        got, expected = _by_ref(attempt.answer), _by_ref(attempt.key)
        yield from ("missed exception" for ref in expected if ref not in got)
        yield from ("invented exception" for ref in got if ref not in expected)


FIELDS = (
    Field("exceptions", _references),
    Field("sources", _sources, needs="exceptions"),
    Field("dormant"),
    Field("closing_balance", _balance),
    Field("disposition"),
    Field("kinds", _kinds, needs="exceptions", secondary=True),
)
MEASURES = (Measure("all five right", tuple(f.name for f in FIELDS if not f.secondary)),)
