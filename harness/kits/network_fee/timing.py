"""What the dates in a note are dates of: when a thing was done, or when it takes effect."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from harness.toolkit import FoundDate

_LEADS_TO_EFFECT = re.compile(
    r"\b(?:to|until|till|from|effective|effect|force|as of|start\w*|begin\w*|commenc\w*)"
    r"(?:\s+(?:date|is|now|on|of|the)){0,4}[\s:,]+$",
    re.IGNORECASE,
)
_LEADS_TO_DEED = re.compile(
    r"(?:\b(?:dated|issued|published|announced|(?:bulletin|notice) of)|(?:^|[.:;]\s)on"
    r"|\b(?:\w+ed|withdrawn|withdrew)\s+(?:\S+\s+)?on)\s+(?:the\s+)?$",
    re.IGNORECASE,
)
_LEADS_TO_DEADLINE = re.compile(
    r"\b(?:due|deadline|payable|expir\w+)(?:\s+(?:date|is|on|by|of|the)){0,4}[\s:,]+$",
    re.IGNORECASE,
)
_LEADS_TO_ACT = re.compile(
    r"\b(?:reversed|voided|backed out|re-?run|run again|released|lifted|deferred|withdrawn"
    r"|retired|rescinded)\s+(?:\S+\s+)?on\s+(?:the\s+)?$",
    re.IGNORECASE,
)
_DATELINE = re.compile(r"[^:]{0,80}?\)?(?::|\s--?\s)")


@dataclass(frozen=True, slots=True)
class Timing:
    done: tuple[date, ...]
    effective: tuple[date, ...]


def without_deadlines(note: str, dates: Iterable[FoundDate]) -> list[FoundDate]:
    """The day on which something falls due dates no event."""
    return [d for d in dates if not _LEADS_TO_DEADLINE.search(note, max(0, d.start - 60), d.start)]


def of_the_act(note: str, dates: Iterable[FoundDate]) -> list[date]:
    """The days given for the act itself ("voided on"). These beat the note's own dateline."""
    return [d.day for d in dates if _LEADS_TO_ACT.search(note, max(0, d.start - 60), d.start)]


def timing(note: str, dates: Iterable[FoundDate]) -> Timing:
    """A bulletin is about the future, so a date is a start unless the words say otherwise."""
    done: list[date] = []
    announced: list[date] = []
    other: list[date] = []
    dateline = _DATELINE.match(note)
    for found in dates:
        lead = max(0, found.start - 60), found.start
        if _LEADS_TO_EFFECT.search(note, *lead):
            announced.append(found.day)
        elif _LEADS_TO_DEED.search(note, *lead) or (dateline and found.end < dateline.end()):
            done.append(found.day)
        elif not found.is_month:
            other.append(found.day)
    return Timing(tuple(done), tuple(announced or other))
