"""Which rows each arm got wrong, and which of those a page shows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from heapq import nsmallest

from harness.analysis.scores import measured
from harness.core.files import digest
from harness.core.grading import Check
from harness.records.header import KitInfo
from harness.records.rows import Row
from harness.records.runs import KitRun

# For each arm.
MOST_SHOWN = 500


@dataclass(frozen=True)
class UserRows:
    """What a page needs of the user's data, which no record holds."""

    # The file or folder, with the sheet if it has several.
    source: str = ""
    # By pack, where it stands there.
    places: Mapping[str, str] = field(default_factory=dict)
    has_own_ids: bool = True
    # By pack, the text of those that may be shown.
    texts: Mapping[str, str] = field(default_factory=dict)


def wrong_checks(info: KitInfo, row: Row) -> list[Check]:
    """Those that count. A secondary field does where the headline is scored on it."""
    wrong = (check for check in row.checks if not check.ok)
    return [c for c in wrong if c.field not in info.secondary or c.field in info.measures[0].fields]


def wrong_rows(info: KitInfo, rows: Iterable[Row]) -> dict[str, Row]:
    return {row.pack: row for row in rows if row.status != "answered" or wrong_checks(info, row)}


def sampled(packs: Iterable[str]) -> list[str]:
    """All, or a seeded sample. Every arm draws in one order, so their samples overlap."""
    return nsmallest(MOST_SHOWN, packs, key=lambda pack: digest(["shown", pack]))


def packs_to_show(run: KitRun) -> set[str]:
    """The packs whose text a page may need. It is known before the run is analysed."""
    by_arm = defaultdict(list)
    for row in run.rows:
        by_arm[row.model, row.arm].append(row)
    wrong = [wrong_rows(run.info, measured(rows).values()) for rows in by_arm.values()]
    if run.info.handover:
        # Which of them would change depends on a threshold that the analysis chooses.
        return set().union(*wrong)
    return set().union(*map(sampled, wrong))
