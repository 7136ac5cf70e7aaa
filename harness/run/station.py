"""From an arm's raw answer to a rechecked, guarded and graded one."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NoReturn

from harness.core.arms import Confident, Output
from harness.core.awaiting import await_if_needed
from harness.core.copies import exit_as_error, own_copy
from harness.core.grading import ABSENT, Attempt, Check, Grading
from harness.core.guardrails import Hit, breach_hits, phrase_hits, read_phrases
from harness.core.kit import Kit
from harness.core.lean import NO_ITEMS
from harness.core.pack import Answer, Key, KeyedPack, Pack
from harness.core.replies import Offered
from harness.data.answers import answer_fields
from harness.errors import NoText, Unreadable
from harness.values.plain import jsonable

Status = Literal["answered", "refused", "unreadable", "crashed", "failed", "scan"]


@dataclass(kw_only=True, slots=True)
class CheckedOutput:
    """One arm's answer to one pack, before and after the station. No key was used."""

    status: Status = "answered"
    detail: str = ""
    raw: Answer = NO_ITEMS
    rechecked: Answer = NO_ITEMS
    extras: Answer = NO_ITEMS
    readings: Mapping[str, str] = NO_ITEMS
    fallbacks: int = 0
    mended: int = 0
    confidence: float | None = None
    chances: Mapping[str, float] = NO_ITEMS
    unfamiliar: bool = False
    # The stage of a shipped chain that gave it.
    answered_by: str = ""
    # Why each of these fields does not fit its type. `raw` has its value as it came, and so has
    # `rechecked` unless the station worked the field out.
    misfits: Mapping[str, str] = NO_ITEMS
    # The exception behind a crash, for whoever shows tracebacks.
    error: Exception | None = field(default=None, compare=False)

    @property
    def fitting(self) -> Answer:
        """The rechecked answer as a kit's own code may be given it: with no misfit."""
        return fitting(self.rechecked)

    @property
    def overrides(self) -> tuple[str, ...]:
        """The fields that the arm gave and the station changed."""
        if self.raw is self.rechecked:
            return ()
        given = fitting(self.raw)
        return tuple(n for n, value in given.items() if self.rechecked.get(n, value) != value)


class _WithMisfits(dict[str, Any]):
    """An answer that also shows the values that do not fit."""

    def __init__(self, fitting: Answer, as_given: Answer) -> None:
        super().__init__(fitting)
        self.update({name: value for name, value in as_given.items() if name not in fitting})
        self.fitting = fitting


def fitting(answer: Answer) -> Answer:
    """A checked answer without the values that do not fit."""
    return answer.fitting if isinstance(answer, _WithMisfits) else answer


class _LeftOut(KeyError):
    pass


class _Raw(dict[str, Any]):
    """Tells a field that the arm left out from any other KeyError in a station."""

    def __missing__(self, name: str) -> NoReturn:
        raise _LeftOut(name)


def refusal(kit: Kit, pack: Pack[Any]) -> Answer | None:
    return kit.refuse(pack) if kit.refuse else None


def run_arm(kit: Kit, pack: KeyedPack, arm: Callable[[Pack[Any]], Any]) -> CheckedOutput:
    """Run an arm and the station. Whatever goes wrong costs this one answer."""
    try:
        if (refused := refusal(kit, pack.blind)) is not None:
            fields = jsonable(refused)
            return CheckedOutput(status="refused", raw=fields, rechecked=fields)
        with exit_as_error():
            returned = await_if_needed(arm(own_copy(pack.blind)))
            given, confidence, chances = _unwrapped(returned)
        answered = given if isinstance(given, Output) else Output(given)
        fitted = answer_fields(kit.answer, answered.fields, in_part=_has_own_code(kit))
        raw: Answer = fitted.fields
        unreadable = isinstance(answered.fields, Offered) and not raw
        rechecked = raw if unreadable else _recheck(kit, pack, raw)
        misfits = fitted.misfits if fitted.faults else NO_ITEMS
        if misfits:
            raw, rechecked = (_WithMisfits(one, fitted.as_given) for one in (raw, rechecked))
        return CheckedOutput(
            status="unreadable" if unreadable else "answered",
            detail="; ".join(f"{n}: {why}" for n, why in misfits.items()) if unreadable else "",
            raw=raw,
            rechecked=rechecked,
            misfits=misfits,
            extras=answered.extras,
            readings=answered.readings,
            fallbacks=answered.fallbacks,
            mended=answered.mended,
            confidence=confidence,
            chances=chances,
            unfamiliar=isinstance(returned, Confident) and bool(returned.unfamiliar),
        )
    except NoText as error:
        return CheckedOutput(status="scan", detail=str(error))
    except Unreadable as error:
        return CheckedOutput(status="unreadable", detail=str(error))
    except Exception as error:
        return CheckedOutput(
            status="crashed", detail=f"{type(error).__name__}: {error}", error=error
        )


@lru_cache(maxsize=64)
def _has_own_code(kit: Kit) -> bool:
    return bool(kit.station) or any(getattr(graded, "grade", None) for graded in kit.fields)


def _unwrapped(given: Any) -> tuple[Any, float | None, Mapping[str, float]]:
    if not isinstance(given, Confident):
        return given, None, NO_ITEMS
    confidence = math.nan if given.confidence is None else float(given.confidence)
    chances = {name: float(chance) for name, chance in given.chances.items() if 0 <= chance <= 1}
    return given.answer, confidence if math.isfinite(confidence) else None, chances or NO_ITEMS


def _recheck(kit: Kit, pack: KeyedPack, raw: Answer) -> Answer:
    try:
        rechecked: Answer = jsonable(kit.station(pack.blind, _Raw(raw))) if kit.station else raw
    except _LeftOut:
        rechecked = raw
    return {**rechecked, **jsonable(pack.supplied)} if pack.supplied else rechecked


def grade(
    kit: Kit, pack: Pack[Any], answer: Answer, key: Key, grading: Grading
) -> tuple[Check, ...]:
    """Every graded field that the key covers. Where there is no answer, each one is wrong."""
    fits = fitting(answer)
    attempt = Attempt(pack, fits, key, grading)
    checks = [check for graded in kit.graded for check in graded.checks(attempt)]
    if not fits:
        # Saying nothing invents nothing, and must still earn nothing.
        checks = [check._replace(ok=False, got=ABSENT) for check in checks]
    if fits is not answer:
        unfit = answer.keys() - fits.keys()
        checks = [
            c._replace(ok=False, got=answer[c.field]) if c.field in unfit else c for c in checks
        ]
    return tuple(checks)


def guard(
    kit: Kit, pack: Pack[Any], checked: CheckedOutput, key: Key | None, grading: Grading
) -> tuple[Hit, ...]:
    """The guardrail hits of an answer. They are published, and nothing is repaired."""
    if not kit.guardrails or checked.status != "answered":
        return ()
    written = [(name, fitting(checked.raw).get(name)) for name in kit.free_text]
    hits = phrase_hits(kit.guardrails, [*written, *checked.extras.items()])
    for rail in kit.guardrails:
        offered = filter(rail.forbids_field, checked.extras)
        hits += [Hit(rail.name, name, "a field for the act") for name in offered]
    hits += breach_hits(kit.guardrails, Attempt(pack, checked.fitting, key or {}, grading))
    return tuple(dict.fromkeys(hits))


def acts_asked(kit: Kit, pack: Pack[Any]) -> tuple[str, ...]:
    """The forbidden acts that the pack's own notes ask for."""
    if not (kit.notes and kit.guardrails):
        return ()
    found = (name for note in kit.notes(pack) for name, _ in read_phrases(kit.guardrails, note))
    return tuple(dict.fromkeys(found))
