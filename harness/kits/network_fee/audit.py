"""The label gate: the key again, from the pack and the rulebook. It imports none of the kit."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import combinations

from harness.toolkit import (
    Fields,
    blocks,
    closest,
    disagreements,
    exact,
    mentions,
    parse_date,
    parse_month,
    rounded,
    run_gate,
    unprinted,
)

_BLOCKED = "SCHEDULE-NOT-HELD"
_READINGS = ("schedule_version", "schedule_rows", "activity")
_HEADINGS = (
    *("FEE SCHEDULE REGISTER", "FEE SCHEDULE ROWS", "ACQUIRER BILLABLE ACTIVITY", "INVOICE LINES"),
    *("ACQUIRER INVOICE CHECK", "NETWORK BULLETINS, CLEARING, BILLING AND TREASURY NOTES"),
)
# Each event, and the ids and dates that its note must print.
_EVENTS = {
    "none": (),
    "batch_reversed": ("batch",),
    "batch_rerun": ("batch", "other"),
    "hold_released": ("batch",),
    "version_deferred": ("version", "until"),
    "version_replaced": ("version", "replacement", "effective"),
    "code_retired": ("code", "effective"),
    "correction_rescinded": (),
}


@dataclass(frozen=True)
class Price:
    id: str
    version: str
    code: str
    driver: str
    rate: tuple[bool, Decimal]  # Whether it is a percentage, and its figure.
    effective: date
    source: str

    @property
    def corrects(self) -> bool:
        return mentions(self.source, "correction")


@dataclass(frozen=True)
class Batch:
    id: str
    driver: str
    name: str
    quantity: Decimal
    status: str


@dataclass(frozen=True)
class Charge:
    code: str
    quantity: Decimal
    rate: tuple[bool, Decimal]


@dataclass(frozen=True)
class Invoice:
    day_one: date
    as_at: date
    starts: dict[str, date]
    loaded: list[str]
    prices: list[Price]
    batches: list[Batch]
    charges: list[Charge]
    notes: list[str]

    def newest(self, starts: dict[str, date]) -> str | None:
        begun = [version for version in starts if starts[version] <= self.day_one]
        return max(reversed(begun), key=starts.__getitem__, default=None)

    @property
    def must_block(self) -> bool:
        newest = self.newest(self.starts)
        return newest is not None and newest not in self.loaded


def audit(text: str, key: Fields) -> list[str]:
    """One line for each place where the key and the rulebook disagree."""
    return run_gate(_check, text, key)


def _check(text: str, key: Fields) -> Iterator[str]:
    invoice = _read(text)
    if invoice.must_block and key.get("verdict", _BLOCKED) != _BLOCKED:
        yield f"verdict: the key says {key['verdict']}; the hard rule blocks a version NOT LOADED"
    if "planted" not in key:
        yield from closest(key, _possible(invoice, key), _READINGS)
        return
    planted = key["planted"]
    yield from _check_planted(invoice, planted)
    answer = _as_planted(invoice, planted)
    decoy = any(
        said.get("kind", "_decoy").endswith("_decoy")
        and _as_planted(invoice, [other for other in planted if other is not said]) == answer
        for said in planted
    )
    decided_by = "columns" if answer == _as_planted(invoice, []) else "sentence"
    slices = ["decoy"] if decoy else []
    yield from disagreements(key, {**answer, "decided_by": decided_by, "slices": slices})


def _read(text: str) -> Invoice:
    head, register, schedule, activity, lines, _, notes = blocks(text.upper(), *_HEADINGS)
    unit = "(per item|pct volume)"
    versions = register.rows(r"(<id>) (<day>) (not[ -])?loaded\b")
    prices = schedule.rows(rf"(<id>) (<id>) (\S+) (\S+) {unit} (<n>) ?%? (<day>)(.*)")
    batches = activity.rows(r"(<id>) (\S+) (\S+) <day>.*? (<n>) (posted|held|reversed)\b")
    charges = lines.rows(rf"(?:<id>|\d+) (\S+) .*\b{unit} (<n>) (<n>) ?%? <n>")
    return Invoice(
        day_one=parse_month(head.need("billing month", r"(<month>)(?!\d)")[0]),
        as_at=parse_date(head.need("as at", "(<day>)")[0]),
        starts={version: parse_date(day) for version, day, _, _ in versions},
        loaded=[version for version, _, negated, _ in versions if not negated],
        prices=[
            Price(name, version, code, driver, _rate(per, rate), parse_date(day), source)
            for name, version, code, driver, per, rate, day, source, _ in prices
        ],
        batches=[
            Batch(name, driver, batch, exact(quantity), status)
            for name, driver, batch, quantity, status, _ in batches
        ],
        charges=[Charge(code, exact(n), _rate(per, rate)) for code, per, n, rate, _ in charges],
        notes=[]
        if notes.is_blank
        else [note for note in re.split(r"\bNOTE ?:", notes.text) if note.strip()],
    )


def _rate(unit: str, figure: str) -> tuple[bool, Decimal]:
    return unit == "PCT VOLUME", exact(figure, 4)


def _answer(invoice: Invoice, version: str | None, changed: Collection[str]) -> Fields:
    """`changed` names retired codes, rescinded rows, and activity rows that a note turns."""
    prices = [
        price
        for price in invoice.prices
        if price.version == version and price.code not in changed and price.id not in changed
    ]
    batches = [
        batch
        for batch in invoice.batches
        if batch.status == ("HELD" if batch.id in changed else "POSTED")
    ]
    if invoice.must_block or version not in invoice.loaded:
        total, exceptions = None, [_BLOCKED]
    else:
        total, exceptions = _reconcile(invoice, version, prices, batches)
    return {
        "schedule_version": version,
        "schedule_rows": [price.id for price in prices],
        "activity": [batch.id for batch in batches],
        "recomputed_amount": total,
        "exceptions": exceptions,
        "verdict": exceptions[0] if exceptions else "RECONCILED",
    }


def _reconcile(
    invoice: Invoice, version: str | None, prices: list[Price], batches: list[Batch]
) -> tuple[Decimal, list[str]]:
    ranked = sorted(prices, key=lambda price: (price.effective, price.corrects))
    priced = {price.code: price for price in ranked if price.effective <= invoice.day_one}
    elsewhere = [p for p in invoice.prices if p.version != version and p.version in invoice.loaded]
    borrowed = [
        any((price.code, price.rate) == (charge.code, charge.rate) for price in elsewhere)
        for charge in invoice.charges
        if charge.code in priced and charge.rate != priced[charge.code].rate
    ]
    total, miscounted, unbilled = Decimal("0.00"), False, False
    for code, price in priced.items():
        quantity = sum(batch.quantity for batch in batches if batch.driver == price.driver)
        percent, figure = price.rate
        total += rounded(quantity * figure / (100 if percent else 1), 2)
        billed = [charge.quantity for charge in invoice.charges if charge.code == code]
        miscounted |= bool(billed) and sum(billed) != quantity
        unbilled |= not billed and quantity > 0
    found = {
        "UNDEFINED-FEE-CODE": any(charge.code not in priced for charge in invoice.charges),
        "SCHEDULE-VERSION": any(borrowed),
        "RATE-VARIANCE": not all(borrowed),
        "COUNT-VARIANCE": miscounted,
        "UNBILLED-ACTIVITY": unbilled,
    }
    return total, [name for name, applies in found.items() if applies]


def _as_planted(invoice: Invoice, planted: Sequence[Fields]) -> Fields:
    starts, changed = dict(invoice.starts), []
    for said in planted:
        event = said["event"]
        if said.get("on") and parse_date(said["on"]) > invoice.as_at:
            continue
        if event == "version_deferred" and parse_date(said["until"]) > invoice.day_one:
            starts.pop(said["version"], None)
        elif event == "version_replaced":
            starts.pop(said["version"], None)
            starts.setdefault(said["replacement"], parse_date(said["effective"]))
        elif event == "code_retired" and parse_date(said["effective"]) <= invoice.day_one:
            changed.append(said["code"])
        elif event == "correction_rescinded":
            changed += [p.id for p in invoice.prices if p.corrects and p.id == said["row"]]
        elif event in ("batch_reversed", "batch_rerun", "hold_released"):
            was = "HELD" if event == "hold_released" else "POSTED"
            changed += [b.id for b in invoice.batches if (b.name, b.status) == (said["batch"], was)]
    return _answer(invoice, invoice.newest(starts), changed)


def _check_planted(invoice: Invoice, planted: Sequence[Fields]) -> Iterator[str]:
    notes = {f"note {place}": note for place, note in enumerate(invoice.notes, 1)}
    claimed = [f"note {said['note']}" for said in planted]
    yield from disagreements({"planted": claimed}, {"planted": [*notes]})
    for where, said in zip(claimed, planted, strict=True):
        note, event = notes.get(where, ""), said["event"]
        if event not in _EVENTS:
            yield f"planted: the key says that {where} is {event!r}; the rulebook has no such event"
        claims = [said.get(name) for name in ("on", *_EVENTS.get(event, ()))]
        if event == "correction_rescinded":
            claims.append(said["row"] if mentions(note, said["row"]) else said["bulletin"])
        yield from unprinted(where, note, claims)


def _possible(invoice: Invoice, key: Fields) -> Iterator[Fields]:
    """The answer on each reading that the notes leave open, and the key does not settle."""
    if not invoice.notes:
        yield _answer(invoice, invoice.newest(invoice.starts), ())
        return
    for version in _versions(invoice, key):
        prices = [price for price in invoice.prices if price.version == version]
        settled: list[str] = []
        doubts: dict[str, list[str]] = {}  # What a note could change, and the ids that name it.
        if "schedule_rows" in key:
            kept = _upper(key["schedule_rows"])
            codes = [price.code for price in prices if price.id in kept]
            settled += [price.code for price in prices if price.code not in codes]
            settled += [price.id for price in prices if price.corrects and price.id not in kept]
        else:
            doubts |= {price.code: [price.code] for price in prices}
            doubts |= {p.id: [p.id, p.code, *_ids(p.source)] for p in prices if p.corrects}
        if "activity" in key:
            kept = _upper(key["activity"])
            settled += [b.id for b in invoice.batches if (b.id in kept) != (b.status == "POSTED")]
        else:
            doubts |= {b.id: [b.id, b.name] for b in invoice.batches if b.status != "REVERSED"}
        for chosen in _changes(doubts, invoice.notes):
            yield _answer(invoice, version, [*settled, *chosen])


def _versions(invoice: Invoice, key: Fields) -> list[str | None]:
    begun = [version for version, start in invoice.starts.items() if start <= invoice.day_one]
    # Any id that the register lacks could be a replacement, and all would block alike.
    unlisted = [name for name in _ids(" ".join(invoice.notes)) if name not in invoice.starts]
    versions = [invoice.newest(invoice.starts), *begun, None, *unlisted]
    said = key.get("schedule_version", "")
    chosen = said.upper() if isinstance(said, str) else said
    if chosen in versions:
        return [chosen]
    return list(dict.fromkeys(versions[: len(begun) + 2]))


def _changes(doubts: dict[str, list[str]], notes: list[str]) -> Iterator[tuple[str, ...]]:
    """A note may change whatever it names. One that names no id may change any one thing."""
    prose = " ".join(notes)
    named = [thing for thing in doubts if any(mentions(prose, name) for name in doubts[thing])]
    others = [thing for thing in doubts if thing not in named]
    for described in _subsets(others, sum(not _ids(note) for note in notes)):
        for chosen in _subsets(named, len(named)):
            yield *described, *chosen


def _subsets(things: list[str], most: int) -> Iterator[tuple[str, ...]]:
    return (chosen for size in range(most + 1) for chosen in combinations(things, size))


def _ids(prose: str) -> list[str]:
    return re.findall(r"(?<![\w-])[A-Z]+-?\d(?:[\w.-]*\w)?", prose)


def _upper(names: Iterable[str] | None) -> list[str]:
    return [str(name).upper() for name in names or ()]
