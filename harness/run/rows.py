"""A case's result as a row of the record."""

from collections.abc import Sequence
from typing import Any

from harness.core.grading import Attempt, Check, Grading
from harness.core.pack import Key
from harness.data.labels import spellings
from harness.records.rows import Row
from harness.run.cases import Case
from harness.run.provenance import provenance
from harness.run.replay import CaseReplies
from harness.run.station import CheckedOutput, acts_asked, grade, guard


def _identity(case: Case) -> dict[str, Any]:
    pack = case.pack
    return {
        "kit": case.kit.name,
        "model": case.model.name if case.model else "",
        "arm": case.arm.name,
        "pack": pack.id,
        "probe": pack.probe,
        "repeat": case.repeat,
        "input": pack.digest,
        "family": pack.family,
        "slices": pack.slices,
        "cluster": pack.group,
    }


def empty_row(case: Case, status: str, detail: str = "") -> Row:
    """The row of a case that has no result."""
    return Row(**_identity(case), status=status, detail=detail)


def _all_right(checks: Sequence[Check]) -> bool:
    return all(check.ok for check in checks)


def graded_row(
    case: Case, checked: CheckedOutput, fetched: CaseReplies, grading: Grading, key: Key | None
) -> Row:
    kit, pack = case.kit, case.pack.blind
    changed = checked.raw is not checked.rechecked and checked.raw != checked.rechecked
    marks: dict[str, Any] = provenance(case, fetched) if fetched.requests else {}
    if key and checked.status != "refused":
        checks = marks["checks"] = grade(kit, pack, checked.rechecked, key, grading)
        counts = marks["counts"] = kit.counts(
            checks, Attempt(pack, checked.rechecked, key, grading)
        )
        if changed:
            raw_checks = grade(kit, pack, checked.raw, key, grading)
            raw_counts = kit.counts(raw_checks, Attempt(pack, checked.raw, key, grading))
            if (raw_checks, raw_counts) != (checks, counts):
                marks |= {"raw_checks": raw_checks, "raw_counts": raw_counts}
        if type(pack.doc) is dict and not (kit.parse or "id" in pack.doc or _all_right(checks)):
            marks["opening"] = " ".join(pack.text[:80].split())
        if kit.tally and checked.status == "answered":
            marks["tallies"] = tuple(kit.tally(Attempt(pack, checked.fitting, key, grading)))
        if checked.readings:
            truth, made = key.get("readings", {}), checked.readings
            marks["misread"] = tuple(id for id in made if truth.get(id, made[id]) != made[id])
    elif not key and checked.status != "refused":
        marks["given"] = spellings(kit, checked.rechecked)
    return Row(
        **_identity(case),
        **marks,
        status=checked.status,
        detail=checked.detail,
        asked=acts_asked(kit, pack),
        overrides=checked.overrides,
        hits=guard(kit, pack, checked, key, grading),
        extras=tuple(checked.extras),
        readings=checked.readings,
        fallbacks=checked.fallbacks,
        mended=checked.mended,
        misfits=checked.misfits,
        confidence=checked.confidence,
        answer=checked.rechecked or None,
        raw=checked.raw if changed else None,
    )
