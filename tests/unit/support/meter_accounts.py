"""Small estimated-read accounts, built from just the figures that a test is about."""

from dataclasses import replace
from datetime import date, timedelta

from harness.kits.estimated_read import kit
from harness.kits.estimated_read.account import Account, ClosedCycle, Cycle, Note, Panel
from harness.kits.estimated_read.render import Cover, render
from harness.kits.estimated_read.rules import DEFAULT_TARIFF

RISING = (-20, -20, 100, 100, 100, 100)  # With an open error above zero, the run starts at TU-03.


def day(number):
    """Cycle n, from 1, runs from day 30(n - 1) to day 30n - 1."""
    return date(2025, 10, 1) + timedelta(number)


def account(errors=(), *, billed=(900,), used=1000, notes=(), old=20_000, **changes):
    """`errors` are in tenths of a percent, and each note is (id, day number, text)."""
    history = tuple(
        ClosedCycle(f"TU-{n + 1:02d}", day(30 * n), day(30 * n + 29), 1000 - error, 1000)
        for n, error in enumerate(errors)
    )
    gap = tuple(
        Cycle(f"GC-{n + 1 - len(errors):02d}", day(30 * n), day(30 * n + 29), kwh)
        for n, kwh in enumerate(billed, len(errors))
    )
    built = Account(
        digits=5,
        average=1000,
        tariff=DEFAULT_TARIFF,
        history=history,
        old_register=old,
        gap=gap,
        new_register=(old + used) % 100_000,
        notes=tuple(Note(id, day(number), text) for id, number, text in notes),
        panel=Panel(None, False),
    )
    return replace(built, **changes)


def printed(*args, **kwargs):
    return render(account(*args, **kwargs), Cover("T-1"))


def pack(*args, **kwargs):
    return kit.read("T-1", printed(*args, **kwargs))
