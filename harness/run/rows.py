"""A case's result as a row of the record."""

from collections import defaultdict
from functools import lru_cache
from typing import Any

from harness.arms.chain import Review
from harness.calls.cache import Reply, reply_settings
from harness.core.accepted import first_accepted
from harness.core.arms import FunctionCall
from harness.core.files import digest
from harness.core.grading import Attempt, Grading
from harness.core.pack import Key, require_text
from harness.data.labels import spellings
from harness.records.migrations import asked_by_key
from harness.records.rows import Call, Row
from harness.run.cases import Case
from harness.run.replay import CaseReplies
from harness.run.station import CheckedOutput, acts_asked, grade, guard


def _identity(case: Case) -> dict[str, Any]:
    pack, (kit, model, arm) = case.pack, case.group
    return {
        "kit": kit,
        "model": model,
        "arm": arm,
        "probe": pack.probe,
        "repeat": case.repeat,
        "pack": pack.id,
        "input": pack.digest,
        "family": pack.family,
        "slices": pack.slices,
        "cluster": pack.group,
    }


def empty_row(case: Case, status: str, detail: str = "") -> Row:
    """The row of a case that has no result."""
    return Row(**_identity(case), status=status, detail=detail)


def graded_row(
    case: Case, checked: CheckedOutput, fetched: CaseReplies, grading: Grading, key: Key | None
) -> Row:
    kit, pack = case.kit, case.pack.blind
    answering = fetched.stage or case
    reviewed = isinstance(answering.arm, Review) and checked.status != "refused"
    if reviewed:
        right = first_accepted(
            {n: v for n, v in (key or {}).items() if n in kit.answer.model_fields}
        )
        checked = CheckedOutput(raw=right, rechecked=right)
    if checked.status == "scan":
        require_text([case.pack])
    changed = checked.raw is not checked.rechecked and checked.raw != checked.rechecked
    marks: dict[str, Any] = {}
    if fetched.requests or fetched.inner:
        marks = provenance(case, fetched)
    if key and checked.status != "refused":
        checks = grade(kit, pack, checked.rechecked, key, grading)
        if reviewed:  # A key may have another shape than an answer.
            checks = tuple(check._replace(ok=True) for check in checks)
        marks["checks"] = checks
        counts = marks["counts"] = kit.counts(
            checks, Attempt(pack, checked.rechecked, key, grading)
        )
        if changed:
            raw_checks = grade(kit, pack, checked.raw, key, grading)
            raw_counts = kit.counts(raw_checks, Attempt(pack, checked.raw, key, grading))
            if (raw_checks, raw_counts) != (checks, counts):
                marks |= {"raw_checks": raw_checks, "raw_counts": raw_counts}
        missed = not all(check.ok for check in checks)
        if missed and type(pack.doc) is dict and not (kit.parse or "id" in pack.doc):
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
        chances=checked.chances,
        unfamiliar=checked.unfamiliar,
        answered_by=fetched.stage.arm.name if fetched.stage else "",
        answer=checked.rechecked or None,
        raw=checked.raw if changed else None,
    )


@lru_cache(maxsize=1024)
def _short_digest(texts: tuple[str, ...]) -> str:
    return digest(texts, 8)


def provenance(case: Case, replies: CaseReplies) -> dict[str, Any]:
    """The row's prompt parts, settings and replies, so that a later run can say what changed."""
    case = replies.stage or case
    texts: dict[str, list[str]] = defaultdict(list)
    settings: dict[str, list[str]] = defaultdict(list)
    answered = {reply.key for reply in replies.replies}
    for request in replies.requests:
        if isinstance(request.planned, FunctionCall):
            texts["pack"] = [case.pack.blind.content]
            settings["version"] = [request.planned.version]
            if request.planned.code:
                settings["code"] = [request.planned.code]
        elif request.prompt and case.model:
            model, prompt = case.model, request.prompt
            # A reply to an earlier release's request stands on that wording and those settings.
            key = next((key for key in request.keys if key in answered), request.key)
            if key != request.key:
                model, prompt = asked_by_key(model, prompt, case.repeat)[key]
            for part in prompt.parts:
                texts[part.name].append(part.shown)
            for name, value in reply_settings(model, prompt).items():
                if value or value == 0:
                    settings[name].append(repr(value))

    def digests(by_name: dict[str, list[str]]) -> dict[str, str]:
        # A part has one digest however many times a pack's requests repeat it.
        return {name: _short_digest(tuple(dict.fromkeys(found))) for name, found in by_name.items()}

    return {
        "parts": digests(texts),
        "part_sizes": {name: sum(map(len, found)) for name, found in texts.items()},
        "settings": digests(settings),
        "calls": tuple(map(_call, replies.calls)),
    }


def _call(reply: Reply) -> Call:
    usage = reply.usage
    tokens = usage.fresh, usage.cached, usage.cache_write, usage.output, reply.max_tokens
    return Call(
        reply.key, reply.digest, reply.finish, *tokens, reply.latency_ms, reply.usd, reply.date
    )
