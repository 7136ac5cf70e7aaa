"""Why packs went wrong, what was not measured, and where arms differ when there is no key."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from harness.analysis.arms import ArmResult
from harness.analysis.overview import Analysis
from harness.analysis.partial_key import competes
from harness.core.grading import Check
from harness.records.header import KitInfo
from harness.records.migrations import is_outside_the_choices
from harness.records.rows import NOT_MEASURED, SCORED, Row


@dataclass(frozen=True)
class Gap:
    """Cases of one arm that have no result. `arm` is its label."""

    arm: str
    # "packs" or "probe trials".
    what: str
    count: int
    total: int
    # The cases that the record holds, by status. The others were never selected.
    cases: Mapping[str, tuple[Row, ...]]


@dataclass(frozen=True)
class Disagreement:
    pack: str
    field: str
    values: Mapping[ArmResult, Any]


def first_miss(info: KitInfo, row: Row) -> Check | None:
    """The first wrong check, in the kit's order of fields and then the user's own."""
    wrong = [c for c in row.checks if not c.ok and c.field not in info.secondary]
    order = info.fields
    return min(
        wrong, key=lambda c: order.index(c.field) if c.field in order else len(order), default=None
    )


def causes(info: KitInfo, arm: ArmResult) -> Counter[tuple[str, str]]:
    """One cause for each wrong pack: its status, and if it was answered its first wrong field."""
    found: Counter[tuple[str, str]] = Counter()
    for row in arm.measured.values():
        if row.status != "answered":
            found[row.status, ""] += 1
        elif miss := first_miss(info, row):
            found[row.status, miss.field] += 1
    return found


def gaps(analysis: Analysis) -> list[Gap]:
    info = analysis.info
    packs, found = info.packs - info.refused, []
    for arm in analysis.arms:
        first = [row for row in arm.rows if not row.repeat]
        trials = sum(bool(r.probe) and r.status in (*SCORED, "refused") for r in first)
        for what, done, total, rows in (
            ("packs", len(arm.measured), packs, [r for r in first if not r.probe]),
            ("probe trials", trials, info.trials, [r for r in first if r.probe]),
            ("repeats", 0, 0, [r for r in arm.rows if r.repeat]),
        ):
            if arm.info.first and arm.complete and what == "packs":
                continue  # The packs that it lacks are those that it learned from.
            cases = _by_status(rows)
            lacking = max(total - done, sum(map(len, cases.values())))
            if lacking > 0:
                found.append(Gap(arm.label, what, lacking, max(total, len(rows), lacking), cases))
    present = {arm.name for arm in analysis.arms}
    return found + [
        Gap(a.name, "packs", packs, packs, {}) for a in info.arms if a.name not in present
    ]


def _by_status(rows: list[Row]) -> dict[str, tuple[Row, ...]]:
    found = {status: tuple(row for row in rows if row.status == status) for status in NOT_MEASURED}
    return {status: cases for status, cases in found.items() if cases}


def answers(arms: Iterable[ArmResult]) -> dict[str, dict[ArmResult, Mapping[str, Any]]]:
    """By pack, each arm's answer. A baseline keeps none."""
    found: dict[str, dict[ArmResult, Mapping[str, Any]]] = defaultdict(dict)
    for arm in arms:
        for pack, row in arm.measured.items():
            if row.answer is not None and row.status == "answered":
                found[pack][arm] = row.answer
    return dict(sorted(found.items()))


def disagreements(analysis: Analysis) -> list[Disagreement]:
    """Graded fields on which the arms gave different values. Controls and ceilings do not count."""
    found = []
    for pack, given in answers(arm for arm in analysis.arms if competes(arm.info)).items():
        for field in answer_fields(analysis.info, given.values()):
            values = {arm: answer[field] for arm, answer in given.items() if field in answer}
            if len({json.dumps(v, sort_keys=True, default=str) for v in values.values()}) > 1:
                found.append(Disagreement(pack, field, values))
    return found


def answer_fields(info: KitInfo, given: Iterable[Mapping[str, Any]]) -> list[str]:
    """The graded fields that answers hold by name, or else all that they hold."""
    held = {name for answer in given for name in answer}
    return [name for name in (*info.fields, *info.secondary) if name in held] or sorted(held)


def outside_the_labels(arm: ArmResult) -> list[Any]:
    """For each answer that gives a value which is not among the choices, that value."""
    return [
        next((check.got for check in row.before_station if check.field in fields), None)
        for row in arm.measured.values()
        if (fields := [name for name, why in row.misfits.items() if is_outside_the_choices(why)])
    ]
