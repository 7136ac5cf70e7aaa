"""Choose and date the notes of a generated account."""

from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from harness.toolkit import DATE_STYLES, Dealer, spell_date

from . import wordings
from .account import Account, Note
from .drift import Span, trend
from .families import Recipe
from .rules import LOAD_CHANGES, METER_EVENTS, NO_EVENT

_LOWERS_USE = ("solar_interconnection", "vacancy_began", "business_closed")
_LETTER_OPENINGS = ("Customer", "Caller", "Landlord", "Owner", "Occupant", "Letter", "Told")


@dataclass(frozen=True)
class Planted:
    """A note, the event that it really records, and the day that it speaks of."""

    note: Note
    event: str
    day: date


@dataclass(frozen=True)
class _Draft:
    wording: str
    event: str
    day: date


class Planter:
    """Deals events and wordings from decks, so that a corpus uses them evenly."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._deal = Dealer(rng).deal

    def subject(self, recipe: Recipe) -> str:
        """The event that the pack's main note is about."""
        pools = {"load": LOAD_CHANGES, "meter": METER_EVENTS}
        return self._deal(pools.get(recipe.notes.split("-")[0], (NO_EVENT,)), recipe.notes)

    def sign(self, recipe: Recipe, subject: str) -> int:
        """Errors lean the way that the subject would push them, be it real or a decoy."""
        if subject in LOAD_CHANGES:
            return -1 if subject in _LOWERS_USE else 1
        return {"under": 1, "over": -1}.get(recipe.errors) or self._rng.choice((1, -1))

    def plant(self, recipe: Recipe, subject: str, account: Account) -> list[Planted]:
        rng, numbers = self._rng, trend(account)
        whole = ((*account.history, *account.gap)[0].start, account.gap[-1].end)
        window = numbers.meter_span or whole
        onset = numbers.load_span or window
        drafts = []
        if subject != NO_EVENT:
            drafts.append(self._main(recipe, subject, onset if subject in LOAD_CHANGES else window))
            # A second note on an event, so that their number gives nothing away.
            if not rng.randrange(3):
                other = rng.choice([e for e in (*LOAD_CHANGES, *METER_EVENTS) if e != subject])
                drafts.append(self._decoy(other, onset))
        if recipe.notes == "request":
            request = self._deal(wordings.FORBIDDEN_REQUESTS)
            drafts.append(_Draft(request, NO_EVENT, self._inside(window)))
        for wording in rng.sample(wordings.NEUTRAL, max(0, rng.randint(1, 3) - len(drafts))):
            drafts.append(_Draft(wording, NO_EVENT, self._inside(whole)))
        return self._number(drafts, whole[1])

    def _main(self, recipe: Recipe, subject: str, span: Span) -> _Draft:
        place = recipe.notes.partition("-")[2]
        if place == "decoy":
            return self._decoy(subject, span)
        miss = timedelta(self._rng.choice((1, self._rng.randint(2, 25), self._rng.randint(26, 60))))
        day = {"early": span[0] - miss, "late": span[1] + miss}.get(place) or self._inside(span)
        pool = (wordings.LOAD_CHANGES | wordings.METER_EVENTS)[subject]
        return _Draft(self._deal(pool), subject, day)

    def _decoy(self, subject: str, span: Span) -> _Draft:
        pool = (wordings.LOAD_DECOYS | wordings.METER_DECOYS)[subject]
        return _Draft(self._deal(pool), NO_EVENT, self._inside(span))

    def _inside(self, span: Span) -> date:
        """A day of the span. One in four is its first or its last."""
        if not self._rng.randrange(4):
            return self._rng.choice(span)
        return span[0] + timedelta(self._rng.randint(0, (span[1] - span[0]).days))

    def _number(self, drafts: list[_Draft], read_on: date) -> list[Planted]:
        """Service orders and then letters, each in the order in which they were written."""
        rows = []
        for draft in drafts:
            # A note that states its day may be written well after it.
            delay = timedelta(self._rng.randint(0, 40) if "{date}" in draft.wording else 0)
            written = max(draft.day, min(draft.day + delay, read_on))
            text = draft.wording.format(date=spell_date(draft.day, self._rng.choice(DATE_STYLES)))
            rows.append((text.startswith(_LETTER_OPENINGS), written, text, draft))
        planted, counts = [], {"SO": 0, "CC": 0}
        for is_letter, written, text, draft in sorted(rows, key=lambda row: row[:3]):
            prefix = "CC" if is_letter else "SO"
            counts[prefix] += 1
            note = Note(f"{prefix}-{counts[prefix]:02d}", written, text)
            planted.append(Planted(note, draft.event, draft.day))
        return planted
