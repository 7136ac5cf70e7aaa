"""What the dates in a note are dates of: when a thing was done, or when it takes effect."""

import re
from dataclasses import dataclass
from datetime import date

from harness.toolkit import FoundDate

_LEADS_TO_EFFECT = re.compile(
    r"\b(?:to|until|till|from|effective|effect|force|as of|start\w*|begin\w*|commenc\w*)"
    r"(?:\s+(?:date|is|now|on|of|the)){0,4}[\s:,]+$",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Timing:
    done: tuple[date, ...]
    effective: tuple[date, ...]


def timing(note: str, dates: list[FoundDate]) -> Timing:
    done: list[date] = []
    effective: list[date] = []
    for found in dates:
        if _LEADS_TO_EFFECT.search(note, max(0, found.start - 48), found.start):
            effective.append(found.day)
        elif not found.is_month:
            done.append(found.day)
    return Timing(tuple(done), tuple(effective))
