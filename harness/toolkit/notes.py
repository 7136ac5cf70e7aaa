"""Free-standing notes, with their wrapped lines joined."""

import re
from dataclasses import dataclass
from itertools import pairwise

from harness.toolkit.layout import Line, Section

MARKER = re.compile(r"\s*note\s?(?::|\s[-–—]{1,2}\s)", re.IGNORECASE)
_RUN_TOGETHER = re.compile(r"(?<=[.!?]) ?(?=NOTE:)")
_NARROWEST_WRAP = 40
# No note opens with a word that points back at the sentence before it.
_POINTS_BACK = re.compile(
    r"\s*(?:Its|They|He|She|And|But|However"
    r"|(?:It|That) (?:was|has|had|remains|stays|is (?:still|now|not)))\b(?!-)"
)


@dataclass(frozen=True, slots=True)
class Note:
    """A note on one line, without its "NOTE:" marker, and the line where it starts."""

    text: str
    number: int
    marked: bool


def ends_sentence(text: str) -> bool:
    return text.rstrip("\"')]”’ ").endswith((".", "!", "?"))


def read_notes(section: Section) -> list[Note]:
    """Every note of a section. No line is left out.

    A marked note runs to the next marker. Any other runs until a line ends a sentence and the
    next begins one, no further in than the note began, unless that break is only a wrap.
    """
    wraps = _wraps(section.lines)
    groups: list[list[Line]] = []
    marked, margin = False, 0
    for line in section.lines:
        has_marker = bool(MARKER.match(line.text))
        runs_on = marked or line.number in wraps
        if has_marker or not groups or (not runs_on and _starts(line, groups[-1][-1], margin)):
            groups.append([])
            marked, margin = has_marker, line.indent
        groups[-1].append(line)
    notes = []
    for group in groups:
        joined = " ".join(" ".join(line.text for line in group).split())
        for text in _RUN_TOGETHER.split(joined) if "NOTE:" in joined[1:] else (joined,):
            start = marker.end() if (marker := MARKER.match(text)) else 0
            notes.append(Note(text[start:].strip(), group[0].number, bool(marker)))
    return notes


def _wraps(lines: tuple[Line, ...]) -> set[int]:
    """The numbers of the lines that carry on the line above, even after a full stop.

    Where a section is seen to wrap at the margin, a line with no room for the next word wrapped.
    A blank line is never a wrap, unless every line has one after it.
    """
    if len(lines) < 2:
        return set()
    spacing = min(line.number - above.number for above, line in pairwise(lines))
    width = max(_NARROWEST_WRAP, *(len(line.text) for line in lines))
    close = [
        (above, line) for above, line in pairwise(lines) if line.number - above.number == spacing
    ]
    full = [
        (above, line)
        for above, line in close
        if len(above.text) + 1 + len(line.text.split(maxsplit=1)[0]) > width
    ]
    wraps_at_margin = any(
        line.indent <= above.indent
        and not ends_sentence(above.text)
        and not line.text.lstrip()[0].isupper()
        for above, line in full
    )
    pointing = {line.number for _, line in close if _POINTS_BACK.match(line.text)}
    return pointing | {line.number for _, line in full if wraps_at_margin}


def _starts(line: Line, previous: Line, margin: int) -> bool:
    opens = not line.text.lstrip()[0].islower()
    return opens and ends_sentence(previous.text) and line.indent <= margin
