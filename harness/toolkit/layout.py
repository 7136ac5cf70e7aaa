"""Numbered lines, and the sections of a pack."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from harness.errors import InputError
from harness.toolkit.dates import refuse_impossible_dates
from harness.values.text import DASHES

TOP = "top"

_WORD = re.compile(r"[^\W_]+")
_BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]]")
_NUMBERING = re.compile(r"^(?:section )?[0-9]+ ")
_END = re.compile(r"\W*end\s+of\s+(?:file|workpaper|pack|packet)\b\W*(?:\w\S*\s*)?", re.IGNORECASE)
_DECORATION = " \t\f-=_*#~—–─═"
_ID = re.compile(
    rf"\b(?P<kind>[A-Za-z]{{1,8}})(?P<dash> ?[-{DASHES}]{{1,2}} ?)(?P<number>[0-9]+)"
    r"(?P<cents>[.,][0-9]{2})?"
)
# Ids with more than letters and a number, such as WH-EAST and INV-26-001.
_OTHER_ID = re.compile(rf"\b[A-Z]{{1,8}}([{DASHES}])(?:[A-Z]|[0-9]{{1,8}}\1[0-9]+(?![.,]?[0-9]))")
_TYPED_DASH = re.compile(r"(?:--|- | -)[0-9]")


class Line(NamedTuple):
    """A line as printed, numbered from 1."""

    number: int
    text: str

    @property
    def indent(self) -> int:
        text = self.text.expandtabs(4) if "\t" in self.text else self.text
        return len(text) - len(text.lstrip())


@dataclass(frozen=True, slots=True)
class Section:
    """The lines under a heading, less blank lines and rules. `heading` keeps its brackets."""

    title: str
    heading: Line
    lines: tuple[Line, ...]

    @property
    def text(self) -> str:
        """All of it as one paragraph."""
        return " ".join(" ".join(line.text for line in self.lines).split())


def numbered(text: str) -> list[Line]:
    """Every line that says something. Blank lines and rules are counted, and left out.

    Any dash in an id becomes a hyphen, so that a note and a table spell the id alike.
    """
    return [
        Line(number, line.rstrip())
        for number, line in enumerate(_hyphenate_ids(text).split("\n"), 1)
        if _WORD.search(line)
    ]


def _hyphenate_ids(text: str) -> str:
    """The text with a plain hyphen in each id, whatever dash it was given. Prose keeps its own."""
    if text.isascii() and not _TYPED_DASH.search(text):
        return text
    text = _OTHER_ID.sub(lambda id: id[0].replace(id[1], "-"), text)
    printed = {
        (id["kind"], id["number"])
        for id in _ID.finditer(text)
        if id["kind"].isupper() and len(id["dash"]) == 1 and not id["cents"]
    }

    def plain(id: re.Match[str]) -> str:
        # Any other spelling could be prose or a slip, unless the id is printed elsewhere.
        is_id = (id["kind"].upper(), id["number"]) in printed
        return id[0].replace(id["dash"], "-", 1) if is_id else id[0]

    return _ID.sub(plain, text)


def split_sections(
    text: str,
    headings: Mapping[str, str],
    *,
    optional: Collection[str] = (),
    headers: Collection[str] = (),
) -> dict[str, Section]:
    """Cut a pack at its headings, given as {name: heading}, in whatever order they come.

    `TOP` names the lines above the first. A name in `optional` whose heading is absent gets an
    empty section. A closing "END OF FILE" line belongs to no section. In the sections named in
    `headers`, a date that is not on the calendar is an error, whether or not it is read.
    """
    lines = numbered(text)
    if lines and len(lines[-1].text) < 200 and _END.fullmatch(lines[-1].text):
        lines.pop()
    names = {_heading_key(heading): name for name, heading in headings.items()}
    # Only a line with a heading's longest word needs a closer look.
    telling = re.compile("|".join(["&", *(max(key.split(" "), key=len) for key in names)]))
    places: dict[str, list[int]] = {name: [] for name in headings}
    for index, line in enumerate(lines):
        bare = telling.search(line.text.casefold()) and line.text.strip(_DECORATION)
        if bare and len(bare) < 600 and (name := names.get(_heading_key(bare))):
            places[name].append(index)
    starts = {_only(lines, found, headings[name]): name for name, found in places.items() if found}
    order = list(headings)
    for position, name in enumerate(order):
        if not places[name] and name not in optional:
            later = [lines[places[n][0]].number for n in order[position:] if places[n]]
            where = later[0] if later else lines[-1].number if lines else 1
            raise InputError(f"the section {headings[name]!r} is missing", line=where)
    sections = {n: Section(headings[n], Line(1, ""), ()) for n in headings if not places[n]}
    cuts = [*sorted(starts), len(lines)]
    sections[TOP] = Section("the top of the file", Line(1, ""), tuple(lines[: cuts[0]]))
    for start, end in pairwise(cuts):
        name = starts[start]
        sections[name] = Section(headings[name], lines[start], tuple(lines[start + 1 : end]))
    for name in headers:
        for line in (sections[name].heading, *sections[name].lines):
            refuse_impossible_dates(line.text, line.number)
    return {name: sections[name] for name in (*headings, TOP)}


def add_line(text: str, section: Section, line: str) -> str:
    """The text with one more line at the end of this section of it."""
    lines = text.split("\n")
    lines.insert((section.heading, *section.lines)[-1].number, line)
    return "\n".join(lines)


@lru_cache(maxsize=2048)
def _heading_key(text: str) -> str:
    if text.endswith((".", ",", ";")):
        return ""  # The tail of a wrapped sentence.
    plain = _BRACKETS.sub("", _BRACKETS.sub("", text))  # Twice, for brackets in brackets.
    plain = plain.replace("&", " and ").casefold()
    return _NUMBERING.sub("", " ".join(_WORD.findall(plain)))


def _only(lines: list[Line], found: list[int], title: str) -> int:
    """The one true heading. A wrapped line with the same words stands further in."""
    if len(found) > 1:
        margin = min(lines[index].indent for index in found)
        found = [i for i in found if lines[i].indent == margin or lines[i].text.isupper()]
    if len(found) > 1:
        raise InputError(
            f"the section {title!r} is repeated; it first stands on line {lines[found[0]].number}",
            line=lines[found[1]].number,
        )
    return found[0]
