"""What was typed, ticked or stamped on a PDF's page, which the file keeps apart from the page."""

import ctypes
import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from pypdfium2 import PdfFormEnv, raw

from harness.core.layout import Span
from harness.core.pdf_letters import Box, Letter, letters_on, measured, overlap

_TYPE_SIZE, _PASSWORD = 10, 1 << 13


@dataclass(frozen=True)
class Entry:
    """A field's value, or a typed note."""

    box: Box
    text: str
    # Whether the file may rightly draw it in other words, as it does a date.
    formatted: bool = False
    # Whether only a shape or a colour shows it, as with a tick.
    wordless: bool = False

    def distance(self, letter: Letter) -> float:
        (left, bottom, right, top), (x, y) = self.box, letter.middle
        return math.hypot(max(left - x, 0, x - right), max(bottom - y, 0, y - top))

    def is_shown_by(self, letters: list[Letter]) -> bool:
        if self.wordless or not letters:
            return False
        drawn = "".join(letter.text for letter in letters)
        return self.formatted or _bare(self.text) in _bare(drawn)

    def phrases(self, degrees: int) -> Iterator[Span]:
        left, bottom, right, top = self.box
        centre = (left + right) / 2, (bottom + top) / 2
        start, end, middle, height = measured(self.box, *centre, degrees)
        lines = [" ".join(line.split()) for line in self.text.splitlines() if line.strip()]
        # One line stands in the middle of its box, and several start at its top.
        first = middle - (height if len(lines) > 1 else _TYPE_SIZE) / 2
        for row, line in enumerate(lines):
            y = first + _TYPE_SIZE * (row + 0.8)
            yield Span(line, start, min(end, start + len(line) * _TYPE_SIZE / 2), y, _TYPE_SIZE)


def filled_in(pdf: Any, number: int) -> tuple[list[Letter], list[Entry]]:
    """A page's letters with those that its fields draw, and the entries that they fail to draw.

    A field's own drawing comes first: requests that were stored hold its letters in their places.
    """
    with closing(pdf[number]) as page:
        printed = letters_on(page)
        entries = [entry for entry in _entries(page) if entry.text.strip()]
        # Flattening takes a page that inherits its size to be US Letter.
        page.set_mediabox(*page.get_bbox())
        if raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) != raw.FLATTEN_SUCCESS:
            return printed, entries
    with closing(pdf[number]) as page:
        letters = letters_on(page)
    before = {(letter.text, letter.middle) for letter in printed}
    drawn = defaultdict(list)
    for letter in letters:
        if entries and (letter.text, letter.middle) not in before:
            nearest = min(entries, key=lambda entry: entry.distance(letter))
            if nearest.distance(letter) < letter.height * 0.6:
                drawn[nearest].append(letter)
    undrawn, wrong = [], set[int]()
    for entry in entries:
        if not entry.is_shown_by(drawn[entry]) and not _is_printed(entry, printed):
            undrawn.append(entry)
            wrong.update(map(id, drawn[entry]))
    return [letter for letter in letters if id(letter) not in wrong], undrawn


def _is_printed(entry: Entry, printed: list[Letter]) -> bool:
    """Some programs print a value on the page, and keep its field too."""
    under = "".join(letter.text for letter in printed if not entry.distance(letter))
    return under == "".join(entry.text.split())


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def start_forms(pdf: Any) -> None:
    """Have PDFium draw fields as a viewer does. `init_forms` skips a form that a merge broke up."""
    if not pdf.init_forms():
        config = raw.FPDF_FORMFILLINFO(version=2)
        pdf.formenv = PdfFormEnv(raw.FPDFDOC_InitFormFillEnvironment(pdf, config), config)


def _entries(page: Any) -> Iterator[Entry]:
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, at)
        if raw.FPDFAnnot_GetFlags(note) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW):
            raw.FPDFAnnot_SetFlags(note, raw.FPDF_ANNOT_FLAG_HIDDEN)
        elif (entry := _entry(page, note)) and overlap(entry.box, page.get_bbox()):
            yield entry
        raw.FPDFPage_CloseAnnot(note)


def _entry(page: Any, note: Any) -> Entry | None:
    form, rect = page.formenv, raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(note, rect)
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    box = left, bottom, right, top
    if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_FREETEXT:
        return Entry(box, _string(raw.FPDFAnnot_GetStringValue, note, b"Contents"), formatted=True)
    kind = raw.FPDFAnnot_GetFormFieldType(form, note)
    value = _string(raw.FPDFAnnot_GetFormFieldValue, form, note)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        state = _string(raw.FPDFAnnot_GetStringValue, note, b"AS")
        state = state or _string(raw.FPDFAnnot_GetStringValue, note, b"V")
        return Entry(box, "[ ]" if state in ("", "Off") else "[x]", wordless=True)
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        chosen = (
            _string(raw.FPDFAnnot_GetOptionLabel, form, note, at)
            for at in range(raw.FPDFAnnot_GetOptionCount(form, note))
            if raw.FPDFAnnot_IsOptionSelected(form, note, at)
        )
        return Entry(box, ", ".join(chosen) or value, wordless=kind == raw.FPDF_FORMFIELD_LISTBOX)
    secret = raw.FPDFAnnot_GetFormFieldFlags(form, note) & _PASSWORD
    if kind != raw.FPDF_FORMFIELD_TEXTFIELD or secret:
        return None
    script = raw.FPDFAnnot_GetFormAdditionalActionJavaScript
    return Entry(box, value, bool(_string(script, form, note, raw.FPDF_ANNOT_AACTION_FORMAT)))


def _string(get: Any, *arguments: Any) -> str:
    """PDFium says how many bytes a string takes, and then fills them with UTF-16 and a zero."""
    size = get(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    get(*arguments, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")
