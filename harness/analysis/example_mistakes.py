"""A few mistakes that show how the arms in question go wrong."""

import json
from collections import defaultdict
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from harness.analysis.arms import ArmResult
from harness.analysis.misses import first_miss
from harness.analysis.overview import Analysis
from harness.core.accepted import UNSCORED, alternatives, first_accepted
from harness.core.grading import Check
from harness.records.header import KitInfo


@dataclass(frozen=True)
class Example:
    """A mistake, and the other arm if that one is right on the pack."""

    arm: ArmResult
    pack: str
    check: Check
    right: ArmResult | None
    # How many packs have this very mistake.
    times: int


def telling_mistakes(analysis: Analysis) -> list[Example]:
    """Pick the dearest or commonest mistakes of the arm to use and its closest rival, in turn."""
    decision = analysis.decision
    subject = decision.subject
    two = [subject.arm, subject.against] if subject else [arm for arm in [decision.arm] if arm]
    two.sort(key=lambda arm: arm is not decision.arm)
    found = [_examples(analysis.info, arm, two[-1 - place]) for place, arm in enumerate(two)]
    return [example for turn in zip_longest(*found) for example in turn if example]


def _examples(info: KitInfo, arm: ArmResult, other: ArmResult) -> list[Example]:
    alike: dict[str, list[tuple[str, Check]]] = defaultdict(list)
    for pack, row in arm.measured.items():
        if row.status == "answered" and (miss := first_miss(info, row)):
            kind = json.dumps([miss.field, miss.got, miss.expected], sort_keys=True, default=str)
            alike[kind].append((pack, miss))

    def is_right(pack: str) -> bool:
        row = other.measured.get(pack)
        return bool(row and row.checks and not first_miss(info, row))

    def weight(group: list[tuple[str, Check]]) -> float:
        return sum(arm.losses.get(pack, 1.0) for pack, _ in group)

    found = []
    for group in sorted(alike.values(), key=weight, reverse=True)[:3]:
        pack, miss = max(group, key=lambda case: is_right(case[0]))
        found.append(Example(arm, pack, miss, other if is_right(pack) else None, len(group)))
    return found


def narrowed(check: Check) -> tuple[str, Any, Any]:
    """The name, given value and key's value of the first part of a field that differs."""
    name, got, expected = check.id, check.got, check.expected
    while True:
        if isinstance(got, list) and isinstance(expected, list):
            extra = [item for item in got if item not in expected]
            missed = [item for item in expected if item not in got]
            if not (len(extra) == len(missed) == 1 and isinstance(missed[0], dict)):
                break
            got, expected = extra[0], missed[0]
        if not (isinstance(got, dict) and isinstance(expected, dict)) or alternatives(expected):
            break
        differing = (
            entry
            for entry, wanted in expected.items()
            if wanted != UNSCORED and got.get(entry) not in (alternatives(wanted) or [wanted])
        )
        if (entry := next(differing, None)) is None:
            break
        name, got, expected = f"{name}.{entry}", got.get(entry), expected[entry]
    return name, got, first_accepted(expected)
