"""Keep an arm's two readings for each month, and have the engine recompute the rest."""

from collections.abc import Mapping, Sequence
from typing import Any

from harness import Pack
from harness.toolkit import locate

from .engine import Reading, recompute
from .rules import DATA_MISSING, NO_VERSION, OVER_ISSUED, UNDER_ISSUED
from .workpaper import Notice, Workpaper


def by_period(answer: Mapping[str, Any]) -> dict[int, Mapping[str, Any]]:
    """An answer's months by row number. Where one is given twice, the first stands."""
    return {entry.get("period"): entry for entry in reversed(answer.get("periods") or ())}


def station(pack: Pack[Workpaper], raw: Mapping[str, Any]) -> Mapping[str, Any]:
    readings = {
        period: Reading(
            entry["version_applied"], bool(entry.get("cap_exempt")), entry.get("evidence")
        )
        for period, entry in by_period(raw).items()
        if "version_applied" in entry
    }
    if not any(month.period in readings for month in pack.doc.months):
        return raw  # No reading was made, so there is nothing to recompute from.
    said = {name: raw[name] for name in ("why", "confidence") if name in raw}
    return recompute(pack.doc, readings) | said


def notices_named(paper: Workpaper, named: Sequence[str] | str) -> list[Notice]:
    """The notices that a key gives, each by its id or by a quote that begins with its id."""
    given = [named] if isinstance(named, str) else named
    ids = {word.lower().rstrip(":,") for name in given for word in name.split()[:1]}
    return [notice for notice in paper.notices if notice.id.lower() in ids]


def _stands_in(text: str, quote: str) -> bool:
    """Most quotes are verbatim, which spares `locate` from mapping the whole pack."""
    return bool(quote.strip()) and (quote in text or locate(text, quote) is not None)


def evidence(pack: Pack[Workpaper], answer: Mapping[str, Any]) -> list[str]:
    """An answer's quotes. A key row names notices by id, and leaves a month's own row unsaid."""
    rows = {month.period: month.line for month in pack.doc.months}
    lines: list[str] = []
    for entry in answer.get("periods") or ():
        said = entry.get("evidence")
        if said and entry.get("finding") == NO_VERSION and (named := notices_named(pack.doc, said)):
            lines += [notice.line for notice in named]
        elif isinstance(said, str) and _stands_in(pack.text, said):
            lines.append(said)
        elif not said and entry.get("finding") in (DATA_MISSING, OVER_ISSUED, UNDER_ISSUED):
            lines.append(rows.get(entry["period"], ""))
    return list(dict.fromkeys(filter(None, lines)))


def notes(pack: Pack[Workpaper]) -> list[str]:
    paper = pack.doc
    return [*paper.case_notes, *(month.note for month in paper.months if month.note)]
