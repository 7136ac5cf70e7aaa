"""Find a single value in a reply that has no object: in markdown, or after "Answer:"."""

import re
from collections.abc import Sequence
from typing import Any

from harness.values.text import folded, undecorated, unwrapped

_BOXED = re.compile(r"\\boxed\{(?:\\text(?:bf)?\{)?([^{}]*)\}")
_BOLD = re.compile(r"(?<!not )(?<!n't )\*\*([^*\n]+)\*\*")
# A marked word at the end of a sentence.
_MARKED = re.compile(
    r"[\[({<`*_\"“«【「]{1,4}(?:(?i:answer): )?([^\n\[\](){}<>`*\"“”]{1,80}?)"
    r"[\])}>`*_\"”»】」]{1,4}(?:[.!。](?=\s|$)|[ \t]*$)",
    re.MULTILINE,
)
_SET_OFF = re.compile(r"(?:[.!?:。！？：→–—]|\s-)\s*\Z")
_DISOWNED = re.compile(r"(?i)(?:(?:\bnot|n't|never)(?: say| be| answer)?|\bn?or|\bthan|/)\s*\Z")
# Quotation marks and round brackets have other uses, so they count only after "is" or "so".
_ASIDE = re.compile(r"(?<!\bis )(?<!\bso )[(\"“«「]")
_BREAK = re.compile(r"[.,;:!](?=[\s*_]|$)|\s[-–—(]|[–—]")
_SYNONYMS = {"true": "yes", "false": "no", "yes": "true", "no": "false"}


def label_in(said: Any, labels: Sequence[Any]) -> Any:
    """The one label that a value spells, or None."""
    said = str(unwrapped(said))
    plain = folded(undecorated(said))
    for spelling, fold in ((said, str), (folded(said), folded), (plain, folded)):
        if found := [label for label in labels if fold(label) == spelling]:
            return found[0] if len(found) == 1 else None
    return next((label for label in labels if folded(label) == _SYNONYMS.get(plain)), None)


def bare_value(text: str, field: str, labels: Sequence[Any]) -> Any:
    """What a reply with no object in it gives for its one field, or None."""
    if (label := label_in(text, labels)) is not None:
        return label
    name = re.escape(field).replace("_", "[_ ]")
    cue = (
        rf"(?i)(?:^|[.!] )[#*_ -]*(?:(?:so|therefore|thus),? )?(?:(?:the|my|final|correct) )*"
        rf"(?:answer|label|{name})[*_]*(?: is\b:?| ?[:=])[*_]*\s*(.+)"
    )
    stated = re.findall(cue, text, re.MULTILINE) or _BOXED.findall(text)
    text = stated[-1] if stated else text
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    set_off, in_prose = _marked(text)
    for pieces in (lines, set_off, _BOLD.findall(text), _leading(text, labels), in_prose):
        if found := {label_in(piece, labels) for piece in pieces} - {None}:
            return found.pop() if len(found) == 1 else None
    # A few words are a label outside the choices. A sentence is no answer.
    if len(lines) != 1 or (labels and len(lines[0].split()) > 3):
        return None
    wrapped = re.fullmatch(r"([*_`\"]{1,3})(.+)\1\.?", lines[0])
    return wrapped[2] if wrapped else lines[0]


def _marked(text: str) -> tuple[list[str], list[str]]:
    """The marked words that end a sentence: one set off as the reply's last, and any others."""
    set_off, in_prose = [], []
    for mark in _MARKED.finditer(text):
        before = text[max(0, mark.start() - 20) : mark.start()]
        if _SET_OFF.search(before) and not text[mark.end() :].strip():
            set_off.append(mark[1])
        elif not (_DISOWNED.search(before) or _ASIDE.match(text, mark.start())):
            in_prose.append(mark[1])
    return set_off, in_prose


def _leading(text: str, labels: Sequence[Any]) -> list[str]:
    """The clauses of "No, they differ.", if the first is a label. A second label unsettles it."""
    clauses = _BREAK.split(re.sub(r"\b(?:or|wait|actually)\b", ", ", text, flags=re.IGNORECASE))
    return clauses if label_in(clauses[0], labels) is not None else []
