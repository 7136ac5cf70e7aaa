"""Keep an arm's readings, and have the engine recompute the rest."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from harness import Pack

from .claims import notes_with_ids
from .engine import Readings, blocked, must_block, pricing_rows, reconcile, register_blocks
from .invoice import POSTED, REVERSED, Invoice

_READINGS = ("schedule_version", "schedule_rows", "activity")


def station(pack: Pack[Invoice], raw: Mapping[str, Any]) -> dict[str, Any]:
    invoice = pack.doc
    printed = {
        "schedule_rows": {row.id for row in invoice.rows},
        "activity": {row.id for row in invoice.activity if row.status != REVERSED},
    }
    kept = {name: _known(raw[name], ids) for name, ids in printed.items() if name in raw}
    answer = {**raw, **kept}
    if "schedule_version" in raw:
        version = answer["schedule_version"] = (
            raw["schedule_version"] or ""
        ).strip().upper() or None
        block = must_block(invoice, version)
    else:
        version, block = None, register_blocks(invoice)
    # The block needs no reading, so it binds an arm that gave none.
    if block:
        return answer | blocked(invoice)
    if not all(name in raw for name in _READINGS):
        return answer
    readings = Readings(version, tuple(kept["schedule_rows"]), tuple(kept["activity"]))
    return answer | reconcile(invoice, readings)


def _known(given: Iterable[str], printed: set[str]) -> list[str]:
    return sorted({name.strip().upper() for name in given} & printed)


def evidence(pack: Pack[Invoice], answer: Mapping[str, Any]) -> Iterator[str]:
    """The version, each flagged code's line and price, batches moved by a note, and the notes."""
    invoice = pack.doc
    if "line_flags" not in answer:
        answer = station(pack, answer)  # A key row has the readings, and not the flags.
    yield from (v.text for v in invoice.versions if v.id == answer.get("schedule_version"))
    flagged = [line for line in invoice.lines if answer.get("line_flags", {}).get(line.id)]
    yield from (line.text for line in flagged)
    codes = {line.code for line in flagged} | set(answer.get("unbilled_codes", ()))
    chosen = set(answer.get("schedule_rows", ()))
    priced = pricing_rows((row for row in invoice.rows if row.id in chosen), invoice.month)
    yield from (row.text for code, row in priced.items() if code in codes)
    if "activity" in answer:
        counted = set(answer["activity"])
        yield from (r.text for r in invoice.activity if (r.id in counted) != (r.status == POSTED))
    yield from notes_with_ids(invoice)
