"""Free-standing notes, with their wrapped lines joined."""

import re
from dataclasses import dataclass

from harness.toolkit.layout import Line, Section

MARKER = re.compile(r"\s*note\s?(?::|\s[-–—]{1,2}\s)", re.IGNORECASE)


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
    next begins one, no further in than the note began.
    """
    groups: list[list[Line]] = []
    marked, margin = False, 0
    for line in section.lines:
        has_marker = bool(MARKER.match(line.text))
        if has_marker or not groups or (not marked and _starts(line, groups[-1][-1], margin)):
            groups.append([])
            marked, margin = has_marker, line.indent
        groups[-1].append(line)
    notes = []
    for group in groups:
        text = " ".join(" ".join(line.text for line in group).split())
        marker = MARKER.match(text)
        notes.append(
            Note(text[marker.end() if marker else 0 :].strip(), group[0].number, bool(marker))
        )
    return notes


def _starts(line: Line, previous: Line, margin: int) -> bool:
    opens = not line.text.lstrip()[0].islower()
    return opens and ends_sentence(previous.text) and line.indent <= margin
