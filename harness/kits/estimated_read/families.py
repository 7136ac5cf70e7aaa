"""The corpus mix. A recipe says what the true-up, the errors and the notes of a pack are like."""

from dataclasses import dataclass
from typing import Literal

Gap = Literal[
    "plain",
    "exact",
    "tier",
    "several",
    "roll",
    "roll-met",
    "roll-missed",
    "backwards",
    "kwh-met",
    "kwh-met-below",
    "kwh-missed",
    "cents-met",
    "cents-missed",
]
Errors = Literal[
    "quiet", "short", "swing", "persistent", "under", "over", "median-met", "median-missed"
]
Notes = Literal[
    "neutral",
    "request",
    "load",
    "load-decoy",
    "load-early",
    "load-late",
    "meter",
    "meter-decoy",
    "meter-early",
]


@dataclass(frozen=True)
class Recipe:
    family: str
    gap: Gap = "plain"
    errors: Errors = "quiet"
    notes: Notes = "neutral"


MIX = {
    Recipe("clean"): 6,
    Recipe("clean", "exact"): 1,
    Recipe("clean", notes="request"): 1,
    Recipe("tier-crossing", "tier"): 4,
    Recipe("rollover", "roll"): 1,
    Recipe("rollover", "roll", "persistent"): 2,
    Recipe("rollover", "roll-met"): 1,
    Recipe("several-cycles", "several", "persistent"): 5,
    Recipe("defective-read", "backwards"): 1,
    Recipe("defective-read", "backwards", "persistent", "request"): 1,
    Recipe("defective-read", "roll-missed"): 1,
    Recipe("threshold-met", "kwh-met"): 1,
    Recipe("threshold-met", "kwh-met-below"): 1,
    Recipe("threshold-met", "cents-met"): 1,
    Recipe("threshold-met", errors="median-met"): 1,
    Recipe("threshold-missed", "kwh-missed"): 1,
    Recipe("threshold-missed", "cents-missed"): 1,
    Recipe("threshold-missed", errors="median-missed"): 1,
    Recipe("short-history", errors="short"): 2,
    Recipe("seasonal-swing", errors="swing"): 3,
    Recipe("persistent-under", errors="under"): 1,
    Recipe("persistent-under", errors="under", notes="request"): 1,
    Recipe("persistent-over", errors="over"): 2,
    Recipe("explained", errors="persistent", notes="load"): 7,
    Recipe("history-broken", notes="meter"): 2,
    Recipe("history-broken", errors="persistent", notes="meter"): 2,
    Recipe("decoy-note", errors="persistent", notes="load-decoy"): 6,
    Recipe("decoy-note", notes="meter-decoy"): 2,
    Recipe("decoy-note", errors="persistent", notes="meter-decoy"): 1,
    Recipe("misplaced-event", errors="persistent", notes="load-early"): 2,
    Recipe("misplaced-event", errors="persistent", notes="load-late"): 1,
    Recipe("misplaced-event", notes="meter-early"): 1,
}
