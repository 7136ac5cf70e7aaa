"""The free arms, and the test that sends a workpaper on to the reader."""

from typing import Any

from harness import Floor, Pack

from .engine import Reading, recompute
from .phrases import PhraseReader
from .questions import READER
from .rules import AS_ISSUED, BASIS
from .workpaper import Workpaper

# The patterns that fit exactly one pack of the shipped corpus. A test counts them again.
ONE_PACK_PATTERNS = {
    "withdrawn": ("pulled", "void*"),
    "still stands": ("restored", "failed", "pending"),
    "other date": ("dated", "announc*", "pulled"),
    "decided": ("won",),
    "not counted": ("ended", "elsewhere", "care home", "another county"),
    "came": ("since",),
}


def modal(pack: Pack[Workpaper]) -> dict[str, Any]:
    """Makes neither reading, so the station has nothing to recompute and this answer stands."""
    periods = [
        {
            "period": month.period,
            "recomputed_amount": month.issued,
            "difference": 0,
            "finding": AS_ISSUED,
            "basis": BASIS[AS_ISSUED],
            "evidence": None,
        }
        for month in pack.doc.months
    ]
    return {
        "periods": periods,
        "net_difference": 0,
        "flagged_periods": [],
        "total_is_complete": True,
        "review_route": "WORKER-FILE",
        "timeliness": "WITHIN-STANDARD",
    }


def columns(pack: Pack[Workpaper]) -> dict[str, Any]:
    paper = pack.doc
    return recompute(
        paper, {m.period: Reading(m.version_used, bool(m.cap_used)) for m in paper.months}
    )


read_phrases = PhraseReader()

MODAL = Floor("modal", modal, role="control", about="calls every month as issued")
COLUMNS = Floor(
    "columns", columns, role="incumbent", about="the full calculation on VerUsed and CapUsed"
)
PHRASE = READER.floor("phrase", read_phrases, about="patterns over the notices and the narrative")
PHRASE_GENERIC = READER.floor(
    "phrase-generic",
    PhraseReader(without=ONE_PACK_PATTERNS),
    about="phrase, without the patterns that fit only one pack",
)


def floors_disagree(pack: Pack[Workpaper]) -> bool:
    return bool(columns(pack) != PHRASE.answer(pack))
