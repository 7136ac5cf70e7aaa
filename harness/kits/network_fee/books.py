"""For the generator: one acquirer's month of schedules and activity, added to as notes need."""

from datetime import date, timedelta
from random import Random
from typing import NamedTuple

from harness.toolkit import add_months, month_end

from .invoice import PER_ITEM, PERCENT, POSTED, Activity, Desk, FeeRow, Invoice, Rate, Version
from .rules import RECONCILED


class Fee(NamedTuple):
    number: int
    description: str
    driver: str
    source: str
    unit: str
    typical_rate: int
    typical_quantity: int


FEES = (
    Fee(101, "Home authorization", "AUTH-DOM", "switch", PER_ITEM, 210, 90_000),
    Fee(102, "Foreign authorization", "AUTH-XB", "switch", PER_ITEM, 560, 8_000),
    Fee(201, "Clearing record", "CLR-DOM", "clearing", PER_ITEM, 95, 80_000),
    Fee(301, "Home assessment", "VOL-DOM", "clearing", PERCENT, 1_150, 900_000),
    Fee(302, "Foreign assessment", "VOL-XB", "clearing", PERCENT, 6_200, 90_000),
    Fee(305, "Network access", "VOL-DOM", "clearing", PERCENT, 240, 900_000),
    Fee(401, "Chargeback handling", "CHBK", "disputes", PER_ITEM, 42_000, 160),
    Fee(501, "Account check", "VERIFY", "switch", PER_ITEM, 330, 9_000),
)


class Books:
    """Two loaded versions, `prior` and `current`, and a POSTED batch or two for each driver."""

    def __init__(self, rng: Random, prefix: str, youngest: int) -> None:
        """`current` took effect at least `youngest` months before the billing month."""
        self.rng = rng
        self.month = date(2026, rng.randint(4, 9), 1)
        self.last = month_end(self.month)
        self.as_at = self.last + timedelta(rng.randint(7, 12))
        self._numbers = rng.sample(range(100, 1000), 80)
        self.catalogue = {f"{prefix}-{fee.number}": fee for fee in FEES}
        self.codes = sorted(rng.sample(list(self.catalogue), rng.choice((3, 3, 4))))
        self.versions: list[Version] = []
        self.rows: list[FeeRow] = []
        self.activity: list[Activity] = []
        self.prior = self.add_version(date(2026, 1, 1), loaded=True)
        self.current = self.add_version(
            add_months(self.month, -rng.randint(youngest, 2)), loaded=True
        )
        for version in (self.prior, self.current):
            for code in self.codes:
                self.add_row(version, code, version.effective, f"{version.id} schedule")
        for code in {self.catalogue[code].driver: code for code in self.codes}.values():
            middle = self.month + timedelta(14)
            halves = [(self.month, middle), (middle + timedelta(1), self.last)]
            for dates in halves if rng.random() < 0.2 else [(self.month, self.last)]:
                self._add_activity(code, dates, self._quantity(code, 40, 110), POSTED)

    def invoice(self) -> Invoice:
        """The books so far, with nothing billed."""
        return Invoice(
            month=self.month,
            as_at=self.as_at,
            versions=tuple(self.versions),
            rows=tuple(self.rows),
            activity=tuple(sorted(self.activity, key=lambda row: (row.driver, row.dates, row.id))),
            lines=(),
            desk=Desk((), RECONCILED),
            notes=(),
        )

    def add_version(self, effective: date, *, loaded: bool) -> Version:
        self.versions.append(Version(f"FS-2026.{len(self.versions) + 1}", effective, loaded))
        return self.versions[-1]

    def fresh_rate(self, code: str) -> Rate:
        """A rate that no row has for this code."""
        fee = self.catalogue[code]
        taken = {row.rate.value for row in self.rows if row.code == code}
        values = (fee.typical_rate * percent // 100 for percent in range(86, 116, 2))
        return Rate(fee.unit, self.rng.choice([value for value in values if value not in taken]))

    def add_row(self, version: Version, code: str, effective: date, source: str) -> FeeRow:
        name, driver = f"FSR-{self._numbers.pop()}", self.catalogue[code].driver
        rate = self.fresh_rate(code)
        self.rows.append(FeeRow(name, version.id, code, driver, rate, effective, source))
        return self.rows[-1]

    def add_correction(self, effective: date) -> FeeRow:
        """A correction to the current version, on a code that has none yet if there is one."""
        corrected = {row.code for row in self.rows if row.correction}
        code = self.rng.choice([c for c in self.codes if c not in corrected] or self.codes)
        source = f"bulletin NB-{self._numbers.pop()} correction"
        return self.add_row(self.current, code, effective, source)

    def add_batch(self, status: str) -> Activity:
        """One day's batch."""
        code, day = self.rng.choice(self.codes), self.month + timedelta(self.rng.randint(2, 27))
        return self._add_activity(code, (day, day), self._quantity(code, 2, 6), status)

    def add_twin(self, batch: Activity) -> Activity:
        """A POSTED batch that looks like a re-run of this one, whether or not it is."""
        code = next(code for code in self.codes if self.catalogue[code].driver == batch.driver)
        quantity = batch.quantity + 100 * self.rng.randint(0, 2)
        return self._add_activity(code, batch.dates, quantity, POSTED)

    def _quantity(self, code: str, low: int, high: int) -> int:
        """Between two percentages of a typical month."""
        fee = self.catalogue[code]
        hundredths = self.rng.randint(fee.typical_quantity * low, fee.typical_quantity * high)
        return hundredths if fee.unit == PERCENT else hundredths // 100 * 100

    def _add_activity(
        self, code: str, dates: tuple[date, date], quantity: int, status: str
    ) -> Activity:
        fee = self.catalogue[code]
        name, batch = f"ACT-{self._numbers.pop()}", f"AB-7{self._numbers.pop()}"
        self.activity.append(Activity(name, fee.driver, batch, dates, fee.source, quantity, status))
        return self.activity[-1]
