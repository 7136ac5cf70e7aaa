"""A whole answer, from an account and the events that its notes were read to record."""

from collections.abc import Iterable
from typing import Any

from .account import Account
from .drift import Event, drift_call, trend
from .trueup import true_up


def solve(account: Account, events: Iterable[Event] = ()) -> dict[str, Any]:
    call = drift_call(trend(account), events)
    return {
        **vars(true_up(account)),
        "drift_verdict": call.verdict,
        "drift_cause": call.cause,
        "cites": [{"line_id": id, "line": account.lines[id]} for id in call.cites],
    }
