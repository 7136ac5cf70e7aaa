"""Print an account as a pack."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from harness.toolkit import MONTH_NAMES, format_scaled, spell_month

from .account import Account, Cycle
from .drift import error
from .parse import HEADINGS
from .rules import RATE_PLACES, Tariff


@dataclass(frozen=True)
class Cover:
    """What a pack prints about its account that no rule reads."""

    file: str
    number: str = "1000-10000"
    premise: str = "1 Weir Lane"
    meter: str = "MT-10000"


def render(account: Account, cover: Cover) -> str:
    sections = {
        "account": _service_point(account, cover),
        "tariff": _tariff(account.tariff),
        "rule": _rule(account),
        "history": _history(account),
        "gap": _gap(account),
        "orders": _notes(account, letters=False),
        "letters": _notes(account, letters=True),
        "panel": _panel(account),
    }
    lines = ["OSIER VALLEY ELECTRIC", "ACCOUNT FILE -- ESTIMATED READ TRUE-UP PACK"]
    lines += [f"File {cover.file}", "=" * 76]
    for name, body in sections.items():
        lines += ["", HEADINGS[name], *(f"  {line}" for line in body)]
    return "\n".join([*lines, "", f"END OF FILE {cover.file}", ""])


def _pair(label: str, value: object) -> str:
    return f"{label:<43}  {value}"


def _service_point(account: Account, cover: Cover) -> Iterator[str]:
    yield _pair("Account", cover.number)
    yield _pair("Premise", cover.premise)
    yield _pair("Rate class", "Residential")
    yield _pair("Meter", cover.meter)
    yield _pair("Register", f"{account.digits} digits, rolls at {10**account.digits - 1}")
    yield _pair("Trailing 12-month average cycle consumption", f"{account.average} kWh")


def _tariff(tariff: Tariff) -> Iterator[str]:
    def rate(value: int) -> str:
        return f"{format_scaled(value, RATE_PLACES)} c/kWh"

    first, last = (MONTH_NAMES[tariff.summer[end] - 1][:3] for end in (0, -1))
    yield _pair("Customer charge, per cycle", "$11.95")
    yield _pair(f"Tier 1, first {tariff.sizes[0]} kWh", rate(tariff.rates[0]))
    yield _pair(f"Tier 2, next {tariff.sizes[1]} kWh", rate(tariff.rates[1]))
    yield _pair(f"Tier 3, above {sum(tariff.sizes)} kWh", rate(tariff.rates[2]))
    yield _pair(f"Summer adder, Tier 3 only ({first}-{last})", f"+{rate(tariff.adder)}")


def _rule(account: Account) -> Iterator[str]:
    opened = (*account.history, *account.gap)[0].start
    yield "Rule           EMP-2026, prior-year profile"
    yield f"Set on         {opened - timedelta(700)}"
    yield f"Last reviewed  {opened - timedelta(200)}"


def _cycle(cycle: Cycle) -> str:
    return f"{cycle.id}   {spell_month(cycle.end)}  {cycle.start}..{cycle.end}"


def _history(account: Account) -> Iterator[str]:
    yield "id      cycle    period                  estimated   actual   signed   signed"
    yield "                                               kWh      kWh      kWh      pct"
    for cycle in account.history:
        tenths = error(cycle.estimated, cycle.actual)
        percent = ("+" if tenths >= 0 else "") + format_scaled(tenths, 1) if cycle.actual else "--"
        kwh = f"{cycle.estimated:>9}  {cycle.actual:>7}  {cycle.actual - cycle.estimated:>+7}"
        yield f"{_cycle(cycle)}  {kwh}  {percent:>7}"


def _gap(account: Account) -> Iterator[str]:
    def dials(reading: int) -> str:
        return str(reading % 10**account.digits).zfill(account.digits)

    register = account.old_register
    yield f"Last actual read   {account.gap[0].start - timedelta(1)}   register {dials(register)}"
    yield "Cycles billed on an ESTIMATED read since that read:"
    yield "id      cycle    period                  days  estimated   billed"
    yield "                                                register      kWh"
    for cycle in account.gap:
        register += cycle.estimated
        yield f"{_cycle(cycle)}  {cycle.days:>4}  {dials(register):>9}  {cycle.estimated:>7}"
    yield f"New actual read    {account.gap[-1].end}   register {dials(account.new_register)}"
    yield _pair("Billed on estimates over the gap, total", f"{account.billed} kWh")


def _notes(account: Account, *, letters: bool) -> Iterator[str]:
    notes = [note for note in account.notes if note.id.startswith("CC") == letters]
    yield from [f"{note.id}   {note.day}  {note.text}" for note in notes] or ["None on file."]


def _panel(account: Account) -> Iterator[str]:
    kwh, flag = account.panel.adjustment_kwh, account.panel.drift_flag
    yield _pair("BS-01   Estimated-read true-up flag", "OPEN")
    yield _pair("BS-02   System adjustment, uncorrected", "--" if kwh is None else f"{kwh:+} kWh")
    yield _pair("BS-03   System estimation-drift flag", "SET" if flag else "NOT SET")
