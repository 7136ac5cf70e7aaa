"""A case's outcome: its row, held against the baseline's."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from harness.records.rows import Row


@dataclass(frozen=True)
class Outcome:
    kind: Literal["pass", "xfail", "fail"]
    message: str = ""


PASS = Outcome("pass")
# What is said of a stale row that no call can mend.
GONE = "the arm no longer has an answer for this pack"


def accept_command(kit: str = "", model: str = "", *flags: str) -> str:
    chosen = [f"--{name} {value}" for name, value in (("kit", kit), ("model", model)) if value]
    return " ".join(["harness accept", *chosen, *flags])


def _shown(value: Any) -> str:
    text = json.dumps(value)
    return text if len(text) <= 300 else f"{text[:300]}..."


def _line(name: str, how: Any) -> str:
    if isinstance(how, str):
        return f"  {name}: {how}"
    return f"  {name}: got {_shown(how.got)}, expected {_shown(how.expected)}"


def _moved_within(row: Row, accepted: Row) -> str:
    """The same fields are wrong, and more or fewer of their items."""
    lines = [f"{row.arm} has another score on {row.pack}"]
    for name, now in row.shortfalls.items():
        if now != (was := accepted.shortfalls.get(name)):
            lines.append(f"  {name}: {now}; it was {was}")
    return "\n".join([*lines, _advice(row)])


def _advice(row: Row) -> str:
    return f"If that is meant, accept it: {accept_command(row.kit, row.model)}"


def judge(row: Row, accepted: Row | None, *, accepting: bool = False) -> Outcome:
    """Pass a right answer, expect an accepted miss, and fail on any change in what is wrong."""
    now = row.flaws
    if accepting:
        was = now
    elif accepted is None:
        # With no baseline, misses are expected of any arm. An exception is not.
        was = {} if row.status == "crashed" else now
    else:
        was = accepted.flaws
    held = None if accepting else accepted
    if held and now.keys() == was.keys() and row.shortfalls != held.shortfalls:
        return Outcome("fail", _moved_within(row, held))
    if now.keys() == was.keys():
        return Outcome("xfail", ", ".join(now)) if now else PASS
    new, mended = [n for n in now if n not in was], [n for n in was if n not in now]
    if row.status == "crashed" and "crashed" in new:
        lines = [f"{row.arm} raised on {row.pack}: {row.detail}"]
    elif new:
        lines = [f"{row.arm} has a new miss on {row.pack}: {', '.join(new)}"]
        lines += [_line(name, now[name]) for name in new]
        lines += [f"  {name} does not fit its type: {why}" for name, why in row.misfits.items()]
        if mended:
            lines.append(f"  no longer wrong: {', '.join(mended)}")
    elif accepted and accepted.checks and not row.checks and row.status == "answered":
        lines = [f"the key of {row.pack} has gone missing, so {row.arm} is no longer graded on it"]
    else:
        lines = [f"improved: {row.arm} no longer misses {', '.join(mended)} on {row.pack}"]
    lines.append(_advice(row))
    return Outcome("fail", "\n".join(lines))
