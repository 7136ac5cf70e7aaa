"""The HTML report's list of mistakes: each row once, with what each option gave for it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from harness.analysis.arms import ArmResult
from harness.analysis.example_mistakes import narrowed
from harness.analysis.overview import Analysis
from harness.analysis.wrong_rows import UserRows, sampled, wrong_checks, wrong_rows
from harness.core.accepted import alternatives
from harness.core.grading import ABSENT, Check
from harness.records.header import KitInfo
from harness.records.rows import Row
from harness.report.blocks import written
from harness.report.sections.arms import ranked
from harness.report.sections.faults import STATUS
from harness.report.words import plain, visible

# In characters.
LONGEST_TEXT = 10_000
_LONGEST_VALUE = 400


class Option(NamedTuple):
    label: str
    wrong: Mapping[str, Row]
    tested: int
    shown: frozenset[str]


class Mistake(NamedTuple):
    """An empty value is one that was not given."""

    field: str
    expected: str
    got: str
    # Why there is no answer, or why it does not fit.
    why: str


@dataclass(frozen=True)
class WrongRow:
    place: str
    id: str
    text: str
    characters_cut: int
    # Each mistake, and the options that made it, by their places in the list of options.
    mistakes: Mapping[Mistake, list[int]]
    # The options whose sample holds this row.
    listed_for: list[int]


def options(analysis: Analysis) -> list[Option]:
    """Each graded option, the one to run first. With no labels, the chain that is offered."""
    if found := analysis.agreement:
        changed = {row.pack: row for row in found.changed}
        tested = [(found.terms.chain, changed, analysis.info.keyed)] if changed else []
    else:
        arms = sorted(ranked(analysis), key=lambda arm: arm is not analysis.decision.arm)
        tested = [
            (arm.label, wrong_rows(analysis.info, arm.measured.values()), _labelled(arm))
            for arm in arms
            if arm.scored
        ]
    return [Option(name, wrong, size, frozenset(sampled(wrong))) for name, wrong, size in tested]


def _labelled(arm: ArmResult) -> int:
    return sum(bool(row.checks) for row in arm.measured.values())


def listed_rows(info: KitInfo, among: list[Option], user: UserRows) -> Iterator[WrongRow]:
    """In the order of the user's file."""

    def order(pack: str) -> tuple[int, str, str]:
        place = user.places.get(pack, "")
        return len(place), place, pack

    for pack in sorted({pack for option in among for pack in option.shown}, key=order):
        mistakes = defaultdict(list)
        for number, option in enumerate(among):
            if pack in option.wrong:
                for mistake in _mistakes(info, option.wrong[pack]):
                    mistakes[mistake].append(number)
        text, place = user.texts.get(pack, ""), user.places.get(pack, "")
        lines = text[:LONGEST_TEXT].expandtabs().splitlines()
        yield WrongRow(
            place=plain(place),
            id=plain(pack, 120) if user.has_own_ids and place.rpartition(".")[0] != pack else "",
            text="\n".join(map(visible, lines)),
            characters_cut=max(len(text) - LONGEST_TEXT, 0),
            mistakes=dict(sorted(mistakes.items(), key=lambda pair: pair[0].field)),
            listed_for=[number for number, option in enumerate(among) if pack in option.shown],
        )


def _mistakes(info: KitInfo, row: Row) -> Iterator[Mistake]:
    why = "" if row.status == "answered" else STATUS[row.status].replace("arm", "option")
    checks = wrong_checks(info, row)
    if not checks:
        yield Mistake("", "", "", why)
    for check in checks:
        name, got, expected = _parts(check)
        accepted = " or ".join(map(_shown, alternatives(expected) or [expected]))
        # A missing list is not an empty one, and two blanks would not show why.
        given = _shown(got) or ("" if accepted else written(got))
        misfit = plain(row.misfits.get(check.field, ""), 200)
        yield Mistake(plain(name, 120), accepted, "" if why else given, why or misfit)


def _parts(check: Check) -> tuple[str, Any, Any]:
    """The whole values, or where they are too long to read, the first part that differs."""
    if max(len(written(check.got)), len(written(check.expected))) > _LONGEST_VALUE:
        return narrowed(check)
    return check.id, check.got, check.expected


def _shown(value: Any) -> str:
    return "" if value in (None, ABSENT, "", [], {}) else plain(written(value), _LONGEST_VALUE)
