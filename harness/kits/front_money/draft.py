"""An account under construction: a clean one, and the means to plant things in it."""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from random import Random

from harness.toolkit import DATE_STYLES, Dealer, add_months, format_cents, spell_date

from .rules import CAGE, LEDGER, PATRON_TYPES, SOURCES, Source

HOUSE_TYPES = ("FEE", "INTEREST", "SWEEP", "STATEMENT", "REINDEX")
# The least and most of each type, and the step between, in cents.
_SIZES = {
    "DEPOSIT": (50_000, 600_000, 5_000),
    "WITHDRAWAL": (20_000, 180_000, 5_000),
    "DRAW": (20_000, 180_000, 10_000),
    "RETURN": (10_000, 120_000, 2_500),
    "FEE": (1_000, 6_000, 500),
    "INTEREST": (150, 2_400, 1),
    "SWEEP": (5_000, 40_000, 2_500),
}
_MEMOS = {
    "DEPOSIT": ("cash in", "bank draft", "by wire"),
    "WITHDRAWAL": ("cash out", "by check", "front cage"),
    "DRAW": ("pit two", "baccarat", "dice table"),
    "RETURN": ("chips back", "end of play"),
    "FEE": ("upkeep", "safekeeping"),
    "INTEREST": ("accrued",),
    "SWEEP": ("to hotel folio",),
    "STATEMENT": ("mailed",),
    "REINDEX": ("file upkeep",),
}


@dataclass(frozen=True)
class Planted:
    """A note, and its plain meaning as the key records it."""

    text: str
    meaning: dict[str, str]


@dataclass(kw_only=True, eq=False)
class Entry:
    source: Source
    ref: str
    day: date
    type: str
    cents: int
    desk: str
    memo: str = ""
    note: Planted | None = None


@dataclass(kw_only=True)
class Draft:
    """Every movement starts on both sources, agreeing, and without a note."""

    dealer: Dealer
    start: date
    end: date
    window_days: int
    de_minimis: int
    opening: int
    first_ref: int
    case: str
    entries: list[Entry] = field(default_factory=list)
    notes: list[Planted] = field(default_factory=list)

    @classmethod
    def blank(cls, dealer: Dealer) -> "Draft":
        rng = dealer.rng
        start = add_months(date(2025, 10, 1), rng.randrange(9))
        return cls(
            dealer=dealer,
            start=start,
            end=add_months(start, 3) - timedelta(1),
            window_days=rng.choice((30, 45, 60)),
            de_minimis=rng.choice((10_000, 25_000, 50_000)),
            opening=rng.randrange(600_000, 990_000, 2_500),
            first_ref=rng.randrange(1_001, 8_900),
            case=f"CS-{rng.randrange(100, 1_000)}",
        )

    @property
    def rng(self) -> Random:
        return self.dealer.rng

    def before_end(self, days: int) -> date:
        return self.end - timedelta(days)

    def between(self, first: date, last: date) -> date:
        return first + timedelta(self.rng.randint(0, (last - first).days))

    def recent_day(self) -> date:
        """A day on which patron activity keeps the account awake."""
        return self.before_end(self.rng.randrange(self.window_days - 1))

    def idle_day(self) -> date:
        return self.before_end(self.window_days + self.rng.randint(1, 9))

    def late_day(self) -> date:
        return self.end + timedelta(self.dealer.deal((1, 3, 8)))

    def add(self, day: date, types: tuple[str, ...] = PATRON_TYPES) -> dict[Source, Entry]:
        """A movement on both sources. Add them in order of date, since references count up."""
        rng = self.rng
        type_ = rng.choice(types)
        used = len({entry.ref for entry in self.entries})
        cage = Entry(
            source=CAGE,
            ref=f"FMC-{self.first_ref + used}",
            day=day,
            type=type_,
            cents=rng.randrange(*_SIZES[type_]) if type_ in _SIZES else 0,
            desk=f"W-0{rng.randint(1, 6)}",
            memo=rng.choice(_MEMOS[type_]),
        )
        batch = f"B-{100 + (day - self.start).days:04d}"
        ledger = replace(cage, source=LEDGER, desk=batch, memo="")
        self.entries += [cage, ledger]
        return {CAGE: cage, LEDGER: ledger}

    def either(self, pair: dict[Source, Entry]) -> Entry:
        return pair[self.dealer.deal(SOURCES)]

    def repeat(self, entry: Entry) -> Entry:
        again = replace(entry)
        self.entries.insert(self.entries.index(entry) + 1, again)
        return again

    def word(
        self, pool: tuple[str, ...], means: str = "nothing", *, on: date | None = None, fee: int = 0
    ) -> Planted:
        """A note from the pool. A figure enters its meaning only if the wording prints it."""
        wording = self.dealer.deal(pool)
        day = on or self.end
        text = wording.format(
            date=spell_date(day, self.rng.choice(("iso", "iso", *DATE_STYLES))),
            fee=self.rng.choice(("", "$")) + format_cents(fee),
            other=f"FMC-{self.first_ref - 1}",
            case=self.case,
        )
        figures = {"date": day.isoformat(), "fee": format_cents(fee), "case": self.case}
        printed = {name: value for name, value in figures.items() if f"{{{name}}}" in wording}
        return Planted(text, {"means": means, **(printed if means != "nothing" else {})})
