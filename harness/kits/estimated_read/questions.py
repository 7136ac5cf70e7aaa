"""The one closed question about a note, and the answer that follows from its choices."""

import re
from collections.abc import Mapping
from typing import Any

from harness import Ask, Pack, Question, Reader
from harness.toolkit import mask_dates

from .account import Account, Note
from .dating import event_day
from .drift import PERSISTENT, Event, trend, within
from .engine import solve
from .rules import LOAD_CHANGES, METER_EVENTS, NO_EVENT
from .vocabulary import METER

EVENT = Question(
    name="event",
    instructions=(
        "Classify each note from an electricity account by the event that happened at this "
        'address, or as "did not happen" (only asked about, planned, refused, undone, at '
        "another address, or routine)."
    ),
    choices=(NO_EVENT, *METER_EVENTS, *LOAD_CHANGES),
    labels=(
        "did not happen",
        "meter replaced",
        "register reconfigured",
        "solar connected",
        "new tenant",
        "vacancy ended",
        "vacancy began",
        "pool pump installed",
        "car charger installed",
        "business closed",
    ),
    examples=(
        ("Wall charger for the car was hooked up that day and is in use.", "ev_charger_installed"),
        ("Meter swap is on next month's work list.", NO_EVENT),
        ("Took out the faulty meter and sealed in another.", "meter_exchange"),
        ("The solar array that was switched on belongs to the farm up the lane.", NO_EVENT),
        ("Owner priced a pool pump and thought better of it.", NO_EVENT),
        ("Everyone left that day and the house now stands empty.", "vacancy_began"),
        ("Renters were due that day but backed out.", NO_EVENT),
        ("After a long wait, different renters took over the flat that day.", "new_tenant"),
        ("Trimmed a hedge by the service drop.", NO_EVENT),
        ("Same meter, but its register now counts on new settings.", "register_reconfigured"),
    ),
)

_SERIAL = re.compile(r"\b([A-Z]{1,4})-[0-9]{2,12}\b")


def masked(note: Note) -> str:
    """Notes that differ only in their dates and ids are one question."""
    return _SERIAL.sub(r"\1-1", mask_dates(note.text, "that day"))


def asks(pack: Pack[Account]) -> list[Ask]:
    """A question for each note that is dated where an event could change the call."""
    numbers = trend(pack.doc)
    spans = (numbers.meter_span, numbers.load_span)
    return [
        Ask(note.id, EVENT, masked(note))
        for note in pack.doc.notes
        if note.text and any(within(event_day(note), span) for span in spans)
    ]


def answer(pack: Pack[Account], readings: Mapping[str, str]) -> dict[str, Any]:
    real = [note for note in pack.doc.notes if readings.get(note.id, NO_EVENT) != NO_EVENT]
    return solve(pack.doc, [Event(note.id, readings[note.id], event_day(note)) for note in real])


def needs_reading(pack: Pack[Account]) -> bool:
    """The cascade's trigger: persistent errors, or any mention of the meter."""
    persistent = trend(pack.doc).call.verdict in PERSISTENT
    return persistent or any(METER.search(note.text) for note in pack.doc.notes)


READER = Reader(asks=asks, answer=answer)
