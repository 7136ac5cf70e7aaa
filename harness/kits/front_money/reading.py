"""Which questions a pack needs, and how their answers reach the engine."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from harness import Ask, Pack, Question, Reader
from harness.toolkit import words

from .account import Account, Movement
from .engine import DisputeEvent, Readings, RowReading, reconcile
from .mentions import ENDS, OPENS, VOIDS, amounts, dated, dispute_ids, masked
from .questions import ABSENT, AUTHORISED, DISPUTE, FEE, LINE
from .rules import CAGE, LEDGER, PATRON_TYPES, SOURCES

_NO_NOTES = words("none", "nil", "no notes", "no notes on file", "none on file", "nothing on file")
_DISPUTE_TALK = words("disput*", "inquir*", "enquir*", "contest*", "complain*", "claim*", "case")


def row_ask_id(row: Movement, question: Question) -> str:
    return f"{row.source}-{row.row}-{question.name}"


def note_ask_id(position: int) -> str:
    return f"note-{position}-{DISPUTE.name}"


def asks(pack: Pack[Account]) -> list[Ask]:
    account = pack.doc
    asked = []
    sure = _sure_activity(account)
    for ref, rows in account.by_ref.items():
        # Who started a movement matters only if it could be the patron's latest.
        recent = {row.type in PATRON_TYPES for row in rows if row.day > sure}
        questions = [LINE, *[ABSENT] * (True in recent), *[AUTHORISED] * (False in recent)]
        for row, fees in _noted(account, ref):
            text = masked(row.note, ref)
            asked += [Ask(row_ask_id(row, question), question, text) for question in questions]
            if fees:
                asked.append(Ask(row_ask_id(row, FEE), FEE, masked(row.note, ref, fees)))
    return asked + [
        Ask(note_ask_id(position), DISPUTE, masked(note))
        for position, note in enumerate(account.notes, 1)
        if not _NO_NOTES.fullmatch(note.strip("()[]-. "))
    ]


def answer(pack: Pack[Account], choices: Mapping[str, str]) -> dict[str, Any]:
    account = pack.doc
    rows = {
        row.place: _row_reading(row, fees, choices)
        for ref in account.by_ref
        for row, fees in _noted(account, ref)
    }
    disputes = [
        event
        for position, note in enumerate(account.notes, 1)
        for event in _events(account, note, choices.get(note_ask_id(position)))
    ]
    return reconcile(account, Readings(rows, disputes))


def needs_reading(pack: Pack[Account]) -> bool:
    """The cascade's trigger."""
    noted = any(row.note for rows in pack.doc.by_ref.values() for row in rows)
    return noted or any(map(_DISPUTE_TALK.search, pack.doc.notes))


def _sure_activity(account: Account) -> date:
    """The latest patron line that no note could call into question."""
    plain = (rows for rows in account.by_ref.values() if not any(row.note for row in rows))
    days = (row.day for rows in plain for row in rows if row.type in PATRON_TYPES)
    return max(days, default=date.min)


def _noted(account: Account, ref: str) -> Iterator[tuple[Movement, tuple[int, ...]]]:
    """Each noted row, with the amounts in its note that would close a gap to the other source."""
    noted = [row for row in account.by_ref[ref] if row.note]
    if not noted:
        return
    posted = {source: {row.cents for row in account.rows(source, ref)} for source in SOURCES}
    for row in noted:
        other = posted[LEDGER if row.source == CAGE else CAGE]
        stated = (cents for cents, _, _ in amounts(row.note) if cents)
        yield row, tuple(c for c in stated if other & {row.cents - c, row.cents + c})


def _row_reading(row: Movement, fees: tuple[int, ...], choices: Mapping[str, str]) -> RowReading:
    def chosen(question: Question) -> str | None:
        return choices.get(row_ask_id(row, question))

    voided = chosen(LINE) == "voided"
    return RowReading(
        voided=voided,
        voided_on=max(dated(row.note, row.day, VOIDS), default=None) if voided else None,
        fees=fees if chosen(FEE) == "yes" else (),
        misposted=chosen(LINE) == "misposted",
        patron_absent=chosen(ABSENT) == "absent",
        patron_authorised=chosen(AUTHORISED) == "yes",
    )


def _events(account: Account, note: str, choice: str | None) -> Iterator[DisputeEvent]:
    if choice not in ("open", "ended"):
        return
    case, about = dispute_ids(note, account.by_ref)
    opened = min(dated(note, account.end, OPENS), default=None)
    ended = max(dated(note, account.end, ENDS), default=None)
    # A note that ends a dispute may tell of its opening too, and the end may come too late.
    if choice == "open" or (opened and ended and opened < ended):
        yield DisputeEvent(opens=True, day=opened, case=case, about=about)
    if choice == "ended":
        yield DisputeEvent(opens=False, day=ended, case=case, about=about)


READER = Reader(asks=asks, answer=answer)
