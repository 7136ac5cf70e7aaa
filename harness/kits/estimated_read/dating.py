"""The day of the event that a note speaks of. Code finds it, for every arm but `whole`."""

from datetime import date
from functools import lru_cache

from harness.toolkit import FoundDate, find_dates, sentences

from .account import Note
from .vocabulary import DONE, topic


@lru_cache(maxsize=1024)
def event_day(note: Note) -> date:
    """The day that the note states, else its row's. A month alone states no day.

    Of several, the one in a sentence about an event wins, and then the one nearest to a word
    of completion. A later day in any other sentence is an appointment, and is passed over.
    """
    ranked = [
        ((topic(sentence) is None, _distance_to_done(sentence, found)), found.day)
        for sentence in sentences(note.text)
        for found in find_dates(sentence, note.day, months=False, strict=False)
        if found.day <= note.day or topic(sentence)
    ]
    return min(ranked)[1] if ranked else note.day


def _distance_to_done(sentence: str, found: FoundDate, reach: int = 200) -> int:
    near = DONE.finditer(sentence, max(0, found.start - reach), found.end + reach)
    gaps = (max(found.start - word.end(), word.start() - found.end) for word in near)
    return min(gaps, default=reach)
