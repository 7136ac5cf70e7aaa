"""The free arms. The word lists come from the rulebook and the trade, not from the corpus."""

import re
from typing import Any

from harness import Ask, Floor, Pack
from harness.toolkit import affirms, format_cents, sentences, words

from .claims import claims
from .invoice import DESK_CHECKS, Invoice
from .questions import STANDS
from .readings import contract_fields, reader, readings_after
from .rules import EXCEPTIONS, RECONCILED, UNDEFINED, WRONG_COUNT, WRONG_RATE

DESK_EXCEPTIONS = dict(zip(DESK_CHECKS, (UNDEFINED, WRONG_RATE, WRONG_COUNT), strict=True))


def _any_of(phrases: str) -> re.Pattern[str]:
    return words(*phrases.split(","))


_SAYS = {
    "removed": _any_of(
        "revers*, void*, re-run, rerun, re-ran, reran, run again, ran again, backed out, back out,"
        "duplicate*, resubmitted, reprocessed, replayed, replaced, superseded, removed, purged,"
        "rolled back, cancelled, canceled, struck, deleted, excluded"
    ),
    "released": _any_of(
        "releas*, lifted, cleared, freed, unblocked, off hold, posted, now counts, now billable"
    ),
    "deferred": _any_of(
        "defer*, postpon*, delay*, pushed, put back, put off, moved, slip*, rescheduled, held over"
    ),
    "withdrawn": _any_of(
        "withdr*, replac*, supersed*, pulled, revoked, recalled, in its place, in place of"
    ),
    "retired": _any_of(
        "retir*, discontinu*, abolish*, withdrawn, sunset*, ceased, ended, removed, eliminated,"
        "dropped, no longer, deleted, decommissioned"
    ),
    "rescinded": _any_of(
        "rescind*, rescission, withdr*, revok*, retract*, annul*, cancels, cancelled, canceled,"
        "void*, reversed, recalled, struck, in error, disregard*"
    ),
}
_NOT_DONE = _any_of(
    "propos*, request*, ask*, pending, await*, declin*, refus*, reject*, denied, turned down,"
    "consider*, draft, consult*, under review, might, could, would, if, whether, plan*, intend*,"
    "suggest*, recommend*, expect*, not yet, undone, reinstat*, restored, abandon*, called off,"
    "still held, still on hold, remains, stays, stands, unchanged, rumour*, rumor*"
)
_CALLED_OFF = _any_of("was cancelled, was canceled, been cancelled, been canceled, is cancelled")
_THE_ACT = _any_of("reversal, void of, release, deferral, withdrawal, retirement, rescission")
_WRONG_MONTH = _any_of("a later month, an earlier month, next month, following month")
# B is the batch or version that took over, so it is the other one that went.
_SUCCESSOR = _any_of(
    "as B, as batch B, by B, by batch B, with B, under B, B replaces, B supersedes, replacement B,"
    "B is the re-run, B is the rerun"
)


def _about_subject(ask: Ask) -> bool:
    return ask.question.name not in ("batch", "version") or not _SUCCESSOR.search(ask.text)


def by_words(ask: Ask) -> str:
    """The first choice whose vocabulary is in the note."""
    found = (c for c in ask.question.choices if c != STANDS and _SAYS[c].search(ask.text))
    return next(found, STANDS) if _about_subject(ask) else STANDS


def by_words_with_negation(ask: Ask) -> str:
    """As `by_words`, unless the act is negated, hedged, called off or for another month."""
    text = ask.text
    if not _about_subject(ask) or affirms(_NOT_DONE, text):
        return STANDS
    if any(_THE_ACT.search(said) and _CALLED_OFF.search(said) for said in sentences(text)):
        return STANDS
    if ask.question.name == "hold" and affirms(_WRONG_MONTH, text):
        return STANDS
    found = (c for c in ask.question.choices if c != STANDS and affirms(_SAYS[c], text))
    return next(found, STANDS)


def _desk(pack: Pack[Invoice]) -> dict[str, Any]:
    desk = pack.doc.desk
    named = {DESK_EXCEPTIONS[check] for check in desk.failed} | {desk.status}
    exceptions = [name for name in EXCEPTIONS if name in named]
    answer = {"recomputed_amount": format_cents(pack.doc.total), "exceptions": exceptions}
    if desk.status in (RECONCILED, *EXCEPTIONS):
        return answer | {"verdict": desk.status}
    return answer | ({"verdict": exceptions[0]} if exceptions else {})


def _modal(pack: Pack[Invoice]) -> dict[str, Any]:
    return contract_fields(pack.doc, readings_after(pack.doc))


def _vocab(pack: Pack[Invoice]) -> dict[str, Any]:
    chosen = [(claim, by_words(claim.ask)) for claim in claims(pack.doc)]
    return contract_fields(pack.doc, readings_after(pack.doc, chosen))


desk = Floor("desk", _desk, role="incumbent", about="the desk's printed check, with no readings")
modal = Floor("modal", _modal, about="columns and dates only; it reads no note")
vocab = Floor("vocab", _vocab, about="a word list over the notes")
vocab_dated = reader.floor(
    "vocab-dated", by_words_with_negation, about="the word list, with negations and the AS AT test"
)
