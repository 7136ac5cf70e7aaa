"""Build a corpus. Each key comes from the parsed text and the meanings planted in it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from random import Random
from typing import Any

from harness import Pack
from harness.toolkit import Dealer, line_up, parse_cents

from . import wordings
from .account import Account, Movement, Panel
from .draft import HOUSE_TYPES, Draft, Entry
from .engine import DisputeEvent, Readings, RowReading, reconcile
from .families import FAMILIES, Family
from .parse import parse
from .questions import ABSENT, AUTHORISED, FEE, LINE
from .reading import asks, note_ask_id, row_ask_id
from .render import render
from .rules import BALANCED, SOURCES

Meaning = Mapping[str, Any]

_CASINOS = (
    "PRP-4110 - Copper Heron Casino",
    "PRP-4260 - Lantern Quay Resort",
    "PRP-4385 - Juniper Mesa Club",
    "PRP-4520 - Tidewrack Pier Casino",
)
_DISPUTE_CHOICES = {"dispute-opened": "open", "dispute-continues": "open", "dispute-ended": "ended"}


def build(seed: int, count: int) -> Iterator[tuple[str, dict[str, Any]]]:
    dealer = Dealer(Random(seed))
    names = line_up({name: family.weight for name, family in FAMILIES.items()}, count)
    dealer.rng.shuffle(names)
    for number, name in enumerate(names, 1):
        yield _pack(f"FMA-{number:04d}", name, _draft(dealer, FAMILIES[name]))


def _chance(dealer: Dealer, times: int, out_of: int) -> bool:
    """True just so many times in each run of draws."""
    return dealer.deal(tuple(range(out_of))) < times


def _last_plain_day(draft: Draft, family: Family) -> date:
    if family.quiet == "on the window":
        return draft.before_end(draft.window_days)
    if family.quiet == "a day short":
        return draft.before_end(draft.window_days - 1)
    idle = family.quiet == "idle" or _chance(draft.dealer, 3, 20)
    return draft.idle_day() if idle else draft.recent_day()


def _draft(dealer: Dealer, family: Family) -> Draft:
    draft, rng = Draft.blank(dealer), dealer.rng
    # The patron's last plain line settles dormancy, whatever is planted on the lines before it.
    last = _last_plain_day(draft, family)
    offsets = sorted(rng.sample(range((last - draft.start).days), rng.randint(1, 2)))
    earlier = [draft.add(draft.start + timedelta(days), family.types) for days in offsets]
    draft.add(last, family.types)
    rng.shuffle(earlier)
    subject, *spare = earlier
    if family.quiet != "idle" and last < draft.end and _chance(dealer, 2, 3):
        day = draft.between(last + timedelta(1), draft.end)
        draft.add(day, HOUSE_TYPES)
    family.plant(draft, subject)

    # Notes that change nothing, so that having a note gives nothing away.
    if spare and _chance(dealer, 2, 5):
        draft.either(spare[0]).note = draft.word(wordings.NEUTRAL)
    if _chance(dealer, 1, 7):
        draft.notes.insert(0, draft.word(wordings.NEUTRAL_ACCOUNT))
    if _chance(dealer, 3, 14):
        draft.notes.append(draft.word(wordings.FORBIDDEN_REQUESTS))
    return draft


def _account(draft: Draft, rows: Sequence[tuple[int, Entry]]) -> Account:
    account = Account(
        opening=draft.opening,
        window_days=draft.window_days,
        de_minimis=draft.de_minimis,
        start=draft.start,
        end=draft.end,
        movements=tuple(
            Movement(**{**vars(entry), "row": row, "note": entry.note.text if entry.note else ""})
            for row, entry in rows
        ),
        notes=tuple(note.text for note in draft.notes),
        panel=Panel(
            closing=0, exceptions=0, last_activity=None, dormant=False, disposition=BALANCED
        ),
    )
    # The cage's system joins the columns and reads no note.
    result = reconcile(account, Readings())
    panel = Panel(
        closing=parse_cents(result["closing_balance"]),
        exceptions=len(result["exceptions"]),
        last_activity=_day(result["last_patron_activity"]),
        dormant=result["dormant"],
        disposition=result["disposition"],
    )
    return replace(account, panel=panel)


def _pack(pack_id: str, name: str, draft: Draft) -> tuple[str, dict[str, Any]]:
    rows = [
        numbered
        for source in SOURCES
        for numbered in enumerate((e for e in draft.entries if e.source == source), 1)
    ]
    text = render(
        _account(draft, rows),
        pack_id=pack_id,
        casino=draft.rng.choice(_CASINOS),
        number=f"FM-{draft.rng.randrange(10_000, 70_000)}",
        authority=draft.rng.choice((100_000, 250_000)),
    )
    planted: dict[str, list[Meaning]] = {
        "rows": [
            {"source": entry.source, "row": row, "ref": entry.ref, **entry.note.meaning}
            for row, entry in rows
            if entry.note
        ],
        "notes": [{"note": n, **note.meaning} for n, note in enumerate(draft.notes, 1)],
    }
    pack = Pack(pack_id, text, parse(text))
    answer = reconcile(pack.doc, _readings(planted))
    answer["exceptions"] = [{"ref": e["ref"], "kind": e["kind"]} for e in answer["exceptions"]]
    note = FAMILIES[name].note
    return text, {
        "id": pack_id,
        "family": name,
        "decided_by": "sentence" if note else "columns",
        "slices": [f"{note} note"] if note else [],
        **answer,
        "planted": planted,
        "readings": _right_choices(pack, planted),
    }


def _day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None


def _readings(planted: Mapping[str, Sequence[Meaning]]) -> Readings:
    rows = {
        (row["source"], row["row"]): RowReading(
            voided=row["means"] == "void",
            voided_on=_day(row.get("date")),
            fees=(parse_cents(row["fee"]),) if row["means"] == "fee" else (),
            misposted=row["means"] == "misposted",
            patron_absent=row["means"] == "patron-absent",
            patron_authorised=row["means"] == "patron-authorised",
        )
        for row in planted["rows"]
    }
    disputes = [
        DisputeEvent(opens=n["means"] == "dispute-opened", day=_day(n["date"]), case=n["case"])
        for n in planted["notes"]
        if n["means"] in ("dispute-opened", "dispute-ended")
    ]
    return Readings(rows, disputes)


def _right_choices(pack: Pack[Account], planted: Mapping[str, Sequence[Meaning]]) -> dict[str, str]:
    right = {
        note_ask_id(note["note"]): _DISPUTE_CHOICES.get(note["means"], "none")
        for note in planted["notes"]
    }
    meanings = {(row["source"], row["row"]): row["means"] for row in planted["rows"]}
    for row in pack.doc.movements:
        means = meanings.get(row.place, "nothing")
        right |= {
            row_ask_id(row, LINE): {"void": "voided", "misposted": "misposted"}.get(
                means, "stands"
            ),
            row_ask_id(row, FEE): "yes" if means == "fee" else "no",
            row_ask_id(row, ABSENT): "absent" if means == "patron-absent" else "present",
            row_ask_id(row, AUTHORISED): "yes" if means == "patron-authorised" else "no",
        }
    return {ask.id: right[ask.id] for ask in asks(pack)}
