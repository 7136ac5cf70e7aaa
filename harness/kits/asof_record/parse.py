"""From a packet's text to what it prints."""

import re
from datetime import date

from harness import InputError
from harness.toolkit import (
    AMOUNT,
    DATE,
    DATE_PATTERN,
    ID,
    NOTE,
    REST,
    TOP,
    Row,
    Section,
    at_line,
    choice,
    fold_hyphens,
    labelled,
    matching,
    parse_cents,
    parse_date,
    read_rows,
    shown,
    split_sections,
    unique,
)

from .packet import Entry, Grant, Packet
from .rules import STATUSES, STREAM_OF_VERB, STREAMS

HEADINGS = {
    "question": "QUESTION",
    "grants": "READING GRANTS ON FILE",
    "record": "EVENT RECORD, APPEND-ONLY",
}


def _grant_end(text: str) -> date | None:
    return None if text.lower().startswith("open") else parse_date(text.split(maxsplit=1)[1])


_STREAM = choice(*STREAMS)
_DESK = matching(r"\w[\w-]{0,20}", "a desk's number")
_GRANT_END = matching(
    rf"open[\s-]?ended|(?:to|through|until)\s{DATE_PATTERN}",
    "'open-ended', or 'to' and a date",
    _grant_end,
)

_ORDER = rf"(?P<order>{ID.pattern})"
_LINE = rf"line (?P<line>L[0-9]{{1,6}}) of {_ORDER}"
_MONEY = AMOUNT.spaced
_SUM = rf"(?P<sum>{_MONEY})"
_STATUS = "|".join(status.replace("-", "[- ]") for status in STATUSES)
_ACTS = {
    "billed": rf"{_LINE} is billed at {_SUM} on invoice {ID.pattern}",
    "corrected": rf"{_LINE} is corrected to {_SUM} from (?P<was>{_MONEY})",
    "voided": rf"{_LINE} is voided,? and {_SUM} comes off",
    "credited": rf"credit memo {ID.pattern} for {_SUM} is raised against {_LINE}",
    "marked": rf"{_ORDER} is marked (?P<status>{_STATUS})",
}
# No more of an id or a figure follows an act.
_ACT_END = r"(?=[.,;:]?(?:$|\s(?![.,]?[0-9][0-9.,]*(?:[.,]\s|\.?$)))|(?:--|[—(])[a-z]{2})"
_QUESTIONS = {
    "BILLED-TOTAL": r"\bbilled total\b",
    "LINE-AMOUNT": r"\bline (L[0-9]{1,6})(?=,? [a-z(]|$)",
    "NET-AFTER-CREDITS": r"\bnet\b",
    "ORDER-STATUS": r"\bstatus\b",
}


def parse(text: str) -> Packet:
    parts = split_sections(text, HEADINGS, headers=(TOP, "question"))
    head = parts["question"]
    subject = labelled(head, "Subject", ID).value.upper()
    question, line = _question(head, subject)
    grants = read_rows(
        parts["grants"], ID, "desk", _DESK, _STREAM, "from", DATE, _GRANT_END, REST, uniform=True
    )
    entries = read_rows(parts["record"], ID, DATE, DATE, _STREAM, NOTE, at_least=1, uniform=True)
    unique([*grants, *entries])  # Either may anchor a caveat.
    desk = labelled(head, "Asked by", "desk", _DESK)
    for grant in grants:
        # A grant to another desk counts for nothing, so a slip in either would lose it.
        if grant[1].isdigit() != desk.value.isdigit():
            both = f"desk {grant[1]} is not written like desk {desk.value} on line {desk.number}"
            raise InputError(f"{both}; correct one of them", line=grant.number)
    return Packet(
        subject=subject,
        question=question,
        line=line,
        as_of=labelled(head, "As of", DATE).value,
        desk=desk.value,
        taken=labelled(head, "Record taken", DATE).value,
        grants=tuple(map(_grant, grants)),
        entries=tuple(_entry(row, subject) for row in entries),
    )


def _question(head: Section, subject: str) -> tuple[str, str]:
    row = labelled(head, "Asked", REST, unless=("Asked by",))
    asked = row.value
    # A wrapped question runs on to its question mark.
    below = [line.text.strip() for line in head.lines if line.number > row.number][:3]
    if "?" not in asked and "?" in (longer := " ".join([asked, *below])):
        asked = longer
    asked = fold_hyphens(" ".join(asked.partition("?")[0].split()))
    found = {name: m for name, words in _QUESTIONS.items() if (m := re.search(words, asked, re.I))}
    if len(found) != 1:
        wanted = "the billed total, the amount on a line, the net after credits or the status"
        raise InputError(f"{shown(asked)} must ask for just one of {wanted}", line=row.number)
    series = re.escape(subject.rstrip("0123456789"))
    for order in re.findall(rf"\b{series}[0-9]+\b", asked.upper()):
        if order != subject:
            raise InputError(f"this asks about {order}, not {subject}", line=row.number)
    ((name, match),) = found.items()
    return name, match[1].upper() if match.groups() else ""


def _grant(row: Row) -> Grant:
    id, desk, stream, start, end, _ = row.values
    if end and end < start:
        raise InputError(f"the grant {id} ends before it starts", line=row.number)
    return Grant(id.upper(), desk, stream, start, end)


def _entry(row: Row, subject: str) -> Entry:
    id, recorded, effective, stream, note = row.values
    text = " ".join(filter(None, (note, *row.notes)))
    with at_line(row.number):
        verb, match = _act(id, text)
        said = match.groupdict()
        if STREAM_OF_VERB[verb] != stream:
            raise InputError(f"{id} is filed under {stream}, but belongs to {STREAM_OF_VERB[verb]}")
        if said["order"].upper() != subject:
            raise InputError(f"{id} is about {said['order']}, and the subject is {subject}")
        parse_cents(said.get("was", "0"))
        return Entry(
            id=id.upper(),
            recorded=recorded,
            effective=effective,
            verb=verb,
            act=text[: match.end()],
            tail=text[match.end() :],
            line=said.get("line", "").upper(),
            cents=parse_cents(said.get("sum", "0")),
            status=said.get("status", "").upper().replace(" ", "-"),
        )


def _act(id: str, text: str) -> tuple[str, re.Match[str]]:
    opening = fold_hyphens(text[:400])
    for verb, pattern in _ACTS.items():
        if match := re.match(rf"{pattern}{_ACT_END}", opening, re.IGNORECASE):
            return verb, match
    acts = "a billing, a correction, a void, a credit memo or a marking"
    raise InputError(f"the text of {id} must open with {acts}, and it reads {shown(text)}")
