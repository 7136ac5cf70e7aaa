"""Keep an arm's two readings for each month, and have the engine recompute the rest."""

from collections.abc import Mapping
from typing import Any

from harness import Pack
from harness.toolkit import locate

from .engine import Reading, recompute
from .workpaper import Workpaper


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


def evidence(pack: Pack[Workpaper], answer: Mapping[str, Any]) -> list[str]:
    quotes = (entry.get("evidence") for entry in answer.get("periods") or ())
    return list(dict.fromkeys(quote for quote in quotes if quote and locate(pack.text, quote)))


def notes(pack: Pack[Workpaper]) -> list[str]:
    paper = pack.doc
    return [*paper.case_notes, *(month.note for month in paper.months if month.note)]
