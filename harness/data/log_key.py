"""With no labels, a log's answers stand in for the key."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.core.kit import Kit
from harness.core.notices import Notice, warning
from harness.data.keys import type_keys
from harness.data.rows import TableRow
from harness.data.sources import Source
from harness.errors import InputError
from harness.words import first_few, plural

# What a script writes in place of an answer.
_FAILURE = re.compile(
    r"\W*([\w.]*(error|exception)|failed|timeout)\s*(:|code\b|\(?[45]\d\d\b)"
    r"|\W*(request timed out|rate limit (reached|exceeded)|traceback \(most recent)"
    r"|[<\[(#](error|failed|timeout)[>\])!]$",
    re.IGNORECASE,
)
_BARE_FAILURE = re.compile(r"error|exception|failed|timeout", re.IGNORECASE)


def failed_rows(rows: Sequence[TableRow], columns: Iterable[str]) -> set[int]:
    """The places of the rows in which one of these columns has a failed call."""
    failed: set[int] = set()
    for column in columns:
        cells = [str(row.values.get(column) or "").strip()[:200] for row in rows]
        bare = set(filter(_BARE_FAILURE.fullmatch, cells))
        errors = set(filter(_FAILURE.match, cells))
        # A bare word that is written as most answers are is a class, as ERROR is beside INFO.
        styles = Counter(_style(cell) for cell in cells if cell and cell not in bare)
        errors |= {word for word in bare if 2 * styles[_style(word)] <= styles.total()}
        failed |= {place for place, cell in enumerate(cells) if cell in errors}
    return failed


def _style(cell: str) -> tuple[bool, ...]:
    return cell.isupper(), cell.islower(), any(map(str.isdigit, cell))


def type_logged(
    kit: Kit, sources: Sequence[Source], file: Path | None, notices: list[Notice]
) -> list[InputError]:
    """Type the log's answers as a key. One that failed, or does not fit, costs only its row."""
    rows = [source.labels for source in sources if source.labels]
    for place in failed_rows(rows, {name for row in rows for name in row.values}):
        rows[place].values = {}
    errors = type_keys(kit, [row for row in rows if row.values], file, notices)
    unfit = {error.line for error in errors}
    if 2 * len(unfit) > len(rows) or not unfit <= {row.line for row in rows}:
        return errors
    for row in rows:
        if row.line in unfit:
            row.values = {}
    lacking = [s.id if s.has_own_id else f"line {s.line}" for s in sources if not s.key]
    if lacking:
        text = (
            f"The log has {plural(len(lacking), 'failed or blank answer')} "
            f"({first_few(lacking, 5)}). Those rows are left out, and the promise is for the rest."
        )
        notices.append(warning("log-answers-missing", text, rows=len(lacking), first=lacking[:100]))
    return []
