"""Make text plain: its characters, the spelling of a label, and the marks around a value."""

import re
import unicodedata
from typing import Any

from harness.errors import InputError

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_ODD_SPACE = re.compile("[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_LINE_END = re.compile("\r{0,2}\n|[\r\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")
# A terminal's colour codes, and the padding of a fixed-width export.
_LITTER = re.compile(r"\x1b\[[0-9;]{0,40}m|(?<!\x00)\x00+(?=\s|\Z)")
_MARK_RUN = re.compile(r"[^\x00-\x7f]{1,64}")
_SHORT_DASHES = "‐‑‒–−﹣－⁃˗⁻₋➖֊־᐀᠆⸗⸚⹀⹝゠"
# Unicode's dashes, and what is typed or scanned in their place.
DASHES = f"{_SHORT_DASHES}—―﹘⸺⸻︱︲〜〰⁓─━ーｰ"
_HYPHEN = re.compile(f"[{_SHORT_DASHES}]|(?<=[A-Z])[{DASHES}](?=[A-Z0-9])")
# No word breaks there, so it is the hyphen of an id, as some PDFs give it.
_SOFT_HYPHEN_IN_ID = re.compile("(?<=[A-Z])\u00ad(?=[0-9])")
_MARKS = " \t\r\n*_`\"'“”‘’«»"
_LEAD = re.compile(r"^(?:(?:#+|[-•>])\s+)+")


def clean(text: str) -> str:
    """Text with LF line ends, plain spaces, composed accents and nothing invisible."""
    if "\r" in text or not text.isascii():
        text = plain_characters(_LINE_END.sub("\n", text))
    if _CONTROL.search(text) and (found := _CONTROL.search(text := _LITTER.sub("", text))):
        raise InputError(
            f"binary data (the control character U+{ord(found[0]):04X}); save it as plain text",
            line=text.count("\n", 0, found.start()) + 1,
        )
    return text


def plain_characters(text: str) -> str:
    """Text with plain spaces, composed accents and nothing invisible."""
    text = _SOFT_HYPHEN_IN_ID.sub("-", text)
    return _composed(_ODD_SPACE.sub(" ", _INVISIBLE.sub("", text)))


def _composed(text: str) -> str:
    """NFC, a piece at a time: sorting one huge run of accents would take quadratic time."""
    pieces, start = [], 0
    for run in _MARK_RUN.finditer(text):
        if len(run[0]) == 64:
            pieces.append(text[start : run.end()])
            start = run.end()
    return "".join(unicodedata.normalize("NFC", piece) for piece in [*pieces, text[start:]])


def fold_hyphens(text: str) -> str:
    """Plain hyphens for typographic ones, and for any dash in an id. No offset moves."""
    return text if text.isascii() else _HYPHEN.sub("-", text)


def folded(label: Any) -> str:
    """What is left of a label when case, spaces, hyphens and underscores do not matter."""
    return re.sub(r"[\s_–—-]+", " ", str(label).strip().casefold())


def label_spelling(label: Any) -> str:
    """A label folded, whatever the width of its letters, and without a full stop at its end."""
    text = unicodedata.normalize("NFKC", str(label)).strip()
    return folded(text.rstrip(".。") or text)


def unwrapped(value: Any) -> Any:
    """The single value inside a list of one, or inside an object that only names it."""
    while isinstance(value, dict | list):
        if isinstance(value, dict) and "value" in value:
            value = value["value"]
        elif len(value) == 1:
            [value] = value.values() if isinstance(value, dict) else value
        else:
            break
    return value


def undecorated(text: str) -> str:
    """Text without the markdown, quotation marks and full stop around it."""
    return _LEAD.sub("", text.strip()).lstrip(_MARKS + "[").rstrip(_MARKS + "].!")
