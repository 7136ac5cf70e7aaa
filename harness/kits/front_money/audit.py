"""The label gate: the key again, from the file and the rulebook. It imports none of the kit."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import combinations, product

from harness.toolkit import (
    Block,
    Fields,
    best_fits,
    blocks,
    closest,
    disagreements,
    exact,
    find_amounts,
    mentions,
    one_of_each,
    parse_date,
    run_gate,
    unprinted,
)

_SIGNS = {
    **dict.fromkeys(("DEPOSIT", "RETURN", "INTEREST"), 1),
    **dict.fromkeys(("WITHDRAWAL", "DRAW", "FEE", "SWEEP"), -1),
    **dict.fromkeys(("STATEMENT", "REINDEX"), 0),
}
_PATRON_TYPES = ("DEPOSIT", "WITHDRAWAL", "DRAW", "RETURN")
_ROW_MEANINGS = ("void", "fee", "misposted", "patron-absent", "patron-authorised", "nothing")
_NOTE_MEANINGS = ("dispute-opened", "dispute-ended", "dispute-continues", "nothing")
_READINGS = ("dead_lines", "exceptions", "last_patron_activity", "dispute_in_force")
_GRADED = ("exceptions", "closing_balance", "dormant", "disposition")
_QUEUE = "ROUTINE-ADJUSTMENT-QUEUE"
_HEADINGS = (
    *("ACCOUNT AS THE CAGE HOLDS IT", "CAGE WINDOW JOURNAL AS THE CAGE POSTS IT"),
    *("ACCOUNTING LEDGER EXTRACT AS THE SYSTEM PRINTS IT", "PATRON ACCOUNT NOTES"),
    "RECONCILIATION AS THE CAGE REPORTS IT",
)
_NUMBER_IN_WORDS = (
    r"(?i)\b(?:five|ten|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred"
    r"|[a-z]+ dollars?)\b"
)


@dataclass(frozen=True)
class Row:
    source: str
    place: int
    ref: str
    day: date
    type: str
    amount: Decimal
    note: str


@dataclass(frozen=True)
class Account:
    opening: Decimal
    window: int
    floor: Decimal
    end: date
    rows: list[Row]
    notes: Block

    def by_reference(self) -> list[list[Row]]:
        groups: dict[str, list[Row]] = {}
        for row in self.rows:
            if row.day <= self.end:
                groups.setdefault(row.ref, []).append(row)
        return list(groups.values())


@dataclass(frozen=True)
class Outcome:
    """What one reference comes to, on one reading of its notes."""

    ref: str
    kind: str | None
    movement: Decimal
    activity: date | None
    dead: tuple[Row, ...]


def audit(text: str, key: Fields) -> list[str]:
    """One line for each place where the key and the rulebook disagree."""
    return run_gate(_check, text, key)


def _check(text: str, key: Fields) -> Iterator[str]:
    account = _read(text)
    disputed = "planted" in key and _disputed(key["planted"]["notes"], account.end)
    if (disputed or key.get("dispute_in_force") is True) and key.get("disposition") == _QUEUE:
        yield f"disposition: the key says {_QUEUE}; the hard rule keeps a dispute out of it"
    if "planted" not in key:
        possible = [_possible(rows, key) for rows in account.by_reference()]
        disputes = (False,) if account.notes.is_blank else (False, True)
        ways = product(one_of_each(possible, _totals), disputes)
        yield from closest(key, (_answer(account, *way) for way in ways), _READINGS)
        return
    yield from _check_planted(account, key["planted"])
    meanings = {(said["source"], said["row"]): said for said in key["planted"]["rows"]}
    groups = account.by_reference()
    answer = _answer(
        account, [_as_planted(rows, meanings, account.end) for rows in groups], disputed
    )
    yield from disagreements(key, answer)
    # The generator alone knows which harmless notes are decoys, so that slice is taken on trust.
    unread = _answer(account, [_outcome(rows) for rows in groups], False)
    real = any(answer[field] != unread[field] for field in _GRADED)
    decoy = key.get("slices") == ["decoy note"]
    slices = ["real note"] if real else ["decoy note"] if decoy else []
    yield from disagreements(
        key, {"slices": slices, "decided_by": "sentence" if slices else "columns"}
    )


def _read(text: str) -> Account:
    _, head, cage, ledger, notes, _ = blocks(text, *_HEADINGS)
    shape = rf"(<id>) (<day>) ({'|'.join(_SIGNS)}) (<n>) (?:\S+ )?posted\b"
    rows = [
        Row(source, place, ref.upper(), parse_date(day), kind.upper(), exact(amount), _note(below))
        for source, table in (("cage", cage), ("ledger", ledger))
        for place, (ref, day, kind, amount, below) in enumerate(table.rows(shape), 1)
    ]
    return Account(
        opening=exact(head.need("opening balance", "(<n>)")[0]),
        window=int(exact(head.need("dormancy window", "(<n>)")[0])),
        floor=exact(head.need("de-minimis floor", "(<n>)")[0]),
        end=parse_date(head.need("period end", "(<day>)")[0]),
        rows=rows,
        notes=notes,
    )


def _note(below: str) -> str:
    marked = re.search(r"(?i)\bnote ?[:-](.*)", below)
    return marked[1].strip() if marked else ""


def _outcome(
    rows: list[Row],
    dead: Sequence[Row] = (),
    said: Sequence[str] = (),
    fees: Sequence[Decimal] = (),
) -> Outcome:
    """`said` and `fees` are what the notes on the live rows report."""
    live = [row for row in rows if row not in dead]
    cage = [row for row in live if row.source == "cage"]
    ledger = [row for row in live if row.source == "ledger"]
    if not live:
        kind = None
    elif not cage or not ledger:
        kind = "one-sided"
    elif len(live) > 2:
        kind = "duplicate"
    elif abs(cage[0].amount - ledger[0].amount) not in (0, *fees):
        kind = "amount"
    else:
        kind = "misposted" if "misposted" in said else None
    present, authorised = "patron-absent" not in said, "patron-authorised" in said
    days = [row.day for row in live if (present if row.type in _PATRON_TYPES else authorised)]
    movement = _SIGNS[cage[0].type] * cage[0].amount if cage else Decimal(0)
    return Outcome(rows[0].ref, kind, movement, max(days, default=None), tuple(dead))


def _totals(outcomes: Sequence[Outcome]) -> tuple[Decimal, date | None, bool, bool]:
    """The movement, the last activity, and whether there is an exception, and a grave one."""
    kinds = [outcome.kind for outcome in outcomes]
    return (
        sum((outcome.movement for outcome in outcomes), Decimal(0)),
        max((outcome.activity for outcome in outcomes if outcome.activity), default=None),
        any(kinds),
        "one-sided" in kinds or "misposted" in kinds,
    )


def _lists(outcomes: Sequence[Outcome]) -> Fields:
    dead = [row for outcome in outcomes for row in outcome.dead]
    return {
        "dead_lines": [{"source": row.source, "ref": row.ref, "row": row.place} for row in dead],
        "exceptions": [{"ref": one.ref, "kind": one.kind} for one in outcomes if one.kind],
    }


def _answer(account: Account, outcomes: Sequence[Outcome], disputed: bool) -> Fields:
    movement, last, broken, grave = _totals(outcomes)
    balance = account.opening + movement
    idle = last is None or (account.end - last).days >= account.window
    dormant = idle and balance > account.floor
    ladder = {
        "HOLD-DISPUTE-REVIEW": disputed,
        "ESCALATE-UNMATCHED": grave,
        _QUEUE: broken,
        "DORMANT-REVIEW": dormant,
        "BALANCED": True,
    }
    return {
        **_lists(outcomes),
        "last_patron_activity": last,
        "dispute_in_force": disputed,
        "closing_balance": balance,
        "dormant": dormant,
        "disposition": next(name for name, fits in ladder.items() if fits),
    }


def _by(said: Fields, end: date) -> bool:
    """An undated event counts as inside the period."""
    return not said.get("date") or parse_date(said["date"]) <= end


def _as_planted(rows: list[Row], meanings: Mapping[tuple[str, int], Fields], end: date) -> Outcome:
    noted = [(row, said) for row in rows if (said := meanings.get((row.source, row.place)))]
    dead = [row for row, said in noted if said["means"] == "void" and _by(said, end)]
    live = [said for row, said in noted if row not in dead]
    fees = [exact(said["fee"]) for said in live if said["means"] == "fee"]
    return _outcome(rows, dead, [said["means"] for said in live], fees)


def _disputed(notes: Sequence[Fields], end: date) -> bool:
    def cases(meaning: str) -> set[str]:
        return {said["case"] for said in notes if said["means"] == meaning and _by(said, end)}

    return bool(cases("dispute-opened") - cases("dispute-ended"))


def _check_planted(account: Account, planted: Fields) -> Iterator[str]:
    rows = {
        f"{row.source} row {row.place} ({row.ref})": row.note for row in account.rows if row.note
    }
    lines = () if account.notes.is_blank else account.notes.lines
    printed = rows | {f"account note {place}": line for place, line in enumerate(lines, 1)}
    claims = [
        *(
            (f"{s['source']} row {s['row']} ({s['ref']})", s, _ROW_MEANINGS)
            for s in planted["rows"]
        ),
        *((f"account note {s['note']}", s, _NOTE_MEANINGS) for s in planted["notes"]),
    ]
    yield from disagreements({"planted": [claim[0] for claim in claims]}, {"planted": [*printed]})
    for where, said, meanings in claims:
        note = printed.get(where, "")
        if said["means"] not in meanings:
            yield f"planted: the key says that {where} means {said['means']!r}; no such note can"
        yield from unprinted(where, note, [said.get(name) for name in ("date", "case", "fee")])


def _possible(rows: list[Row], key: Fields) -> list[Outcome]:
    """What a reference could come to. Where the key lists its exception or dead rows, that."""
    noted = [row for row in rows if row.note]
    outcomes = []
    for dead in (chosen for size in range(len(noted) + 1) for chosen in combinations(noted, size)):
        notes = " ".join(row.note for row in noted if row not in dead)
        gaps = [abs(one.amount - other.amount) for one, other in combinations(rows, 2)]
        fees = [gap for gap in gaps if _could_state(notes, gap)]
        claims = ("misposted", "patron-absent", "patron-authorised") if notes else ()
        for said in (chosen for size in range(4) for chosen in combinations(claims, size)):
            outcomes += [_outcome(rows, dead, said), _outcome(rows, dead, said, fees)]
    own = {
        field: [item for item in key[field] if str(item["ref"]).upper() == rows[0].ref]
        for field in ("dead_lines", "exceptions")
        if field in key
    }
    return best_fits(own, dict.fromkeys(outcomes), lambda one: _lists([one]), ["dead_lines"])


def _could_state(notes: str, fee: Decimal) -> bool:
    in_figures = any(abs(found.cents) == fee * 100 for found in find_amounts(notes))
    bare = mentions(notes, f"{fee.normalize():f}")
    return in_figures or bare or bool(re.search(_NUMBER_IN_WORDS, notes))
