"""Find the JSON objects in a text, valid or nearly so. One that is cut off is never completed."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_DECODER = json.JSONDecoder(strict=False)
_COMMENT = r"(?<![^\s,{\[\"])(?://|\# )[^\n]*+|/\*(?:[^*]|\*(?!/))*+(?:\*/)?"
# A brace opens an object only if a name follows it. Any other is prose.
_OPENING = re.compile(
    rf"""(?:\[\s*+)?\{{(?:\s|(?>{_COMMENT}))*+(?:(?P<quote>["'“])|(?P<name>\w[\w ]{{0,80}}):)""",
    re.DOTALL,
)
# A string ends at a quotation mark that JSON could go on from, so `"6" long"` is one string.
_ENDS = r"""\s*+(?:[,:}\]"#]|/[/*]|\Z)|[ \t]*+\n"""
_STRING = rf'"(?:\\.?|[^\\"]|"(?!{_ENDS}))*+"?'
_SINGLE_QUOTED = rf"(?<!\w)'(?:\\.|[^\n\\']|'(?!{_ENDS}))*+'?"
_TOKEN = re.compile(rf"{_STRING}|{_SINGLE_QUOTED}|{_COMMENT}|[{{}}\[\]]", re.DOTALL)
_BEFORE_A_VALUE = re.compile(r"""(?:["'”]\s*:|[,\[])\s*\Z""")
# The prompt's own outline, said back.
_OUTLINE = re.compile(r'"\s*\|\s*"|":\s*\[?(?:string|integer|number|boolean|\.\.\.|…|<)')
_MOST_OPENINGS = 1000
_DEEPEST = 50


def spans(text: str) -> Iterator[tuple[int, int | None]]:
    """The start and end of each outermost object, or list of them. One cut off has no end."""
    position = 0
    for _ in range(_MOST_OPENINGS):
        if not (opening := _OPENING.search(text, position)):
            return
        start = opening.start()
        try:
            end, whole = _DECODER.raw_decode(text, start)[1], True
        except (ValueError, RecursionError):
            end, whole = _closing(text, opening)
        if whole or end == len(text):
            yield start, end if whole else None
        position = end
    yield position, None


def _closing(text: str, opening: re.Match[str]) -> tuple[int, bool]:
    """Where its brackets balance; or else where it stops, at the end or at a fresh start."""
    depth = 0
    for token in _TOKEN.finditer(text, opening.start()):
        at = token.start()
        if token[0] == "{" and depth:
            before = text[max(0, at - 200) : at]
            is_value = _BEFORE_A_VALUE.search(before) or (
                opening["name"] and re.search(r"[{,]\s*\w+:\s*\Z", before)
            )
            if not is_value and not before.rstrip().endswith("}"):
                return at, False
        if token[0] in ("{", "["):
            depth += 1
        elif token[0] in ("}", "]"):
            depth -= 1
        if not depth:
            return token.end(), True
    return len(text), False


def parsed(text: str) -> Any:
    """Valid JSON's value. Raises ValueError for anything else."""
    try:
        value = _DECODER.decode(text)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if not _shallow(value):
        raise ValueError("nested too deeply")
    return value


def repaired(text: str) -> Any:
    """The value of nearly valid JSON whose brackets balance, or None."""
    if not _OUTLINE.search(text):
        import json_repair

        with suppress(ValueError, RecursionError):
            value = json_repair.loads(text, skip_json_loads=True)
            return value if _shallow(value) else None
    return None


def _shallow(value: Any, room: int = _DEEPEST) -> bool:
    if not isinstance(value, dict | list):
        return True
    items = value.values() if isinstance(value, dict) else value
    return room > 0 and all(_shallow(item, room - 1) for item in items)
