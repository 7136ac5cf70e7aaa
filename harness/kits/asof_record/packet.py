"""A packet as printed. Nothing here says what a closing clause means."""

from dataclasses import dataclass
from datetime import date

from .rules import STREAM_OF_VERB


@dataclass(frozen=True, slots=True)
class Grant:
    id: str
    desk: str
    stream: str
    start: date
    end: date | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """One event. Its text is `act`, which code can read, and then `tail`, which is prose."""

    id: str
    recorded: date
    effective: date
    verb: str
    act: str
    tail: str
    line: str = ""
    cents: int = 0
    status: str = ""

    @property
    def stream(self) -> str:
        return STREAM_OF_VERB[self.verb]

    @property
    def text(self) -> str:
        return self.act + self.tail

    @property
    def clause(self) -> str:
        return self.tail.strip(" ,;:.-–—")


@dataclass(frozen=True, slots=True)
class Caveat:
    """A caveat as an arm gets it. The sentence holds the anchor."""

    anchor: str
    sentence: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Packet:
    subject: str
    question: str
    line: str
    as_of: date
    desk: str
    taken: date
    grants: tuple[Grant, ...]
    entries: tuple[Entry, ...]
    # The caveats, where a planted record has fixed them. Otherwise a reading raises them.
    caveats: tuple[Caveat, ...] | None = None

    @property
    def asked(self) -> str:
        """The question in its standard words."""
        return {
            "BILLED-TOTAL": f"What was the billed total on {self.subject}?",
            "LINE-AMOUNT": f"What was the amount on line {self.line} of {self.subject}?",
            "NET-AFTER-CREDITS": f"What was the net after credits on {self.subject}?",
            "ORDER-STATUS": f"What was the status of {self.subject}?",
        }[self.question]
