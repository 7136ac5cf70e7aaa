"""The one floor that knows the generator's wordings. It is never the bar."""

from harness import Ask

from . import wordings
from .questions import MOVES, STILL, reader


def _by_wording(ask: Ask) -> str:
    return STILL if any(clause in ask.text for clause in wordings.STILL) else MOVES


TUNED = reader.floor(
    "tuned", _by_wording, role="ceiling", about="knows every closing clause of the generator"
)
