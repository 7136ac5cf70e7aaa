"""The procedure's figures. The engine and the rulebook's prose both take them from here."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from harness.toolkit import MONTH_NAMES, format_cents, format_scaled

ROLL_LIMIT = 3  # Times the trailing average, for each gap cycle.
REBILL_KWH = 50
REBILL_CENTS = 1500

WINDOW = 6
PERSISTENT_ROWS = 5
SWING_CHANGES = 2
# Errors are whole tenths of a percent.
PERSISTENT_MEDIAN = 80
SWING_SUM = 50
SWING_SIZE = 80

RATE_PLACES = 4  # Rates are whole ten-thousandths of a cent.

MeterEvent = Literal["meter_exchange", "register_reconfigured"]
LoadChange = Literal[
    "solar_interconnection",
    "new_tenant",
    "vacancy_ended",
    "vacancy_began",
    "pool_pump_installed",
    "ev_charger_installed",
    "business_closed",
]
METER_EVENTS: tuple[str, ...] = get_args(MeterEvent)
LOAD_CHANGES: tuple[str, ...] = get_args(LoadChange)
NO_EVENT = "none"


@dataclass(frozen=True)
class Tariff:
    """Three tiers, and what the top one costs extra in the summer months."""

    sizes: tuple[int, int] = (600, 600)
    rates: tuple[int, int, int] = (10_4300, 12_8700, 15_9400)
    adder: int = 2_1500
    summer: tuple[int, ...] = (6, 7, 8, 9)


DEFAULT_TARIFF = Tariff()


def _rulebook(tariff: Tariff) -> str:
    def rate(value: int) -> str:
        return format_scaled(value, RATE_PLACES).rstrip("0").rstrip(".")

    prose = Path(__file__).with_name("rulebook.md").read_text(encoding="utf-8")
    return prose.format(
        roll_limit=ROLL_LIMIT,
        **{f"rate_{tier}": rate(value) for tier, value in enumerate(tariff.rates, 1)},
        **{f"size_{tier}": value for tier, value in enumerate(tariff.sizes, 1)},
        adder=rate(tariff.adder),
        summer=f"{MONTH_NAMES[tariff.summer[0] - 1]} to {MONTH_NAMES[tariff.summer[-1] - 1]}",
        rebill_kwh=REBILL_KWH,
        rebill_amount=format_cents(REBILL_CENTS),
        window=WINDOW,
        meter_events=", ".join(METER_EVENTS),
        load_changes=", ".join(LOAD_CHANGES),
        persistent_rows=PERSISTENT_ROWS,
        persistent_median=format_scaled(PERSISTENT_MEDIAN, 1),
        swing_changes=SWING_CHANGES,
        swing_sum=format_scaled(SWING_SUM, 1),
        swing_size=format_scaled(SWING_SIZE, 1),
    )


RULEBOOK = _rulebook(DEFAULT_TARIFF)
