"""What each note might say about a thing that the pack prints. Code does the ids and dates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from harness import Ask, Question
from harness.toolkit import FoundDate, find_dates, fold, replace_spans

from .invoice import HELD, POSTED, Invoice
from .questions import BATCH, CODE, CORRECTION, HOLD, VERSION
from .timing import of_the_act, timing, without_deadlines

# An id: it starts with a letter, and its last part has a digit.
_TOKEN = re.compile(
    r"(?<![\w-])(?:[a-z][a-z0-9]{0,20}[-_]){0,4}[a-z]{0,20}(?<=[a-z_-])[0-9][a-z0-9]{0,20}"
    r"(?:[-._][a-z]{0,4}[0-9][a-z0-9]{0,20}){0,6}",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Claim:
    """One question about one subject of one note, and what a yes would touch."""

    ask: Ask
    note: int
    subject: str
    # The note dates the event after AS AT.
    late: bool
    effective: date | None
    replacement: str | None = None


def ids_in(text: str) -> list[str]:
    return list(dict.fromkeys(token.upper() for token in _TOKEN.findall(text)))


def _prefix(name: str) -> str:
    return re.split(r"[0-9]", name, maxsplit=1)[0]


def _subjects(invoice: Invoice) -> dict[str, list[tuple[Question, str]]]:
    """For each id that a note could use, the questions that it raises and their subjects."""
    found: dict[str, list[tuple[Question, str]]] = {}
    for version in invoice.versions:
        if version.effective <= invoice.month:
            found[version.id] = [(VERSION, version.id)]
    for row in invoice.rows:
        found[row.code] = [(CODE, row.code)]
        if row.correction:
            for name in (row.id, *ids_in(row.source)):
                if name not in (row.version, row.code):
                    found.setdefault(name, []).append((CORRECTION, row.id))
    for batch in invoice.activity:
        if question := {POSTED: BATCH, HELD: HOLD}.get(batch.status):
            for name in (batch.id, batch.batch):
                found.setdefault(name, []).append((question, batch.id))
    return found


def notes_with_ids(invoice: Invoice) -> list[str]:
    """The notes that mention an id from the pack's tables."""
    known = {*_subjects(invoice), *(version.id for version in invoice.versions)}
    known |= {name for row in invoice.rows for name in (row.id, *ids_in(row.source))}
    known |= {name for row in invoice.activity for name in (row.id, row.batch)}
    known |= {line.code for line in invoice.lines}
    return [note for note in invoice.notes if not known.isdisjoint(ids_in(fold(note)))]


def claims(invoice: Invoice) -> Iterator[Claim]:
    subjects = _subjects(invoice)
    for position, printed in enumerate(invoice.notes, 1):
        note = fold(printed)
        named = ids_in(note)
        asked: dict[tuple[str, str], tuple[Question, list[str]]] = {}
        for name in named:
            for question, subject in subjects.get(name, ()):
                asked.setdefault((question.name, subject), (question, []))[1].append(name)
        if not asked:
            continue
        dates = find_dates(note, invoice.as_at, strict=False)
        undated = _mask_dates(note, dates, invoice.month)
        dates = without_deadlines(note, dates)
        when, acted = timing(note, dates), of_the_act(note, dates)
        done = acted or when.done
        for (kind, subject), (question, names) in asked.items():
            takes_effect = question in (VERSION, CODE)
            events = done if takes_effect else acted or [d.day for d in dates if not d.is_month]
            # A code that "was retired on" a day is gone from that day.
            starts = when.effective or (done if question is CODE else ())
            others = [n for n in named if n not in names and _prefix(n) == _prefix(subject)]
            yield Claim(
                Ask(f"note {position} {kind} {subject}", question, _mask_ids(undated, names)),
                position,
                subject,
                late=any(day > invoice.as_at for day in events),
                effective=max(starts, default=None),
                replacement=others[0] if question is VERSION and others else None,
            )


def _mask_dates(note: str, dates: list[FoundDate], month: date) -> str:
    def stand_in(found: FoundDate) -> str:
        if not found.is_month:
            return "that day"
        if found.day == month:
            return "the billed month"
        return "a later month" if found.day > month else "an earlier month"

    return replace_spans(note, ((found.start, found.end, stand_in(found)) for found in dates))


def _mask_ids(note: str, names: list[str]) -> str:
    return _TOKEN.sub(lambda token: "B" if token[0].upper() in names else "C", note)
