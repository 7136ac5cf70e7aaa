"""Keep an arm's drift call, and recompute the true-up."""

from collections.abc import Mapping
from typing import Any

from harness import Pack

from .account import Account
from .answer import DRIFT_FIELDS
from .trueup import true_up


def station(pack: Pack[Account], raw: Mapping[str, Any]) -> dict[str, Any]:
    kept = {name: raw[name] for name in (*DRIFT_FIELDS, "why", "confidence") if name in raw}
    return {**vars(true_up(pack.doc)), **kept}


def cited_id(cite: Mapping[str, str] | str) -> str:
    """An answer cites an id with its line, and a key the id alone."""
    return (cite if isinstance(cite, str) else cite["line_id"]).strip().upper()


def evidence(pack: Pack[Account], answer: Mapping[str, Any]) -> list[str]:
    """The pack's own lines for the ids cited, whatever the arm gave as their text."""
    ids = dict.fromkeys(map(cited_id, answer.get("cites") or ()))
    return [pack.doc.lines[id] for id in ids if id in pack.doc.lines]
