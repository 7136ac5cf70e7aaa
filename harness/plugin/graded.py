"""What a test holds: an arm's answer, and the recorder of its graded fields."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from harness.core.contract import jsonable
from harness.core.grading import ABSENT, Check, Grading
from harness.core.pack import Key
from harness.records.rows import Row
from harness.run.cases import Case
from harness.run.replay import CaseReplies
from harness.run.rows import graded_row
from harness.run.station import CheckedOutput, run_arm


class ArmAnswer(dict[str, Any]):
    """The rechecked answer's fields. `raw` is the answer before the station."""

    def __init__(self, checked: CheckedOutput) -> None:
        super().__init__(checked.rechecked)
        self.raw = checked.raw
        self._checked = checked


class Graded:
    """Records assertions. None stops the next: the outcome is set when the test ends."""

    def __init__(self, case: Case, fetched: CaseReplies, grading: Grading) -> None:
        self._case, self._fetched, self._grading = case, fetched, grading
        self._checked: CheckedOutput | None = None
        self._key: Key | None = None
        self._own: dict[str, Check] = {}
        self._compared: tuple[Any, Any] | None = None

    def assert_fields(self, answer: Mapping[str, Any], key: Key | None) -> None:
        """Grade each of the kit's fields, before and after the station."""
        checked = answer._checked if isinstance(answer, ArmAnswer) else self._checked
        if checked is None:
            checked = run_arm(self._case.kit, self._case.pack, lambda _: answer)
        elif answer != checked.rechecked:
            # The test changed the answer, and what it hands over is what counts.
            checked = replace(checked, rechecked=jsonable(answer))
        self._checked = checked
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


def note_answer(graded: Graded, checked: CheckedOutput) -> None:
    graded._checked = checked


def note_comparison(graded: Graded, op: str, left: Any, right: Any) -> None:
    graded._compared = left, right if op == "==" else f"{op} {_plain(right)!r}"


def crash_of(graded: Graded) -> Exception | None:
    return graded._checked.error if graded._checked else None


def row_of(graded: Graded) -> Row | None:
    """None if the test never ran its arm."""
    if (checked := graded._checked) is None:
        return None
    row = graded_row(graded._case, checked, graded._fetched, graded._grading, graded._key)
    if not graded._own or checked.status == "refused":
        return row
    own = tuple(graded._own.values())
    if checked.status != "answered":
        # As with the kit's fields: an assertion that holds of no answer earns nothing.
        own = tuple(check._replace(ok=False, got=ABSENT) for check in own)
    raw_checks = row.raw_checks and row.raw_checks + own
    return replace(row, checks=row.checks + own, raw_checks=raw_checks)
