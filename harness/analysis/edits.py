"""The packs that were edited between two runs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from harness.records.rows import Row
from harness.records.runs import KitRun


@dataclass(frozen=True, kw_only=True)
class Edit:
    """A pack whose text or key is not the same in both runs."""

    pack: str
    # How its text begins, where its id is only a digest.
    opening: str
    # By field, the key's value before and after, as far as the rows tell.
    labels: Mapping[str, tuple[object, object]]


def edits_between(before: KitRun, after: KitRun) -> tuple[Edit, ...]:
    old, new = _by_pack(before), _by_pack(after)
    edits = []
    for pack in sorted(old.keys() & new.keys()):
        if {row.input for row in old[pack]} & {row.input for row in new[pack]}:
            continue
        was, now = _expected(old[pack]), _expected(new[pack])
        labels = {
            name: (was[name], now[name]) for name in was if was[name] != now.get(name, was[name])
        }
        opening = next((row.opening for row in (*new[pack], *old[pack]) if row.opening), "")
        edits.append(Edit(pack=pack, opening=opening, labels=labels))
    return tuple(edits)


def _by_pack(run: KitRun) -> dict[str, list[Row]]:
    rows = defaultdict(list)
    for row in run.rows:
        if row.input and not row.probe:
            rows[row.pack].append(row)
    return rows


def _expected(rows: Sequence[Row]) -> dict[str, object]:
    """One pack's key. A baseline has a field's value only where some arm missed it."""
    checks = (check for row in rows for check in row.checks)
    return {c.id: c.expected for c in checks if not c.ok or c.expected is not None}
