"""What a test holds: an arm's answer, and the recorder of its graded fields."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from harness.core.grading import ABSENT, Check
from harness.core.pack import Key
from harness.records.rows import Row
from harness.run.cases import Case
from harness.run.evaluation import Evaluation
from harness.run.station import CheckedOutput
from harness.values.plain import jsonable


class ArmAnswer(dict[str, Any]):
    """The rechecked answer's fields. `raw` is the answer before the station."""

    def __init__(self, checked: CheckedOutput) -> None:
        super().__init__(checked.rechecked)
        self.raw = checked.raw


@dataclass(eq=False, repr=False)
class Graded:
    """Records a test's assertions. None stops the next: the outcome is set when the test ends."""

    evaluation: Evaluation
    case: Case
    # Each answer that `arm` gave the test, and the one that counts.
    given: list[tuple[ArmAnswer, CheckedOutput]] = field(default_factory=list)
    checked: CheckedOutput | None = None
    key: Key | None = None
    own: dict[str, Check] = field(default_factory=dict)
    # Whether the answer is not just the arm's own to this case's pack.
    from_fixture: bool = False
    # The two sides of the last assertion that failed.
    compared: tuple[Any, Any] | None = None

    def note_answer(self, answer: ArmAnswer, checked: CheckedOutput) -> None:
        self.given.append((answer, checked))
        self.checked = checked

    def note_comparison(self, op: str, left: Any, right: Any) -> None:
        self.compared = left, right if op == "==" else f"{op} {_plain(right)!r}"

    def row(self) -> Row | None:
        """The test's row, or None if it never ran its arm."""
        if self.checked is None:
            return None
        row = self.evaluation.grade(self.case, self.checked, self.key)
        if self.from_fixture or self.key != self.case.pack.key:
            row = replace(row, from_fixture=True)
        if not self.own or row.status == "refused":
            return row
        own = tuple(self.own.values())
        if row.status != "answered":
            # As with the kit's fields: an assertion that holds of no answer earns nothing.
            own = tuple(check._replace(ok=False, got=ABSENT) for check in own)
        raw_checks = row.raw_checks and row.raw_checks + own
        return replace(row, checks=row.checks + own, raw_checks=raw_checks)

    def assert_fields(self, answer: Mapping[str, Any], key: Key | None) -> None:
        """Grade each of the kit's fields, before and after the station."""
        checked = next((c for given, c in self.given if given is answer), self.checked)
        if checked is None:
            checked = self.evaluation.check(self.case, lambda _: answer)
            self.from_fixture = True
        elif answer != checked.rechecked:
            # The test changed the answer, and what it hands over is what counts.
            checked = replace(checked, rechecked=jsonable(answer))
            self.from_fixture = True
        self.checked = checked
        self.key = key if key is self.case.pack.key else jsonable(key)

    @contextmanager
    def field(self, name: str) -> Iterator[None]:
        """Record the assertions in this block as one graded field."""
        if name in self.own or any(name == f.name for f in self.case.kit.graded):
            raise ValueError(f"the field {name!r} is graded already; choose another name")
        if "[" in name:
            raise ValueError(f"the field {name!r} has a bracket, which marks a unit in a record")
        self.compared = None
        try:
            yield
        except (AssertionError, KeyError) as error:
            # A KeyError is a field that the arm left out, as it does when its reply is unreadable.
            got, expected = self.compared or (f"{type(error).__name__}: {error}", "no failure")
            self.own[name] = Check(name, False, _plain(got), _plain(expected))
        else:
            self.own[name] = Check(name, True)


def _plain(value: Any) -> Any:
    try:
        return jsonable(value)
    except ValueError:
        return re.sub(r" at 0x\w+", "", repr(value))
