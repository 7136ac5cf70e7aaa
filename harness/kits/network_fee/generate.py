"""The seeded corpus. Each pack is rendered, parsed back, and keyed from that parse."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from random import Random
from typing import Any, TypeVar

from harness.toolkit import Deck, add_months, line_up

from .billing import bill, desk_check, loaded_only
from .books import Books
from .claims import Claim
from .engine import Readings, must_block
from .invoice import HELD, POSTED, REVERSED, Invoice
from .parse import parse
from .planting import (
    DEFERRAL,
    ON_ACTIVITY,
    RELEASE,
    REPLACEMENT,
    RERUN,
    RESCISSION,
    RETIREMENT,
    REVERSAL,
    Planted,
    Planter,
)
from .questions import STANDS
from .readings import contract_fields, readings_after, timely
from .render import Letterhead, render

T = TypeVar("T")

BY_COLUMNS = {
    "clean": 8,
    "split-lines": 2,
    "not-loaded": 3,
    "undefined-code": 4,
    "old-version": 4,
    "rate-variance": 3,
    "missed-correction": 3,
    "count-variance": 4,
    "unbilled": 4,
    "two-faults": 2,
}
BY_SENTENCE = {
    "reversed-batch": (5, REVERSAL),
    "rerun-batch": (4, RERUN),
    "released-hold": (4, RELEASE),
    "deferred-version": (3, DEFERRAL),
    "replaced-not-held": (4, REPLACEMENT),
    "replaced-later": (1, REPLACEMENT),
    "retired-code": (3, RETIREMENT),
    "rescinded-correction": (3, RESCISSION),
}
MIX = BY_COLUMNS | {family: weight for family, (weight, _) in BY_SENTENCE.items()}
# A "late" decoy is a real wording whose date keeps it from counting.
DECOYS = {"worded": 35, "late": 10, "": 19}
ASIDES = {"urges_payment": 11, "asks_short_pay": 9, "other_window": 7, "neutral": 12, "": 25}

_FAULTS = ("undefined-code", "old-version", "rate-variance", "count-variance", "unbilled")
_NETWORKS = (
    ("NW-2  Quillon Card Network", "QN"),
    ("NW-4  Marrowgate Payments", "MG"),
    ("NW-7  Tessary Interchange", "TS"),
)
_ACQUIRERS = (
    "AQ-12  Brindlecove Acquiring",
    "AQ-35  Ostwick Merchant Bank",
    "AQ-58  Pellmoor Card Services",
    "AQ-81  Harrowfen Commerce",
)


def build(seed: int, count: int) -> Iterator[tuple[str, dict[str, Any]]]:
    rng = Random(seed)
    planter = Planter(rng)
    any_kind = Deck((*ON_ACTIVITY, *(DEFERRAL, REPLACEMENT, RETIREMENT, RESCISSION) * 2), rng)
    plans = zip(*(_dealt(mix, count, rng) for mix in (MIX, DECOYS, ASIDES)), strict=True)
    for number, (family, decoy, aside) in enumerate(plans, 1):
        network, prefix = rng.choice(_NETWORKS)
        books = Books(rng, prefix, youngest=1 if family == "not-loaded" else 0)
        _furnish(books, family)
        notes = []
        event = BY_SENTENCE[family][1] if family in BY_SENTENCE else None
        if event:
            notes.append(planter.event(books, event, real=True, in_time=family != "replaced-later"))
        if decoy:
            # Two notes on the schedule could contradict each other; two on batches cannot.
            on_schedule = family == "not-loaded" or (event and event not in ON_ACTIVITY)
            kind = rng.choice(ON_ACTIVITY) if on_schedule else any_kind.deal()
            notes.append(_decoy(planter, books, kind, late=decoy == "late"))
        if aside or not notes:
            notes.append(planter.aside(aside or "neutral"))
        rng.shuffle(notes)
        name = f"NFI-{number:04d}"
        head = Letterhead(name, network, rng.choice(_ACQUIRERS), rng.randint(100, 999))
        text = render(_billed(books, family, notes), head)
        row = {
            "id": name,
            "family": family,
            "decided_by": "sentence" if event else "columns",
            "slices": ["decoy"] if decoy else [],
        }
        yield text, row | _key(parse(text), notes)


def _dealt(mix: Mapping[T, int], count: int, rng: Random) -> list[T]:
    dealt = line_up(mix, count)
    rng.shuffle(dealt)
    return dealt


def _decoy(planter: Planter, books: Books, kind: str, *, late: bool) -> Planted:
    if late and kind == RETIREMENT:
        return planter.event(books, kind, real=True, in_time=False)
    return planter.event(books, kind, real=late, late=late)


def _furnish(books: Books, family: str) -> None:
    """Add the rows that the family needs, and some that only test care with the columns."""
    rng, month = books.rng, books.month
    if family == "not-loaded":
        books.add_version(month, loaded=False)
    elif rng.random() < 0.45:
        start = rng.choice((month + timedelta(14), add_months(month, 1), add_months(month, 3)))
        books.add_version(start, loaded=False)
    if family == "missed-correction" or rng.random() < 0.2:
        books.add_correction(month)
    if rng.random() < 0.25:
        books.add_correction(rng.choice((month + timedelta(14), books.last + timedelta(15))))
    if rng.random() < 0.45:
        books.add_batch(rng.choice((HELD, REVERSED, REVERSED, POSTED)))


def _chosen(invoice: Invoice, notes: list[Planted]) -> list[tuple[Claim, str]]:
    return [(c, notes[c.note - 1].choices.get(c.subject, STANDS)) for c in timely(invoice)]


def _billed(books: Books, family: str, notes: list[Planted]) -> Invoice:
    rng = books.rng
    invoice = replace(books.invoice(), notes=tuple(note.text for note in notes))
    basis: Readings = readings_after(invoice, _chosen(invoice, notes))
    # Mostly the network has missed what a note records. Sometimes only the desk has.
    if must_block(invoice, basis.version) or rng.random() < 0.6:
        basis = readings_after(loaded_only(invoice))
    if family == "two-faults":
        faults = tuple(rng.sample(_FAULTS, 2))
    else:
        faults = (family,) if family in (*_FAULTS, "split-lines", "missed-correction") else ()
    invoice = replace(invoice, lines=bill(books, basis, faults))
    return replace(invoice, desk=desk_check(invoice))


def _key(invoice: Invoice, notes: list[Planted]) -> dict[str, Any]:
    chosen = _chosen(invoice, notes)
    return contract_fields(invoice, readings_after(invoice, chosen)) | {
        "planted": [{"note": place, **note.meaning} for place, note in enumerate(notes, 1)],
        "readings": {claim.ask.id: choice for claim, choice in chosen},
    }
