"""A case's result as a row of the record."""

from collections import defaultdict
from functools import lru_cache
from typing import Any

from harness.calls.cache import Reply, reply_settings
from harness.core.arms import PaidFunction
from harness.core.files import digest
from harness.core.grading import Attempt, Grading
from harness.core.pack import Key
from harness.records.rows import Call, Row
from harness.run.cases import Case
from harness.run.replay import CaseReplies, answering
from harness.run.station import CheckedOutput, acts_asked, grade, guard, run_arm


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
    }


def empty_row(case: Case, status: str, detail: str = "") -> Row:
    """The row of a case that has no result."""
    return Row(**_identity(case), status=status, detail=detail)


@lru_cache(maxsize=1024)
def _short_digest(texts: tuple[str, ...]) -> str:
    return digest(texts, 8)


def provenance(case: Case, fetched: CaseReplies) -> dict[str, Any]:
    """What stands behind a paid row: its prompt parts, its settings and its replies."""
    texts: dict[str, list[str]] = defaultdict(list)
    settings: dict[str, list[str]] = defaultdict(list)
    if isinstance(case.arm, PaidFunction):
        texts["pack"], settings["version"] = [case.pack.text], [str(case.arm.version)]
    for request in fetched.requests:
        if request.prompt and case.model:
            for part in request.prompt.parts:
                texts[part.name].append(part.text)
            for name, value in reply_settings(case.model, request.prompt).items():
                if value or value == 0:
                    settings[name].append(repr(value))

    def digests(by_name: dict[str, list[str]]) -> dict[str, str]:
        # A part has one digest however many times a pack's requests repeat it.
        return {name: _short_digest(tuple(dict.fromkeys(found))) for name, found in by_name.items()}

    return {
        "parts": digests(texts),
        "part_sizes": {name: sum(map(len, found)) for name, found in texts.items()},
        "settings": digests(settings),
        "calls": tuple(map(_call, fetched.replies)),
    }


def _call(reply: Reply) -> Call:
    usage = reply.usage
    tokens = usage.fresh, usage.cached, usage.cache_write, usage.output, reply.max_tokens
    return Call(
        reply.key, reply.digest, reply.finish, *tokens, reply.latency_ms, reply.usd, reply.date
    )


def graded_row(
    case: Case, checked: CheckedOutput, fetched: CaseReplies, grading: Grading, key: Key | None
) -> Row:
    kit, pack = case.kit, case.pack.blind
    changed = checked.raw != checked.rechecked
    marks: dict[str, Any] = provenance(case, fetched) if case.paid else {}
    if key and checked.status != "refused":
        checks = marks["checks"] = grade(kit, pack, checked.rechecked, key, grading)
        if changed and (raw_checks := grade(kit, pack, checked.raw, key, grading)) != checks:
            marks["raw_checks"] = raw_checks
        if kit.tally and checked.status == "answered":
            marks["tallies"] = tuple(kit.tally(Attempt(pack, checked.rechecked, key, grading)))
        if checked.readings:
            truth, made = key.get("readings", {}), checked.readings
            marks["misread"] = tuple(id for id in made if truth.get(id, made[id]) != made[id])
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
        answer=checked.rechecked or None,
        raw=checked.raw if changed else None,
    )


def run_case(case: Case, fetched: CaseReplies, grading: Grading) -> Row:
    """The whole pipeline for one case, with the arm as its kit declares it."""
    if fetched.state == "absent":
        return empty_row(case, "unmeasured")
    if fetched.state == "failed":
        checked = CheckedOutput(status="failed", detail=fetched.detail)
    else:
        checked = run_arm(case.kit, case.pack, answering(case, fetched))
    return graded_row(case, checked, fetched, grading, case.pack.key)
