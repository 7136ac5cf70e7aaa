"""What a test holds: an arm's answer, and the recorder of its graded fields."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from harness.core.contract import jsonable
from harness.core.grading import ABSENT, Check, Grading
from harness.core.pack import Key
from harness.core.station import Settled, settle
from harness.pipeline.cases import Case
from harness.pipeline.replay import Fetched
from harness.pipeline.rows import graded_row
from harness.report.record import Row


class ArmAnswer(dict[str, Any]):
    """The rechecked answer's fields. `raw` is the answer before the station."""

    def __init__(self, settled: Settled) -> None:
        super().__init__(settled.rechecked)
        self.raw = settled.raw
        self._settled = settled


class Graded:
    """Records assertions. None stops the next: the outcome is set when the test ends."""

    def __init__(self, case: Case, fetched: Fetched, grading: Grading) -> None:
        self._case, self._fetched, self._grading = case, fetched, grading
        self._settled: Settled | None = None
        self._key: Key | None = None
        self._own: dict[str, Check] = {}
        self._compared: tuple[Any, Any] | None = None

    def assert_fields(self, answer: Mapping[str, Any], key: Key | None) -> None:
        """Grade each of the kit's fields, before and after the station."""
        settled = answer._settled if isinstance(answer, ArmAnswer) else self._settled
        if settled is None:
            settled = settle(self._case.kit, self._case.pack, lambda _: answer)
        elif answer != settled.rechecked:
            # The test changed the answer, and what it hands over is what counts.
            settled = replace(settled, rechecked=jsonable(answer))
        self._settled = settled
        self._key = key if key is self._case.pack.key else jsonable(key)

    @contextmanager
    def field(self, name: str) -> Iterator[None]:
        """Record the assertions in this block as one graded field."""
        if name in self._own or any(name == field.name for field in self._case.kit.graded):
            raise ValueError(f"the field {name!r} is graded already; choose another name")
        if "[" in name:
            raise ValueError(f"the field {name!r} has a bracket, which marks a unit in a record")
        self._compared = None
        try:
            yield
        except (AssertionError, KeyError) as error:
            # A KeyError is a field that the arm left out, as it does when its reply is unreadable.
            got, expected = self._compared or (f"{type(error).__name__}: {error}", "no failure")
            self._own[name] = Check(name, False, _plain(got), _plain(expected))
        else:
            self._own[name] = Check(name, True)


def _plain(value: Any) -> Any:
    try:
        return jsonable(value)
    except ValueError:
        return re.sub(r" at 0x\w+", "", repr(value))


# The plugin's side of a Graded, kept off the object that tests see.


def note_answer(graded: Graded, settled: Settled) -> None:
    graded._settled = settled


def note_comparison(graded: Graded, op: str, left: Any, right: Any) -> None:
    graded._compared = left, right if op == "==" else f"{op} {_plain(right)!r}"


def crash_of(graded: Graded) -> Exception | None:
    return graded._settled.error if graded._settled else None


def row_of(graded: Graded) -> Row | None:
    """None if the test never ran its arm."""
    if (settled := graded._settled) is None:
        return None
    row = graded_row(graded._case, settled, graded._fetched, graded._grading, graded._key)
    if not graded._own or settled.status == "refused":
        return row
    own = tuple(graded._own.values())
    if settled.status != "answered":
        # As with the kit's fields: an assertion that holds of no answer earns nothing.
        own = tuple(check._replace(ok=False, got=ABSENT) for check in own)
    raw_checks = row.raw_checks and row.raw_checks + own
    return replace(row, checks=row.checks + own, raw_checks=raw_checks)
