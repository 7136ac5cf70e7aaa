"""A case's outcome: its row, held against the baseline's."""

import json
from dataclasses import dataclass, replace
from typing import Any, Literal

from harness.records.rows import Row
from harness.words import plural


@dataclass(frozen=True)
class Outcome:
    kind: Literal["pass", "xfail", "fail"]
    message: str = ""
    # Of an arm's failures that have this set, only the first is reported.
    once: bool = False


PASS = Outcome("pass")
# The exit status of an accept that waits for labels. The lower ones are pytest's.
LABEL_FIRST = 7
# What is said of a stale row that no call can mend.
GONE = "the arm no longer has an answer for this pack"


# The pack or its key; the paid replies; what is wrong with the answer; how sure the arm was.
Change = Literal["input", "replies", "result", "confidence"]


def changes(was: Row, now: Row) -> set[Change]:
    """What differs between two rows of one case."""
    found: set[Change] = set()
    if was.input != now.input:
        found.add("input")
    if [call.digest for call in was.calls] != [call.digest for call in now.calls]:
        found.add("replies")
    if was.result != now.result:
        found.add("result")
    if (was.confidence, was.unfamiliar) != (now.confidence, now.unfamiliar):
        found.add("confidence")
    return found


def has_moved(was: Row, now: Row) -> bool:
    """Whether a figure could differ. A confidence is no figure, and varies between machines."""

    def priced(row: Row) -> object:
        return row.given, row.answered_by, [check.got for check in row.checks if not check.ok]

    return bool(changes(was, now) - {"confidence"}) or priced(was) != priced(now)


def with_own_checks(now: Row, was: Row) -> Row:
    """A test's own checks are in the record alone, and hold while the rest of the row does."""
    graded = {check.field for check in now.checks}
    own = tuple(check for check in was.checks if check.field not in graded)
    if not own:
        return now
    raw_checks = now.raw_checks and now.raw_checks + own
    joined = replace(now, checks=now.checks + own, raw_checks=raw_checks)
    return now if has_moved(was, joined) else joined


def accept_command(kit: str = "", model: str = "", *flags: str) -> str:
    chosen = [f"--{name} {value}" for name, value in (("kit", kit), ("model", model)) if value]
    return " ".join(["harness accept", *chosen, *flags])


def if_meant(kit: str, model: str = "") -> str:
    return f"If that is meant, accept it: {accept_command(kit, model)}"


def label_first(rows: int) -> str:
    said = f"{plural(rows, 'row')} on which the options disagree {'has' if rows == 1 else 'have'}"
    return f"{said} no label yet: run `harness label .`, then `harness accept`."


def _shown(value: Any) -> str:
    text = json.dumps(value)
    return text if len(text) <= 300 else f"{text[:300]}..."


def _line(name: str, how: Any) -> str:
    if isinstance(how, str):
        return f"  {name}: {how}"
    return f"  {name}: got {_shown(how.got)}, expected {_shown(how.expected)}"


def judge(row: Row, accepted: Row | None, *, accepting: bool = False) -> Outcome:
    """Pass a right answer, expect an accepted miss, and fail on any change in what is wrong."""
    if not accepting and (lines := _differences(row, accepted)):
        return Outcome("fail", "\n".join([*lines, if_meant(row.kit, row.model)]))
    flaws = row.flaws
    return Outcome("xfail", ", ".join(flaws)) if flaws else PASS


def _differences(row: Row, accepted: Row | None) -> list[str]:
    """How the row is wrong in another way than the accepted one, if it is."""
    if row.status == "crashed" and not (accepted and accepted.status == "crashed"):
        return [f"{row.arm} raised on {row.pack}: {row.detail}"]
    if accepted is None:  # With no baseline, misses are expected of any arm.
        return []
    now, was = row.flaws, accepted.flaws
    new, mended = [n for n in now if n not in was], [n for n in was if n not in now]
    if new:
        lines = [f"{row.arm} has a new miss on {row.pack}: {', '.join(new)}"]
        lines += [_line(name, now[name]) for name in new]
        lines += [f"  {name} does not fit its type: {why}" for name, why in row.misfits.items()]
        return [*lines, f"  no longer wrong: {', '.join(mended)}"] if mended else lines
    if mended and accepted.checks and not row.checks and row.status == "answered":
        return [f"the key of {row.pack} has gone missing, so {row.arm} is no longer graded on it"]
    if mended:
        return [f"improved: {row.arm} no longer misses {', '.join(mended)} on {row.pack}"]
    if row.shortfalls == accepted.shortfalls:
        return []
    # The same fields are wrong, and more or fewer of their items.
    lines = [f"{row.arm} has another score on {row.pack}"]
    for name, counts in row.shortfalls.items():
        if counts != (before := accepted.shortfalls.get(name)):
            lines.append(f"  {name}: {counts}; it was {before}")
    return lines
