"""Labelled values: `Label   value  remark`."""

import re
from collections.abc import Sequence
from functools import lru_cache

from harness.errors import InputError
from harness.toolkit.cells import literal_pattern
from harness.toolkit.layout import Section
from harness.toolkit.shapes import Part, Row, columns, mismatch, read_values, shape
from harness.values.text import fold_hyphens


def labelled(
    section: Section, label: str, *parts: Part, unless: Sequence[str] = (), anywhere: bool = False
) -> Row:
    """The one line that has this label and then these parts.

    `unless` lists longer labels that begin the same way ("Asked by", for "Asked"). `anywhere`
    finds a label that shares its line with others. Brackets after the label are passed over.
    """
    row = labelled_or_none(section, label, *parts, unless=unless, anywhere=anywhere)
    if row is None:
        raise InputError(f"{label!r} is missing from {section.title}", line=section.heading.number)
    return row


def labelled_or_none(
    section: Section, label: str, *parts: Part, unless: Sequence[str] = (), anywhere: bool = False
) -> Row | None:
    """As `labelled`, but None when no line has the label."""
    first_word, pattern = _label(label, tuple(unless))
    rows: list[tuple[tuple[bool, bool], Row]] = []
    faults: list[tuple[bool, InputError]] = []
    for line in section.lines:
        if first_word not in line.text.lower():
            continue
        printed = columns(line.text)
        folded = fold_hyphens(printed)
        found = pattern.search(folded) if anywhere else pattern.match(folded)
        if not found:
            if label in folded and re.search(
                rf"\t(?:.* )?{re.escape(label)}\t[-+($]?[0-9]", folded[:1000]
            ):
                cause = f"{label!r} starts in mid-line; give it a line of its own"
                faults.append((False, InputError(cause, line=line.number)))
            continue
        rest = folded[found.end() :]
        set_off = found["gap"] != " "
        match = shape(parts, spaced=True, whole=False).match(rest)
        if not match:
            cause = f"cannot read {label!r}: {mismatch(parts, rest)}"
            faults.append((set_off, InputError(cause, line=line.number)))
            continue
        values = read_values(parts, match, printed[found.end() :], line)
        remark = " ".join(printed[found.end() + match.end() :].split())
        # Prose may begin with a label too. A column gap, then letter case, tell them apart.
        rank = (set_off, found[0].startswith(label.split()[0]))
        rows.append((rank, Row(tuple(values), line.number, line.text.strip(), remark=remark)))
    if len(rows) == 1 and not faults:
        return rows[0][1]
    best = max((rank for rank, _ in rows), default=(False, False))
    for set_off, fault in sorted(faults, key=lambda fault: not fault[0]):
        if not rows or (set_off and not best[0]):
            raise fault
    # Two lines that are both set in columns are both meant, whatever their case.
    kept = [row for rank, row in rows if rank[0] or rank == best]
    for row in kept[1:]:
        if row.values != kept[0].values:
            cause = f"{label!r} is repeated with another value; see line {kept[0].number}"
            raise InputError(cause, line=row.number)
    return kept[0] if kept else None


@lru_cache(maxsize=1024)
def _label(label: str, unless: tuple[str, ...]) -> tuple[str, re.Pattern[str]]:
    others = "".join(rf"(?!{literal_pattern(other)}(?!\w))" for other in unless)
    pattern = (
        rf"(?<!\S){others}{literal_pattern(label)}(?:\s\([^()]{{0,80}}\)(?=:?\s))?"
        r"(?P<gap>\s?[:=]\s?|\s?\.{3,80}\s?|,?\s|$)"
    )
    return re.split(r"[\s,:-]", label.strip())[0].lower(), re.compile(pattern, re.IGNORECASE)
