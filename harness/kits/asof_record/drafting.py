"""Draw one packet at random, to a plan. generate.py keeps the draws that fit their family."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from harness.toolkit import format_cents

from .packet import Entry, Grant, Packet
from .rules import DEPENDS_ON, STATUSES, STREAM_OF_VERB, STREAMS
from .wordings import MOVING, NEUTRAL, STILL

_LINES = ("L1", "L2", "L3")
# How many days after D an entry is recorded, and takes effect. Both ranges reach the boundary.
_TIMINGS = {
    "late": ((1, 30), (-12, 0)),
    "early": ((-9, 0), (1, 20)),
    "after": ((1, 15), (1, 30)),
}


@dataclass(frozen=True, kw_only=True)
class Plan:
    family: str
    question: str
    closed: str  # A stream that the desk may not read, if any.
    twin_verb: str
    twin_clauses: tuple[str, ...]  # The moving twin's and the still one's, in either order.


@dataclass(frozen=True)
class _Event:
    """An entry before it has an id or an amount. With two clauses it is a pair of twins."""

    verb: str
    line: str
    recorded: date
    effective: date
    clauses: tuple[str, ...]


def draft(rng: Random, plan: Plan) -> Packet:
    day = date(2026, 3, 1) + timedelta(rng.randint(0, 170))
    subject, desk = f"ORD-{rng.randint(1000, 9899)}", f"{rng.randint(2, 39):02d}"
    line = rng.choice(_LINES) if plan.question == "LINE-AMOUNT" else ""
    entries = _entries(rng, subject, _events(rng, plan, day, line))
    taken = max(day, entries[-1].recorded) + timedelta(rng.randint(5, 60))
    if plan.family == "before-record":
        day = entries[0].recorded - timedelta(rng.choice((1, 9)))
    elif plan.family == "future":
        day = taken + timedelta(rng.choice((1, 20)))
    return Packet(
        subject=subject,
        question=plan.question,
        line=line,
        as_of=day,
        desk=desk,
        taken=taken,
        grants=_grants(rng, desk, day, plan.closed),
        entries=entries,
    )


def _events(rng: Random, plan: Plan, day: date, asked_line: str) -> list[_Event]:
    def timed(verb: str, line: str, timing: str, clauses: tuple[str, ...]) -> _Event:
        recorded, effective = (day + timedelta(rng.randint(*span)) for span in _TIMINGS[timing])
        return _Event(verb, line, recorded, effective, clauses)

    def held(verb: str, line: str, ago: int, pool: tuple[str, ...] = NEUTRAL) -> _Event:
        then = day - timedelta(ago)
        return _Event(verb, line, then, then, (rng.choice(pool),))

    events = [held("marked", "", rng.randint(46, 55))]
    events += [
        held("billed", line, 45 - 5 * n - rng.randint(0, 4)) for n, line in enumerate(_LINES)
    ]
    events.append(held("credited", rng.choice(_LINES), rng.randint(14, 30)))
    if plan.twin_clauses:
        line = asked_line or rng.choice(_LINES)
        events.append(timed(plan.twin_verb, line, "late", plan.twin_clauses))
    for _ in range(rng.randint(0, 4)):
        timing = rng.choice(("late", "early", "early", "after", "after", "after"))
        pool = rng.choice((MOVING, MOVING, NEUTRAL, STILL))
        verb = rng.choice(list(STREAM_OF_VERB))
        events.append(timed(verb, rng.choice(_LINES), timing, (rng.choice(pool),)))
    for _ in range(rng.randint(9, 14) - sum(len(event.clauses) for event in events)):
        verb, pool = rng.choice([*STREAM_OF_VERB, "marked"]), rng.choice((MOVING, NEUTRAL, STILL))
        events.append(held(verb, rng.choice(_LINES), rng.randint(0, 29), pool))
    return events


def _entries(rng: Random, order: str, events: list[_Event]) -> tuple[Entry, ...]:
    """Give each event amounts that follow from those before it, and number the log."""
    standing: Counter[str] = Counter()
    status, drawn = "", []
    for event in sorted(events, key=lambda event: event.effective):
        before = standing[event.line]
        cents, after = _amount(rng, event.verb, before)
        marked = rng.choice([s for s in STATUSES if s != status]) if status else "OPEN"
        drawn.append((event, cents, before, marked))
        if any(clause not in STILL for clause in event.clauses):
            standing[event.line] = after
            status = marked if event.verb == "marked" else status
    entries: list[Entry] = []
    first_paper = rng.randint(1000, 8999)
    for event, cents, before, marked in sorted(drawn, key=lambda item: item[0].recorded):
        marks = event.verb == "marked"
        for clause in event.clauses:
            paper, line = first_paper + len(entries), f"{event.line} of {order}"
            amount, old = (f"${format_cents(c, thousands=True)}" for c in (cents, before))
            acts = {
                "billed": f"Line {line} is billed at {amount} on invoice IN-{paper}",
                "corrected": f"Line {line} is corrected to {amount} from {old}",
                "voided": f"Line {line} is voided and {amount} comes off",
                "credited": f"Credit memo CM-{paper} for {amount} is raised against line {line}",
                "marked": f"{order} is marked {marked}",
            }
            entry = Entry(
                id=f"EV-{len(entries) + 1:04d}",
                recorded=event.recorded,
                effective=event.effective,
                verb=event.verb,
                act=acts[event.verb],
                tail=f", {clause}.",
                line="" if marks else event.line,
                cents=0 if marks else cents,
                status=marked if marks else "",
            )
            entries.append(entry)
    return tuple(entries)


def _amount(rng: Random, verb: str, before: int) -> tuple[int, int]:
    """An entry's amount, and what its line holds afterwards."""
    if verb == "billed":
        cents = 5 * rng.randint(1_200, 30_000)
        return cents, before + cents
    if verb == "corrected":
        cents = before * rng.choice((*range(70, 98), *range(103, 120))) // 100
        return cents, cents
    cents = before * rng.randint(10, 60) // 100
    return (cents, before - cents) if verb == "voided" else (cents // 3, before)


def _grants(rng: Random, desk: str, day: date, closed: str) -> tuple[Grant, ...]:
    def away(low: int, high: int) -> date:
        return day + timedelta(rng.randint(low, high))

    other = f"{int(desk) + rng.randint(1, 9):02d}"
    covering = [(away(-120, -60), None)] * 4 + [(day, None), (away(-120, -60), day)]
    # Each of these misses D, or belongs to another desk.
    useless = [
        (desk, away(-90, -60), rng.choice((away(-1, -1), away(-30, -2)))),
        (desk, away(-200, -150), away(-140, -100)),
        (desk, away(1, 4), None),
        (other, away(-120, -60), None),
        (other, away(-50, -20), away(10, 90)),
    ]
    rows = [(s, desk, *rng.choice(covering)) for s in STREAMS if s != closed]
    stream = closed or rng.choice(STREAMS)
    rows += [(stream, *row) for row in rng.sample(useless, 4 - len(rows))]
    rng.shuffle(rows)
    first = rng.randint(100, 990)
    return tuple(
        Grant(f"GR-{first + n:04d}", holder, stream, start, end)
        for n, (stream, holder, start, end) in enumerate(rows)
    )


def twin_verbs(question: str, closed: str) -> list[str]:
    """The verbs whose twins would bear on the question."""
    streams = [stream for stream in DEPENDS_ON[question] if stream != closed]
    return [verb for verb, stream in STREAM_OF_VERB.items() if stream in streams]
