"""Keep an arm's findings, and have the engine work out what follows from them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import Any

from harness import Pack

from .account import Account, Place, plain_ref
from .engine import conclude


def station(pack: Pack[Account], raw: Mapping[str, Any]) -> dict[str, Any]:
    last = raw["last_patron_activity"]
    rechecked = conclude(
        pack.doc,
        raw["exceptions"],
        dead_places(pack.doc, raw.get("dead_lines", ())),
        date.fromisoformat(last) if last else None,
        raw["dispute_in_force"],
    )
    return rechecked | {name: raw[name] for name in ("why", "confidence") if name in raw}


def dead_places(account: Account, dead_lines: Iterable[Mapping[str, Any]]) -> set[Place]:
    """The rows that these entries name. One that names no row of the period is dropped.

    Where a reference repeats, each entry without a position takes one row, noted rows first.
    """
    places: set[Place] = set()
    unplaced: Counter[tuple[Any, str]] = Counter()
    for entry in dead_lines:
        if "row" in entry:
            places.add((entry["source"], entry["row"]))
        else:
            unplaced[entry["source"], plain_ref(entry["ref"])] += 1
    for (source, ref), count in unplaced.items():
        rows = sorted(account.rows(source, ref), key=lambda row: not row.note)
        places.update(row.place for row in rows[:count])
    return places


def evidence(pack: Pack[Account], answer: Mapping[str, Any]) -> Iterator[str]:
    """The rows and notes behind each finding. All of it is the pack's text, never an arm's."""
    account = pack.doc
    refs = {plain_ref(found["ref"]) for found in answer.get("exceptions") or ()}
    dead = dead_places(account, answer.get("dead_lines") or ())
    last = answer.get("last_patron_activity") if answer.get("dormant") else None
    for row in account.movements:
        if row.ref in refs or row.place in dead or row.day.isoformat() == last:
            yield row.text
            if row.note:
                yield row.note
    if answer.get("dispute_in_force"):
        yield from account.notes


def all_notes(pack: Pack[Account]) -> list[str]:
    return [*(row.note for row in pack.doc.movements if row.note), *pack.doc.notes]
