"""The procedure's fixed terms. The engine and the rulebook's prose both take them from here."""

from collections.abc import Iterable
from pathlib import Path
from typing import Final, Literal, get_args

PROCEDURE = "FMR-2026"

Source = Literal["cage", "ledger"]
Kind = Literal["one-sided", "duplicate", "amount", "misposted"]
Disposition = Literal[
    "HOLD-DISPUTE-REVIEW",
    "ESCALATE-UNMATCHED",
    "ROUTINE-ADJUSTMENT-QUEUE",
    "DORMANT-REVIEW",
    "BALANCED",
]

CAGE: Final = "cage"
LEDGER: Final = "ledger"
SOURCES: tuple[Source, ...] = (CAGE, LEDGER)
# In order of precedence.
DISPOSITIONS: tuple[str, ...] = get_args(Disposition)
HOLD, ESCALATE, QUEUE, REVIEW, BALANCED = DISPOSITIONS
ROUTINE_KINDS = ("duplicate", "amount")

# What each type of line does to the balance.
SIGNS = {
    **dict.fromkeys(("DEPOSIT", "RETURN", "INTEREST"), 1),
    **dict.fromkeys(("WITHDRAWAL", "DRAW", "FEE", "SWEEP"), -1),
    **dict.fromkeys(("STATEMENT", "REINDEX"), 0),
}
PATRON_TYPES = ("DEPOSIT", "WITHDRAWAL", "DRAW", "RETURN")


def _listed(names: Iterable[str]) -> str:
    return " and ".join(", ".join(names).rsplit(", ", 1))


def _signed(sign: int) -> str:
    return _listed(name for name in SIGNS if SIGNS[name] == sign)


_PROSE = Path(__file__).with_name("rulebook.md").read_text(encoding="utf-8")
RULEBOOK = _PROSE.format(
    procedure=PROCEDURE,
    routine=_listed(ROUTINE_KINDS),
    adds=_signed(1),
    subtracts=_signed(-1),
    neutral=_signed(0),
    patron_types=_listed(PATRON_TYPES),
    hold=HOLD,
    escalate=ESCALATE,
    queue=QUEUE,
    review=REVIEW,
    balanced=BALANCED,
)
