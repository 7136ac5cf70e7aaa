"""Match names of fields and columns, whatever their case and spacing."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from unicodedata import category, normalize

from harness.words import shown, suggestion


def column_name(heading: str) -> str:
    """A heading in lower case, with underscores between its words."""
    return re.sub(r"\W+", _gap, heading.casefold()).strip("_")


def _gap(run: re.Match[str]) -> str:
    """Many scripts write vowels as marks on a letter, and `\\w` does not match a mark."""
    marks = "".join(takewhile(lambda c: category(c)[0] == "M", run[0] if run.start() else ""))
    return marks if marks == run[0] else f"{marks}_"


@lru_cache(maxsize=4096)
def bare_name(name: str) -> str:
    """What is left to compare of two names when case and spacing do not matter."""
    return column_name(normalize("NFKC", name)).replace("_", "")


def field_named(given: str, names: Sequence[str]) -> str | None:
    """The one name that differs from this only in case and spacing."""
    found = [name for name in names if bare_name(name) == bare_name(given)]
    return found[0] if len(found) == 1 else None


def unknown_name(name: str, known: Sequence[str], what: str) -> str:
    return f"unknown {what} {shown(name)}; {suggestion(name, known, f'the {what}s are')}"
