"""A row: all that is recorded of one case."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

from harness.core.counting import Counts
from harness.core.grading import Check
from harness.core.guardrails import Hit
from harness.core.lean import NO_ITEMS
from harness.records import migrations
from harness.records.formats import compact

# Cases that count in a denominator. All but "answered" are wrong on every field.
SCORED = ("answered", "unreadable", "crashed", "failed", "scan")
# "refused": code answered, and no arm gets credit. The rest have no result: there is no reply
# ("unmeasured"), the reply no longer fits the prompt ("stale"), or the case never ran ("missing").
NOT_MEASURED = ("unmeasured", "stale", "missing")


class Call(NamedTuple):
    """One reply behind a row. Rows can share a reply, so add up cost by `key`."""

    key: str
    digest: str
    finish: str
    fresh: int
    cached: int
    cache_write: int
    output: int
    max_tokens: int
    latency_ms: int
    usd: float | None
    date: str


class CaseId(NamedTuple):
    kit: str
    model: str
    arm: str
    probe: str
    repeat: int
    pack: str


@dataclass(kw_only=True, slots=True)
class Row:
    """One case's record. It is never changed, but freezing it would make it five times slower."""

    kit: str
    # Empty for a floor and for a user's own paid function.
    model: str = ""
    arm: str
    pack: str
    # The planted wording's name; empty for a clean pack.
    probe: str = ""
    # Only repeat 0 is scored. The others measure spread.
    repeat: int = 0
    status: str = "answered"
    detail: str = ""
    # It did not run this time, and came in so that other rows have something to be compared with.
    borrowed: bool = False
    # The project's own fixture or test gave the answer or the key, so only pytest can run it again.
    from_fixture: bool = False
    # The project no longer gives this result. Only its test is still held to it.
    outdated: bool = False
    # The digest of the pack's text and key row.
    input: str = ""
    family: str = ""
    slices: tuple[str, ...] = ()
    cluster: str = ""
    # For a miss in a table that has no ids: how the row begins, so that a reader can find it.
    opening: str = ""
    # Forbidden acts that the pack's own notes ask for.
    asked: tuple[str, ...] = ()
    # After the station. Empty where there is no key. A baseline keeps the values of misses only.
    checks: tuple[Check, ...] = ()
    # With no key: a digest of each graded field's answer, the same for answers that grade alike.
    given: Mapping[str, str] = NO_ITEMS
    # Before the station; None where they are the same.
    raw_checks: tuple[Check, ...] | None = None
    # By field, where a measure needs more than the checks; and the same before the station.
    counts: Mapping[str, Counts] = NO_ITEMS
    raw_counts: Mapping[str, Counts] = NO_ITEMS
    # By field, why its value does not fit the answer type.
    misfits: Mapping[str, str] = NO_ITEMS
    overrides: tuple[str, ...] = ()
    hits: tuple[Hit, ...] = ()
    tallies: tuple[str, ...] = ()
    # Names of reply fields that the contract never offered.
    extras: tuple[str, ...] = ()
    # A reader's choices, those that differ from the key's, and how many fell back to the floor's.
    readings: Mapping[str, str] = NO_ITEMS
    misread: tuple[str, ...] = ()
    fallbacks: int = 0
    # Replies that were not valid JSON, and were mended.
    mended: int = 0
    confidence: float | None = None
    # The chance that each field is right, which a baseline does not keep.
    chances: Mapping[str, float] = NO_ITEMS
    # The arm that answered took the pack to be unlike those that it learned from.
    unfamiliar: bool = False
    # In a chain, the stage whose answer this is.
    answered_by: str = ""
    # By name: each prompt part's digest and characters, and each setting's digest.
    parts: Mapping[str, str] = NO_ITEMS
    part_sizes: Mapping[str, int] = NO_ITEMS
    settings: Mapping[str, str] = NO_ITEMS
    calls: tuple[Call, ...] = ()
    # The rechecked answer, and the raw one where it differs. A baseline keeps neither.
    answer: Mapping[str, Any] | None = None
    raw: Mapping[str, Any] | None = None

    @property
    def id(self) -> CaseId:
        return CaseId(self.kit, self.model, self.arm, self.probe, self.repeat, self.pack)

    @property
    def before_station(self) -> tuple[Check, ...]:
        return self.checks if self.raw_checks is None else self.raw_checks

    @property
    def flaws(self) -> dict[str, Check | str]:
        """All that is wrong, by name, with the check or the words that tell how."""
        found: dict[str, Check | str] = {}
        if self.status in SCORED and self.status != "answered":
            found[self.status] = self.detail
        found.update((check.id, check) for check in self.checks if not check.ok)
        for check in self.raw_checks or ():
            if not check.ok and check.id not in found:
                found[f"{check.id} (raw)"] = check
        found.update((f"guardrail '{hit.guardrail}'", hit.evidence) for hit in self.hits)
        return found

    @property
    def shortfalls(self) -> dict[str, str]:
        """How wrong each counted field is. A field can stay wrong, and still move F1."""
        wrong = {check.field for check in self.checks if not check.ok}
        return {name: str(counts) for name, counts in self.counts.items() if name in wrong}

    @property
    def result(self) -> tuple[object, ...]:
        """Two rows of a case have the same result when this is equal: the same things are wrong.

        A wrong value that becomes another wrong value is no change, if it earns the same.
        """
        if self.status not in (*SCORED, "refused"):
            return (self.status,)
        return (*sorted(self.flaws), *sorted(self.shortfalls.items()))

    def without_result(self) -> "Row":
        """What is shown of a row that is out of date."""
        kept = ("input", "family", "slices", "cluster", "from_fixture")
        about = {name: getattr(self, name) for name in kept}
        return Row(**self.id._asdict(), **about, status="stale", outdated=True)

    def lean(self) -> "Row":
        """The row as a baseline keeps it."""
        checks, raw = _lean(self.checks), _lean(self.before_station)
        raw_checks = None if raw == checks else raw
        return replace(
            self, checks=checks, raw_checks=raw_checks, answer=None, raw=None, chances=NO_ITEMS
        )


def _lean(checks: Iterable[Check]) -> tuple[Check, ...]:
    return tuple(Check(c.field, True, unit=c.unit) if c.ok else c for c in checks)


_ROW_FIELDS = tuple(f.name for f in fields(Row))


def _dump_checks(checks: Iterable[Check]) -> dict[str, Any]:
    return {
        c.id: True if c.ok and c.got is c.expected is None else [c.ok, c.got, c.expected]
        for c in checks
    }


def _load_checks(stored: Mapping[str, Any]) -> tuple[Check, ...]:
    checks = []
    for id, value in stored.items():
        name, _, unit = id[:-1].partition("[") if id.endswith("]") else (id, "", "")
        ok, got, expected = (True, None, None) if value is True else value
        checks.append(Check(name, ok, got, expected, unit))
    return tuple(checks)


def _dump_counts(by_field: Mapping[str, Counts]) -> dict[str, Any]:
    stored: dict[str, Any] = {name: {"credit": counts.credit} for name, counts in by_field.items()}
    for name, counts in by_field.items():
        if counts.classes is not None:
            stored[name]["classes"] = {label: rest for label, *rest in counts.classes}
    return stored


def _counts(credit: float, classes: Mapping[str, list[int]] | None = None) -> Counts:
    if classes is None:
        return Counts(credit)
    return Counts(credit, tuple((name, tp, fp, fn) for name, (tp, fp, fn) in classes.items()))


# How the parts of a row that are not JSON values are written, and how they are read.
_DUMP: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("checks", "raw_checks"), _dump_checks),
    **dict.fromkeys(("counts", "raw_counts"), _dump_counts),
    "calls": lambda calls: [call._asdict() for call in calls],
}
_LOAD: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("slices", "asked", "overrides", "tallies", "extras", "misread"), tuple),
    **dict.fromkeys(("checks", "raw_checks"), _load_checks),
    **dict.fromkeys(("counts", "raw_counts"), lambda by: {n: _counts(**by[n]) for n in by}),
    "hits": lambda hits: tuple(Hit(*hit) for hit in hits),
    "calls": lambda calls: tuple(Call(**call) for call in calls),
}


def dump_row(row: Row) -> str:
    """One line of ASCII, which travels safely from an xdist worker."""
    return compact(row_values(row))


def row_values(row: Row) -> dict[str, Any]:
    """The row as JSON values. Empty parts are left out."""
    data = {name: value for name in _ROW_FIELDS if (value := getattr(row, name))}
    data |= {name: dump(data[name]) for name, dump in _DUMP.items() if name in data}
    if row.raw == {}:
        data["raw"] = {}
    if row.confidence == 0:
        data["confidence"] = 0.0
    return data


def load_row(stored: dict[str, Any]) -> Row:
    data = migrations.row(stored)
    return Row(**data | {name: load(data[name]) for name, load in _LOAD.items() if name in data})
