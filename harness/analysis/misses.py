"""Why packs went wrong, and where arms differ when there is no key."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from harness.analysis.arms import ArmResult
from harness.analysis.overview import Analysis
from harness.analysis.partial_key import competes
from harness.core.grading import Check
from harness.records.header import KitInfo
from harness.records.migrations import is_outside_the_choices
from harness.records.rows import Row


def first_miss(info: KitInfo, row: Row) -> Check | None:
    """The first wrong check, in the kit's order of fields and then the user's own."""
    order = info.deciding
    aside = {*info.secondary} - {*order}
    wrong = [c for c in row.checks if not c.ok and c.field not in aside]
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


def answers(arms: Iterable[ArmResult]) -> dict[str, dict[ArmResult, Mapping[str, Any]]]:
    """By pack, each arm's answer. A baseline keeps none."""
    found: dict[str, dict[ArmResult, Mapping[str, Any]]] = defaultdict(dict)
    for arm in arms:
        for pack, row in arm.measured.items():
            if row.answer is not None and row.status == "answered":
                found[pack][arm] = row.answer
    return dict(sorted(found.items()))


def disagreements(analysis: Analysis) -> dict[tuple[str, str], dict[ArmResult, Any]]:
    """By pack and graded field, the values of the competing arms, wherever they differ."""
    found = {}
    for pack, given in answers(arm for arm in analysis.arms if competes(arm.info)).items():
        for field in answer_fields(analysis.info, given.values()):
            values = {arm: answer[field] for arm, answer in given.items() if field in answer}
            if len({json.dumps(v, sort_keys=True, default=str) for v in values.values()}) > 1:
                found[pack, field] = values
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
        if row.misfits
        if (fields := [name for name, why in row.misfits.items() if is_outside_the_choices(why)])
    ]
