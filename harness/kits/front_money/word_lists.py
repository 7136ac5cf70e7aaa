"""The `rules` floor's answer to each closed question, from the trade's vocabulary."""

import re
from collections.abc import Callable
from functools import lru_cache

from harness import Ask
from harness.toolkit import affirms, negated, words

from .mentions import AMOUNT
from .questions import ABSENT, AUTHORISED, DISPUTE, FEE, LINE


def _any(phrases: str) -> re.Pattern[str]:
    return words(*phrases.split(","))


_CLAUSE = re.compile(r"[.;:]\s|,?\s(?:but|however)\s")
_UNREAL = _any(
    "ask*, request*, want*, propos*, suggest*, recommend*, pending, await*, if, whether, would,"
    "may, might, could, should, will, to be, consider*, threat*, plan*, intend*, expect*,"
    "suspect*, thought, feared, almost, nearly, offer*, please"
)
_REFUSED = _any("refus*, declin*, denied, reject*, turned down, not approved, unfounded, abandon*")
_DONE = _any("done, approved, granted, carried out, actioned, confirmed")
_VOID = _any(
    "void*, revers*, backed out, back out, backed it out, cancel*, struck, stricken, annul*,"
    "rescind*, nullif*, deleted, rolled back, written back, crossed out, taken off, called off"
)
_NEVER_MOVED = _any("no money moved, no cash changed hands, no funds moved, never went through")
_UNDONE = _any(
    "reinstat*, restor*, undone, undid, re-post*, repost*, put back, lifted, overturn*, stands,"
    "still live, remains live, still valid, still good, void was reversed, void was cancelled,"
    "void was withdrawn, reversal was reversed, reversal was cancelled, reversal was voided"
)
_ELSEWHERE = _any("a different line, another line, another reference, another ref, other line")
_THIS = _any("this line, this one, this entry, this row, replaced by, in favour of, duplicate of")
_TOO_LATE = re.compile(r"\bafter (?:the )?(?:period|close|cut-?off|quarter.end)|next period", re.I)
_MISPOSTED = re.compile(
    r"\bmis-?(?:post|book|appl|alloc)\w*|\b(?:some|any)(?:one|body) else|\bnamesake"
    r"|\b(?:another|other|different|wrong|incorrect) (?:\w+ )?"
    r"(?:patron|account|player|customer|guest)",
    re.IGNORECASE,
)
_PUT_RIGHT = _any("corrected, moved back, put right, rebooked, correct account, right account")
_FEE = _any("fee*, charge*, commission, gross, net, deduct*, withh*, less")
_NO_FEE = _any("waiv*, refund*, no fee, no charge, not charged, not deducted, not taken")
_ABSENT = _any(
    "absen*, not present, not on property, not on site, not there, not here, not in attendance,"
    "off property, off-property, off site, away, abroad, without the patron, no patron, behalf,"
    "had left, unattended, automatic*, back office, back-office, by the cage, cage-initiated"
)
_CAME = _any(
    "in person, came, present, attended, visit*, appeared, walked in, stopped by, on site,"
    "at the window, at the cage, at the counter, on property"
)
_AUTHORISED = _any("authori*, approv*, sign*, consent*, agreed, instruct*, requested, initial*")
_PATRON = _any("patron*, guest, player, customer, account holder, he, she, they")
_REMOTE = _any("phone*, telephone*, email*, e-mail*, letter, behalf")
_DISPUTE = _any("disput*, contest*, challeng*, chargeback, formal complaint, claim")
_INQUIRY = _any("inquir*, enquir*, query, question")
_ENDED = _any(
    "resolved, withdrawn, withdrew, closed, settled, dropped, dismissed, concluded, ended"
)
_STILL_OPEN = _any("reopened, re-opened, still open, remains open, stays open, unresolved, ongoing")


def _reports(pattern: re.Pattern[str], clause: str) -> bool:
    """Whether the clause states the thing as a fact: not negated, and not merely mooted."""
    mooted = _UNREAL.search(clause)
    for match in pattern.finditer(clause):
        wished = mooted and mooted.start() < match.end() + 12 and not affirms(_DONE, clause)
        if not wished and not negated(clause, match.start()):
            return True
    return False


def _clauses(pattern: re.Pattern[str], note: str) -> list[str]:
    return [clause for clause in _CLAUSE.split(note) if _reports(pattern, clause)]


def _line(note: str) -> str:
    voids = [c for c in _clauses(_VOID, note) if _THIS.search(c) or not _ELSEWHERE.search(c)]
    kept = _clauses(_UNDONE, note) or affirms(_REFUSED, note) or _TOO_LATE.search(note)
    if (voids or _NEVER_MOVED.search(note)) and not kept:
        return "voided"
    strayed = any(not _ELSEWHERE.search(clause) for clause in _clauses(_MISPOSTED, note))
    return "misposted" if strayed and not _clauses(_PUT_RIGHT, note) else "stands"


def _fee(note: str) -> str:
    stated = affirms(re.compile(re.escape(AMOUNT)), note) and _clauses(_FEE, note)
    return "yes" if stated and not affirms(_NO_FEE, note) else "no"


def _absent(note: str) -> str:
    came = any(_PATRON.search(clause) for clause in _clauses(_CAME, note))
    denied = _PATRON.search(note) and _CAME.search(note) and not affirms(_CAME, note)
    return "absent" if denied or (_clauses(_ABSENT, note) and not came) else "present"


def _authorised(note: str) -> str:
    both = _clauses(_CAME, note) and _clauses(_AUTHORISED, note) and _PATRON.search(note)
    return "yes" if both and not (affirms(_REMOTE, note) or affirms(_REFUSED, note)) else "no"


def _dispute(note: str) -> str:
    real = _clauses(_DISPUTE, note)
    if real and affirms(_STILL_OPEN, note):
        return "open"
    ends = [c for c in _clauses(_ENDED, note) if _DISPUTE.search(c) or not _INQUIRY.search(c)]
    if ends and (real or not _INQUIRY.search(note)):
        return "ended"
    return "open" if real else "none"


_READERS: dict[str, Callable[[str], str]] = {
    LINE.name: _line,
    FEE.name: _fee,
    ABSENT.name: _absent,
    AUTHORISED.name: _authorised,
    DISPUTE.name: _dispute,
}


@lru_cache(maxsize=4096)
def _read(question: str, note: str) -> str:
    return _READERS[question](note)


def word_list(ask: Ask) -> str:
    return _read(ask.question.name, ask.text)
