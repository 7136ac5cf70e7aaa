"""A predictor's logger: it draws the audit, has those rows answered again, and writes the log."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from random import SystemRandom
from typing import Any

from harness.arms.learner import FittedArm
from harness.core.arms import Arm
from harness.data.columns import TEXT
from harness.errors import InputError
from harness.run.answerer import Answerer
from harness.serving.log import Entry, append, is_log
from harness.serving.predictor import Served, is_free
from harness.serving.promise import promise_of
from harness.serving.returns import typed_answer
from harness.values.plain import jsonable

AUDIT = 0.05
# It has no state, so forked workers do not draw alike, and a user's seed has no say.
_chance = SystemRandom().random


class Logger:
    """Once it is made it raises nothing, so that a full disk never costs an answer."""

    def __init__(
        self, file: str | PathLike[str], audit: float, answerer: Answerer, source: object
    ) -> None:
        """`source` is the folder, project or kit that the answerer was opened from."""
        if isinstance(audit, bool) or not (isinstance(audit, int | float) and 0 <= audit <= 1):
            raise InputError(f"`audit` is a share of all rows, from 0 to 1, and not {audit!r}")
        self._file, self._audit = Path(file).expanduser().absolute(), audit
        promise = promise_of(source, answerer)
        free = list(filter(is_free, answerer.stages))
        self._kit, self._free_stages = answerer.kit, [stage.name for stage in free]
        self._shipped = promise.shipped(promise.encoder or _encoder(free))
        try:
            if self._file.exists() and not self._file.is_file():
                raise InputError("a log must be a plain file", file=file)
            if self._file.exists() and self._file.stat().st_size and not is_log(self._file):
                raise InputError("this is not a predictor's log; name a new file", file=file)
            append(self._file, [self._shipped])
        except OSError as error:
            cause = f"cannot log to this file: {error.strerror or error}"
            raise InputError(cause, file=file) from None

    def __call__(
        self, served: Sequence[Served], ask_next: Callable[[Sequence[Served]], list[Served]]
    ) -> None:
        try:
            time = datetime.now(UTC).isoformat(timespec="seconds")
            entries = [self._entry(one, time) for one in served]
            places = [n for n, entry in enumerate(entries) if entry.audited and entry.is_free]
            try:
                again = ask_next([served[place] for place in places]) if places else []
                for place, one in zip(places, again, strict=True):
                    entries[place] = self._with_audit(entries[place], one)
            finally:
                append(self._file, entries, self._shipped)
        except Exception as error:
            # Not a warning, which a program may have turned into an error.
            text = "%s: a batch of %d was answered, but its log or audit failed: %s"
            logging.getLogger("harness").warning(text, self._file, len(served), error)

    def _entry(self, served: Served, time: str) -> Entry:
        pack, prediction, saved = served.pack, served.prediction, self._shipped.saved
        if pack is None:
            return Entry(saved=saved, time=time, inputs={}, error=prediction.error or "")
        is_row = isinstance(pack.doc, Mapping) and not (self._kit.parse or pack.document)
        cells = jsonable(pack.doc) if is_row else {TEXT: pack.text}
        entry = Entry(
            saved=saved,
            time=time,
            inputs={name: cell for name, cell in cells.items() if name != "id"},
            id=pack.id if "id" in cells or pack.document else "",
            unfamiliar=prediction.unfamiliar,
            audited=_chance() < self._audit,
            error=prediction.error or "",
        )
        if prediction.answered_by in self._free_stages:
            return replace(entry, free_answer=prediction.answer, confidence=prediction.confidence)
        return replace(entry, usd=_cost(served), **self._second(served))

    def _with_audit(self, entry: Entry, again: Served) -> Entry:
        error = again.prediction.error
        entry = replace(entry, audit_usd=_cost(again), error=f"audit: {error}" if error else "")
        return replace(entry, **self._second(again))

    def _second(self, served: Served) -> dict[str, Any]:
        if (given := served.prediction.answer) is None:
            return {}
        try:
            answer = typed_answer(self._kit, given)
        except (InputError, ValueError) as error:
            return {"error": f"{served.prediction.answered_by} gave no answer to go by: {error}"}
        return {"label" if self._shipped.next_is_person else "answer": answer}


def _encoder(stages: Sequence[Arm]) -> str:
    """The one that these use, as --encoder takes it."""
    from harness.arms.encoders.encoder import encoders_in

    found = encoders_in([stage.fitted for stage in stages if isinstance(stage, FittedArm)])
    return min((encoder.name for encoder in found), default="none")


def _cost(served: Served) -> float | None:
    """None where a stage was not asked from here, since its price is then unknown."""
    return None if served.traced.send_to else served.traced.usd
