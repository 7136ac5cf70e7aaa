"""Counts and amounts, as every message and report writes them."""

from decimal import Decimal


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def dollars(usd: float | None) -> str:
    """To the cent from ten cents up. Below that, to three figures, so that it never reads as 0."""
    if usd is None:
        return "unknown"
    if usd <= 0:
        return f"-{dollars(-usd)}" if usd else "$0"
    return f"${usd:,.2f}" if usd >= 0.1 else f"${Decimal(f'{usd:.2e}'):f}"
