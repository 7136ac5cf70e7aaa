"""Paid arms' answers to unlabelled packs, which the automatic floors may learn from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from harness.arms.recorded import Recorded
from harness.core.arms import Arm
from harness.core.pack import KeyedPack
from harness.data.corpus import sample
from harness.project import Project
from harness.records.rows import Row
from harness.run.cases import Case
from harness.run.selection import Selection, chosen_cases


def teaching_cases(
    project: Project, kit: str, models: Iterable[str] = (), most: int | None = None
) -> list[Case]:
    """Each paid arm's case on the unlabelled packs, or on a seeded sample of `most` of them."""
    packs = [pack for pack in project.corpus(kit).to_learn_from() if not pack.key]
    arms = tuple(arm.name for arm in project.kit(kit).arms if _can_teach(arm))
    if not (packs and arms):
        return []
    ids = {pack.id for pack in (packs if most is None else sample(packs, most))}
    selection = Selection(arms=arms, models=tuple(models), markers=frozenset({"paid"}))
    cases = (case for case in chosen_cases(project, selection, kit) if case.pack.id in ids)
    return [case for case in cases if not (case.repeat or case.lacks_model or case.is_stub)]


def _can_teach(arm: Arm) -> bool:
    """One that is made of other arms has no answers of its own."""
    return arm.paid and not arm.shares and (isinstance(arm, Recorded) or not arm.needs_fit)


def logs_of(cases: Sequence[Case], rows: Sequence[Row]) -> dict[str, list[KeyedPack]]:
    """By teacher, the packs that it answered, each with that answer in the place of a key."""
    logs = defaultdict(list)
    for case, row in zip(cases, rows, strict=True):
        answer = {n: value for n, value in (row.answer or {}).items() if n not in row.misfits}
        if row.status == "answered" and answer:
            name = row.arm if case.arm.model or not row.model else f"{row.arm}@{row.model}"
            logs[name].append(replace(case.pack, key=answer))
    return dict(logs)
