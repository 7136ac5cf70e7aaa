"""The label gate: the key again, from the pack and the rulebook. It imports none of the kit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from math import floor

from harness import InputError
from harness.toolkit import (
    Block,
    Fields,
    best_fits,
    blocks,
    closest,
    disagreements,
    exact,
    one_of_each,
    parse_date,
    parse_int,
    parse_month,
    run_gate,
    unprinted,
)

_HEADINGS = (
    *("WORKPAPER HEADER", "DECLARED COUNTY STANDARDS", "RULE VERSION FIGURES"),
    *("RULE AMENDMENT NOTICES", "HOUSEHOLD NARRATIVE", "BENEFIT MONTHS AS DETERMINED"),
    "CASE NOTES",
)
_BASES = {
    "PERIOD-DATA-MISSING": "period-data",
    "RULE-VERSION-NOT-DETERMINABLE": "rule-version",
    "OVER-ISSUED": "over-issuance",
    "UNDER-ISSUED": "under-issuance",
    "AS-ISSUED": "none",
}
_NO_VERSION = "RULE-VERSION-NOT-DETERMINABLE"
_FLAGS = ("PERIOD-DATA-MISSING", _NO_VERSION)
_READINGS = ("version_applied", "cap_exempt")


@dataclass(frozen=True)
class Version:
    figures: list[Fraction]  # Five allowances, then the table's other columns in order.
    minimum_sizes: list[int]

    def amount(self, facts: Sequence[int], exempt: bool) -> int:
        size, earned, unearned, shelter = facts
        standard, disregard, threshold, cap, reduction, minimum = self.figures[5:]
        adjusted = max(earned - floor(earned * disregard / 100) + unearned - standard, Fraction())
        excess = Fraction(max(shelter - floor(adjusted * threshold / 100), 0))
        net = max(adjusted - (excess if exempt else min(excess, cap)), Fraction())
        amount = max(self.figures[size - 1] - floor(net * reduction / 100), Fraction())
        return int(minimum if 0 < amount < minimum and size in self.minimum_sizes else amount)


@dataclass(frozen=True)
class Month:
    period: int
    first_day: date
    facts: list[int] | None  # Size, earned, unearned and shelter; None if any is a dash.
    issued: int
    version_used: str
    cap_used: bool


@dataclass(frozen=True)
class Workpaper:
    threshold: int
    timely: bool
    elderly_age: int
    versions: dict[str, Version]
    notices: dict[str, str]
    narrative: Block
    months: list[Month]


def audit(text: str, key: Fields) -> list[str]:
    """One line for each place where the key and the rulebook disagree."""
    return run_gate(_check, text, key)


def _check(text: str, key: Fields) -> Iterator[str]:
    paper = _read(text)
    said = _flat(key, key.get("periods") or ())
    yield from _estimates(key.get("periods") or ())
    if "planted" not in key:
        readings = [_name(month.period, field) for month in paper.months for field in _READINGS]
        yield from closest(said, _possible(paper, key), readings)
        return
    planted = key["planted"]
    yield from _check_planted(paper, planted)
    exempt = any(
        line.get("paid_to_member") or (line.get("member") and line["age"] >= paper.elderly_age)
        for line in planted["narrative"]
    )
    rows, as_printed = [], True
    for month in paper.months:
        version, evidence = _governing(planted["notices"], month.first_day)
        rows.append(_month(paper, month, version, exempt, evidence))
        as_printed &= (month.version_used, month.cap_used) == (version, exempt)
    decided_by = "columns" if as_printed else "sentence"
    yield from disagreements(said, {**_answer(paper, rows), "decided_by": decided_by})


def _read(text: str) -> Workpaper:
    _, head, standards, table, notices, narrative, months, _ = blocks(text, *_HEADINGS)

    def standard(label: str, default: int) -> int:
        found = standards.find(label, "(<n>)")
        return parse_int(found[0]) if found else default

    found, dated = (
        parse_date(head.need(label, "(<day>)")[0])
        for label in ("finding recorded", "workpaper dated")
    )
    versions = table.rows("(<id>)" + " (<n>)(?: ?%)?" * 11 + "(?: (.*))?$")
    rows = months.rows(r"(\d+)\.? (<month>)" + " (<n>|-+|n/a|none)" * 4 + r" (<n>) (\S+) (\S+)")
    if not rows:
        raise InputError("it has no benefit month")
    return Workpaper(
        threshold=standard("supervisor review threshold", 250),
        timely=(dated - found).days <= standard("calculation timeliness", 30),
        elderly_age=standard("elderly age", 60),
        versions={
            name.lower(): Version([Fraction(exact(cell)) for cell in cells], _sizes(sizes))
            for name, *cells, sizes, _ in versions
        },
        notices={
            name: " ".join(parts)
            for name, *parts in notices.rows(r"((?!v\d)<id>)[:.]?(?: (.*)|$)", strict=False)
        },
        narrative=narrative,
        months=[_row(*row[:-1]) for row in rows],
    )


def _sizes(cell: str) -> list[int]:
    spans = re.findall(r"(\d)(?: ?(?:-|to) ?(\d))?", cell)
    return [size for low, high in spans for size in range(int(low), int(high or low) + 1)]


def _row(period: str, month: str, *cells: str) -> Month:
    *printed, issued, version, cap = cells
    facts = [parse_int(cell) for cell in printed if re.search(r"\d", cell)]
    if len(facts) == 4 and not 1 <= facts[0] <= 5:
        raise InputError(f"row {period} has a size outside 1 to 5")
    return Month(
        *(int(period), parse_month(month), facts if len(facts) == 4 else None),
        *(parse_int(issued), version.lower(), cap.lower().startswith("y")),
    )


def _governing(notices: Fields, month: date) -> tuple[str | None, list[str]]:
    """A month's version, and the notices that may be quoted if it has none."""
    starts = {n: parse_month(s["first_month"]) for n, s in notices.items() if s["first_month"]}
    standing = {name: start for name, start in starts.items() if not notices[name]["withdrawn"]}
    if reaching := [start for start in standing.values() if start <= month]:
        winners = [name for name in standing if standing[name] == max(reaching)]
        versions = {notices[name]["version"] for name in winners}
        return (versions.pop(), []) if len(versions) == 1 else (None, winners)
    later = [name for name in standing if standing[name] == min(standing.values())]
    return None, later + [name for name in starts if starts[name] <= month]


def _month(
    paper: Workpaper, month: Month, version: str | None, exempt: bool, evidence: list[str]
) -> Fields:
    figures = paper.versions.get(version or "")
    amount = difference = None
    if month.facts is None:
        finding = "PERIOD-DATA-MISSING"
    elif figures is None:
        finding = _NO_VERSION
    else:
        amount = figures.amount(month.facts, exempt)
        difference = month.issued - amount
        finding = "OVER-ISSUED" if difference > 0 else "UNDER-ISSUED" if difference else "AS-ISSUED"
    return {
        "period": month.period,
        "version_applied": version if figures else None,
        "cap_exempt": None if amount is None else exempt,
        "recomputed_amount": amount,
        "difference": difference,
        "finding": finding,
        "basis": _BASES[finding],
        **({"evidence": evidence} if finding == _NO_VERSION else {}),
    }


def _totals(rows: Sequence[Fields]) -> tuple[int, bool]:
    """The net difference, and whether any month is flagged."""
    return sum(row["difference"] or 0 for row in rows), any(r["finding"] in _FLAGS for r in rows)


def _answer(paper: Workpaper, rows: Sequence[Fields]) -> Fields:
    net, flagged = _totals(rows)
    unflagged_route = "SUPERVISOR-REVIEW" if abs(net) >= paper.threshold else "WORKER-FILE"
    whole = {
        "periods": rows,
        "net_difference": net,
        "flagged_periods": [row["period"] for row in rows if row["finding"] in _FLAGS],
        "total_is_complete": not flagged,
        "review_route": "WORKER-REVIEW" if flagged else unflagged_route,
        "timeliness": "WITHIN-STANDARD" if paper.timely else "BEYOND-STANDARD",
    }
    return _flat(whole, rows)


def _name(period: int, field: str) -> str:
    return f"{field} of period {period}"


def _flat(whole: Fields, rows: Sequence[Fields]) -> Fields:
    """Each month's fields under names of their own, so that a line can point at one."""
    months = {_name(row["period"], field): row[field] for row in rows for field in row}
    listed = {"periods": [row["period"] for row in rows]} if "periods" in whole else {}
    return {**whole, **listed, **{n: v for n, v in months.items() if not n.startswith("period ")}}


def _estimates(rows: Sequence[Fields]) -> Iterator[str]:
    """The hard rule: a flagged month is never estimated."""
    for row in rows:
        for field in ("recomputed_amount", "difference"):
            if row.get("finding") in _FLAGS and row.get(field) is not None:
                yield (
                    f"{_name(row['period'], field)}: the key says {row[field]}; "
                    "the hard rule puts no figure on a flagged month"
                )


def _check_planted(paper: Workpaper, planted: Fields) -> Iterator[str]:
    yield from disagreements({"planted": [*planted["notices"]]}, {"planted": [*paper.notices]})
    for name, said in planted["notices"].items():
        claims = [said["version"], said["first_month"]]
        yield from unprinted(name, paper.notices.get(name, ""), claims)
    ages = [str(line["age"]) for line in planted["narrative"] if line["about"] == "age"]
    yield from unprinted("the narrative", paper.narrative.text, ages)


def _possible(paper: Workpaper, key: Fields) -> Iterator[Fields]:
    """The answer on each reading that the prose leaves open, and the key does not settle."""
    # A notice may spell v3 as "version 3", so the number is enough.
    numbers = re.findall(r"\d+", " ".join(paper.notices.values()))
    named = [name for name in paper.versions if re.findall(r"\d+", name)[0] in numbers]
    rows = {row["period"]: row for row in key.get("periods") or ()}
    for exempt in (False,) if paper.narrative.is_blank else (False, True):
        groups = []
        for month in paper.months:
            said = dict(rows.get(month.period, {}))
            quoted = [str(name).upper() for name in said.get("evidence") or ()]
            evidence = [name for name in paper.notices if name.upper() in quoted]
            options = [_month(paper, month, v, exempt, evidence) for v in (*named, None)]
            if isinstance(key.get("flagged_periods"), list):
                said["flagged"] = month.period in key["flagged_periods"]
            groups.append(best_fits(said, options, _with_flag, ["version_applied"]))
        for way in one_of_each(groups, _totals):
            yield _answer(paper, way)


def _with_flag(row: Fields) -> Fields:
    return {**row, "flagged": row["finding"] in _FLAGS}
