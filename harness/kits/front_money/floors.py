"""The free arms."""

from typing import Any

from harness import Floor, Pack
from harness.toolkit import format_cents

from .account import Account
from .engine import Readings, reconcile
from .reading import READER
from .word_lists import word_list


def _panel(pack: Pack[Account]) -> dict[str, Any]:
    panel = pack.doc.panel
    return {
        # The cage counts its exceptions and names none, so only a count of zero is a list.
        **({} if panel.exceptions else {"exceptions": []}),
        "last_patron_activity": panel.last_activity.isoformat() if panel.last_activity else None,
        "closing_balance": format_cents(panel.closing),
        "dormant": panel.dormant,
        "disposition": panel.disposition,
    }


def _arith(pack: Pack[Account]) -> dict[str, Any]:
    return reconcile(pack.doc, Readings())


PANEL = Floor("panel", _panel, role="incumbent", about="the result that the cage printed")
ARITH = Floor("arith", _arith, about="joins the two sources on reference, and reads no note")
RULES = READER.floor("rules", word_list, about="the same join, with word lists over the notes")
