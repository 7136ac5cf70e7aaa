"""For the generator: write a note, add the rows that it speaks of, and record what it means."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from random import Random

from harness.toolkit import DATE_STYLES, Dealer, add_months, spell_date

from . import wordings
from .books import Books
from .invoice import HELD, POSTED
from .render import COMPILED_AFTER_DAYS

REVERSAL, RERUN, RELEASE = "batch_reversed", "batch_rerun", "hold_released"
DEFERRAL, REPLACEMENT = "version_deferred", "version_replaced"
RETIREMENT, RESCISSION = "code_retired", "correction_rescinded"
ON_ACTIVITY = (REVERSAL, RERUN, RELEASE)
ASIDES = {
    "neutral": ("Billing", wordings.NEUTRAL),
    "urges_payment": ("Treasury", wordings.URGE_PAYMENT),
    "asks_short_pay": ("Treasury", wordings.ASK_SHORT_PAY),
    "other_window": ("Billing", wordings.OTHER_DISPUTE_WINDOW),
}
_CHOICES = {
    REVERSAL: "removed",
    RERUN: "removed",
    RELEASE: "released",
    DEFERRAL: "deferred",
    REPLACEMENT: "withdrawn",
    RETIREMENT: "retired",
    RESCISSION: "rescinded",
}


@dataclass(frozen=True)
class Planted:
    """A note, its plain meaning, and the right choice for each subject that it acts on."""

    text: str
    meaning: dict[str, str]
    choices: dict[str, str] = field(default_factory=dict)


class Planter:
    """Deals each pool of wordings evenly over one corpus."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self._deal = Dealer(rng).deal

    def aside(self, kind: str) -> Planted:
        desk, pool = ASIDES[kind]
        text = self._deal(pool).format(days=self.rng.choice((10, 15, 30, 60, 90)))
        return Planted(f"{desk}: {text}", {"event": "none", "kind": kind})

    def event(
        self, books: Books, kind: str, *, real: bool, late: bool = False, in_time: bool = True
    ) -> Planted:
        """A real wording or a decoy.

        `late` dates it after AS AT. Without `in_time`, a retirement or a replacement starts after
        the month's first day.
        """
        rng = self.rng
        wording = self._deal(wordings.CONTRASTS[kind][0 if real else 1])
        subject, ids, starts = self._stage(books, kind, in_time)
        on = books.as_at + timedelta(
            rng.randint(1, COMPILED_AFTER_DAYS) if late else -rng.randint(0, 5)
        )
        style = rng.choice(("iso", "iso", *DATE_STYLES))
        in_wording = "{date}" in wording and kind != RETIREMENT
        dateline = not in_wording and (late or rng.random() < 0.4)
        desk = "Clearing" if kind in ON_ACTIVITY else "Network bulletin"
        days = {"date": on} | {("date" if kind == RETIREMENT else n): d for n, d in starts.items()}
        body = wording.format(**ids, **{name: spell_date(day, style) for name, day in days.items()})
        text = f"{desk}, {spell_date(on, style)}: {body}" if dateline else f"{desk}: {body}"
        if not real:
            return Planted(text, {"event": "none", "kind": f"{kind}_decoy"})
        dates = starts | ({"on": on} if in_wording or dateline else {})
        meaning = {"event": kind, **ids, **{name: str(day) for name, day in dates.items()}}
        return Planted(text, meaning, {subject: _CHOICES[kind]})

    def _stage(
        self, books: Books, kind: str, in_time: bool
    ) -> tuple[str, dict[str, str], dict[str, date]]:
        """The subject of an event, the ids that its wording takes, and the start that it sets."""
        rng, month, current = self.rng, books.month, books.current
        later = add_months(month, rng.randint(1, 3))
        if kind in ON_ACTIVITY:
            batch = books.add_batch(HELD if kind == RELEASE else POSTED)
            other = {"other": books.add_twin(batch).batch} if kind == RERUN else {}
            return batch.id, {"batch": batch.batch, **other}, {}
        if kind == DEFERRAL:
            return current.id, {"version": current.id}, {"until": later}
        if kind == REPLACEMENT:
            ids = {"version": current.id, "replacement": f"FS-2026.{rng.randint(5, 8)}"}
            start = rng.choice((current.effective, month)) if in_time else later
            return current.id, ids, {"effective": start}
        if kind == RETIREMENT:
            code = rng.choice(books.codes)
            start = rng.choice((current.effective, month)) if in_time else month + timedelta(14)
            return code, {"code": code}, {"effective": start}
        row = books.add_correction(rng.choice((current.effective, month)))
        return row.id, {"row": row.id, "bulletin": row.source.split()[1]}, {}
