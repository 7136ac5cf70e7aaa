"""The four free arms."""

from typing import Any

from harness import Ask, Floor, Pack
from harness.toolkit import affirms, sentences

from .account import Account
from .drift import NO_DRIFT, OVER, UNDER
from .engine import solve
from .questions import READER
from .rules import NO_EVENT
from .trueup import direction, rebill_status
from .vocabulary import DONE, ELSEWHERE, NOT_DONE, NOT_SO, topic


def constant(pack: Pack[Account]) -> dict[str, Any]:
    return {
        "adjustment_kwh": 0,
        "adjustment_amount": 0,
        "direction": "ESTIMATE-LOW",
        "rebill_status": "REBILL-CANDIDATE",
        "drift_verdict": NO_DRIFT,
        "drift_cause": None,
        "cites": [],
    }


def panel(pack: Pack[Account]) -> dict[str, Any]:
    """Section 8 prices nothing and cites nothing. Its flag takes the last closed row's sign."""
    printed, history = pack.doc.panel, pack.doc.history
    answer: dict[str, Any] = {"drift_verdict": NO_DRIFT, "drift_cause": None, "cites": []}
    if printed.drift_flag and history:
        answer["drift_verdict"] = UNDER if history[-1].actual > history[-1].estimated else OVER
    if (kwh := printed.adjustment_kwh) is not None:
        answer |= {
            "adjustment_kwh": kwh,
            "direction": direction(kwh),
            "rebill_status": rebill_status(kwh),
        }
    return answer


def word_list(ask: Ask) -> str:
    """The note's topic, unless its words put the event elsewhere or leave it undone.

    The last sentence that says either way decides, since notes are written in order of time.
    """
    event = topic(ask.text)
    if event is None or affirms(ELSEWHERE, ask.text):
        return NO_EVENT
    for sentence in reversed(sentences(ask.text)):
        if NOT_DONE.search(sentence) or NOT_SO.search(sentence):
            return NO_EVENT
        if DONE.search(sentence):
            return event if affirms(DONE, sentence) else NO_EVENT
    return event


CONSTANT = Floor("constant", constant, role="control", about="the same answer for every pack")
PANEL = Floor("panel", panel, role="incumbent", about="what the billing system printed")
STRICT = Floor("strict", lambda pack: solve(pack.doc), about="all the arithmetic, and no notes")
KEYWORD = READER.floor("keyword", word_list, about="strict, with a word list over the notes")
