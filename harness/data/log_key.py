"""With no labels, a log's answers stand in for the key, and some of its rows are set aside."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path
from typing import Any

from harness.core.files import digest
from harness.core.kit import Kit
from harness.core.notices import Notice, warning
from harness.core.pack import KeyedPack
from harness.data.duplicates import duplicate_groups
from harness.data.keys import type_keys
from harness.data.sources import Source
from harness.errors import InputError
from harness.words import first_few, plural

SET_ASIDE = 0.3
# What a script writes in place of an answer. A bare "error" may well be a class.
_FAILURE = re.compile(
    r"\W*([\w.]*(error|exception)|failed|timeout)\s*(:|code\b|\(?[45]\d\d\b)"
    r"|\W*(request timed out|rate limit (reached|exceeded)|traceback \(most recent)"
    r"|[<\[(#](error|failed|timeout)[>\])!]$",
    re.IGNORECASE,
)


def is_failure(cell: Any) -> bool:
    return isinstance(cell, str) and bool(_FAILURE.match(cell[:200]))


def type_logged(
    kit: Kit, sources: Sequence[Source], file: Path | None, notices: list[Notice]
) -> list[InputError]:
    """Type the log's answers as a key. One that failed, or does not fit, costs only its row."""
    rows = [source.labels for source in sources if source.labels]
    for row in rows:
        if any(map(is_failure, row.values.values())):
            row.values = {}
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


def set_aside(
    packs: Sequence[KeyedPack], examples: Sequence[KeyedPack]
) -> tuple[list[KeyedPack], list[KeyedPack]]:
    """The packs to test on and those to learn from. No cluster or duplicate is on both sides.

    Where there are `examples` already, all of `packs` is tested on.
    """
    packs = [pack for pack in packs if pack.key]
    # Neither the order of the rows nor their answers may have a say.
    ordered = sorted([*packs, *examples], key=lambda pack: digest(["set aside", pack.text]))
    numbers = duplicate_groups(ordered)
    group = {id(pack): number for pack, number in zip(ordered, numbers, strict=True)}
    names = {n: digest(["group", ordered[n].cluster or ordered[n].text]) for n in numbers}
    aside = sorted({group[id(pack)] for pack in packs}, key=names.__getitem__)
    chosen = set(aside if examples else aside[: ceil(SET_ASIDE * len(aside))])
    tested = [
        replace(pack, cluster=names[group[id(pack)]]) for pack in packs if group[id(pack)] in chosen
    ]
    return tested, [pack for pack in examples or packs if group[id(pack)] not in chosen]
