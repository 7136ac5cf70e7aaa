"""Counts, amounts and values, as every message and report writes them."""

import json
import re
from collections.abc import Collection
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


def written(value: object) -> str:
    """Text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def slug(name: str) -> str:
    """A model's name, as it would stand in an arm's."""
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")


def first_few(names: Collection[str], most: int) -> str:
    listed = ", ".join([*names][:most])
    return f"{listed} and {len(names) - most:,} more" if len(names) > most else listed


def suggestion(name: str, known: Collection[str], lead: str) -> str:
    """For a name that is not known: the one that was likely meant, or else `lead` and a list."""
    from difflib import get_close_matches

    spelled = {re.sub(r"\W+", "_", each.casefold()): each for each in known}
    close = get_close_matches(re.sub(r"\W+", "_", name[:80].casefold()), spelled, 1)
    return f"did you mean {spelled[close[0]]}?" if close else f"{lead} {first_few(known, 30)}"


def shown(text: str, limit: int = 60) -> str:
    """A user's text, quoted and short enough for a one-line message."""
    text = " ".join(text.strip()[: limit * 4].split())
    return repr(text if len(text) <= limit else text[: limit - 3] + "...")
