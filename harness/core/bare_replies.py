"""Find a single value in a reply that has no object: in markdown, or after "Answer:"."""

import re
from collections.abc import Sequence
from typing import Any

from harness.values.text import folded, undecorated, unwrapped

_BOXED = re.compile(r"\\boxed\{(?:\\text(?:bf)?\{)?([^{}]*)\}")
_BOLD = re.compile(r"(?<!not )(?<!n't )\*\*([^*\n]+)\*\*")
# A marked word that stands alone at the end, or after a sentence, a colon or "is".
_MARKED = re.compile(
    r"(?:^|[.!?:。！？：]|\b(?:is|so|therefore),?)[ \t]*"
    r"([\[(<`*_\"'“‘«【「]{1,4}[^\n\[\]()<>`*\"“”]{1,80}[\])>`*_\"'”’»】」]{1,4})[.!。]?[ \t]*$"
)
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
    marked = [re.sub(r"^[(<【「]+|[)>】」]+$", "", one) for one in _MARKED.findall(text[-200:])]
    for pieces in (lines, marked, _BOLD.findall(text), _leading(text, labels)):
        if found := {label_in(piece, labels) for piece in pieces} - {None}:
            return found.pop() if len(found) == 1 else None
    # A few words are a label outside the choices. A sentence is no answer.
    if len(lines) != 1 or (labels and len(lines[0].split()) > 3):
        return None
    wrapped = re.fullmatch(r"([*_`\"]{1,3})(.+)\1\.?", lines[0])
    return wrapped[2] if wrapped else lines[0]


def _leading(text: str, labels: Sequence[Any]) -> list[str]:
    """The clauses of "No, they differ.", if the first is a label. A second label unsettles it."""
    clauses = _BREAK.split(re.sub(r"\b(?:or|wait|actually)\b", ", ", text, flags=re.IGNORECASE))
    return clauses if label_in(clauses[0], labels) is not None else []
