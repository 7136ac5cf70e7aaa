"""From a choice about each claim to the three readings."""

from collections.abc import Iterable, Mapping
from typing import Any

from harness import Ask, Pack, Reader

from .claims import Claim, claims
from .engine import Readings, newest, reconcile
from .invoice import POSTED, Invoice
from .questions import CODE, STANDS


def readings_after(invoice: Invoice, chosen: Iterable[tuple[Claim, str]] = ()) -> Readings:
    """The printed columns, as changed by each claim that was upheld."""
    effective = {version.id: version.effective for version in invoice.versions}
    registered = dict(effective)
    counted = {row.id for row in invoice.activity if row.status == POSTED}
    withdrawn: set[str] = set()
    struck: set[str] = set()
    for claim, choice in chosen:
        if choice == STANDS:
            continue
        if choice == "released":
            counted.add(claim.subject)
        elif choice == "removed":
            counted.discard(claim.subject)
        elif (
            choice == "deferred" and claim.effective and claim.effective > registered[claim.subject]
        ):
            effective[claim.subject] = claim.effective
        elif choice in ("deferred", "withdrawn"):
            withdrawn.add(claim.subject)
            if choice == "withdrawn" and claim.replacement:
                starts = claim.effective or registered[claim.subject]
                effective.setdefault(claim.replacement, starts)
        elif choice == "rescinded" or _by_day_one(claim, invoice):
            struck.add(claim.subject)
    version = newest({v: day for v, day in effective.items() if v not in withdrawn}, invoice.month)
    rows = (r.id for r in invoice.rows if r.version == version and not {r.id, r.code} & struck)
    return Readings(version, tuple(rows), tuple(sorted(counted)))


def timely(invoice: Invoice) -> list[Claim]:
    """The claims whose dates let them change a reading."""
    return [
        claim
        for claim in claims(invoice)
        if not claim.late and (claim.ask.question is not CODE or _by_day_one(claim, invoice))
    ]


def _by_day_one(claim: Claim, invoice: Invoice) -> bool:
    return claim.effective is None or claim.effective <= invoice.month


def _asks(pack: Pack[Invoice]) -> list[Ask]:
    return [claim.ask for claim in timely(pack.doc)]


def _answer(pack: Pack[Invoice], choices: Mapping[str, str]) -> dict[str, Any]:
    chosen = [(claim, choices[claim.ask.id]) for claim in timely(pack.doc)]
    return contract_fields(pack.doc, readings_after(pack.doc, chosen))


def contract_fields(invoice: Invoice, readings: Readings) -> dict[str, Any]:
    """The six graded fields that follow from some readings."""
    result = reconcile(invoice, readings)
    follows = ("recomputed_amount", "exceptions", "verdict")
    return readings.fields() | {name: result[name] for name in follows}


reader = Reader(asks=_asks, answer=_answer)
