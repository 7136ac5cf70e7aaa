"""Whether a stored row still holds, and how a newer row of the same case differs from it."""

from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from harness.core.pack import KeyedPack
from harness.project import Project
from harness.records.header import KitInfo
from harness.records.rows import CaseId, Row

# The pack or its key; the paid replies; what is wrong with the answer; how sure the arm was.
Change = Literal["input", "replies", "result", "confidence"]


def current_packs(project: Project, kit: str) -> dict[tuple[str, str], KeyedPack]:
    """Each pack and probe trial as it now is, by pack and probe."""
    return {(pack.id, pack.probe): pack for pack in project.packs_and_probes(kit)}


def is_current(row: Row, pack: KeyedPack | None) -> bool:
    """Whether the row was graded on this pack and its key as they now are."""
    return pack is not None and row.input == pack.digest


def changes(was: Row, now: Row) -> set[Change]:
    """What differs between two rows of one case."""
    found: set[Change] = set()
    if was.input != now.input:
        found.add("input")
    if [call.digest for call in was.calls] != [call.digest for call in now.calls]:
        found.add("replies")
    if was.result != now.result:
        found.add("result")
    if (was.confidence, was.unfamiliar) != (now.confidence, now.unfamiliar):
        found.add("confidence")
    return found


def affected_by(
    moved: Collection[Row], accepted: Mapping[CaseId, Row], info: KitInfo, rows: Iterable[Row]
) -> list[Row]:
    """Those of `rows` that stand on the pack or the code whose change made other rows move."""
    edited = {row.pack for row in moved if row.input != accepted[row.id].input}
    recoded = {row.arm for row in moved if row.input == accepted[row.id].input}
    if recoded:
        recoded |= {arm.name for arm in info.arms if arm.shares or arm.first}
    return [
        row
        for row in rows
        if row.pack in edited or row.arm in recoded or (recoded and row.fallbacks)
    ]
