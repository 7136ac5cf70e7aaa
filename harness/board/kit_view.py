"""What the pages show of one kit: its analysis, its columns and its packs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from harness.analysis.arms import ArmResult
from harness.analysis.bands import Band, band
from harness.analysis.comparison import Comparison
from harness.analysis.overview import analyse
from harness.board.addresses import NotFound
from harness.board.corpus import PackIndex
from harness.board.marks import OUTDATED, Mark, mark
from harness.core.grading import Measure
from harness.errors import InputError
from harness.records import history
from harness.records.rows import Row
from harness.run.evaluation import Evaluation
from harness.run.refresh import Refreshed
from harness.words import plural


@dataclass(frozen=True, kw_only=True, eq=False)
class Column:
    """An arm, with a model if it has one. `result` is None where nothing of it is recorded."""

    label: str
    name: str
    model: str = ""
    # As in the kit, but "bar" for the best rival.
    role: str
    about: str = ""
    result: ArmResult | None = None

    @cached_property
    def rows(self) -> Mapping[tuple[str, str], Row]:
        """The first answers of any status, by pack and probe."""
        rows = self.result.rows if self.result else ()
        return {(row.pack, row.probe): row for row in rows if not row.repeat}


class KitView:
    """All that the pages show of one kit."""

    def __init__(
        self,
        shown: Refreshed,
        evaluation: Evaluation,
        corpus: PackIndex,
        accepted: Sequence[history.Entry],
        damage: Sequence[InputError],
    ) -> None:
        # The page does without a record that is in `damage`, and says so.
        self.shown, self.corpus, self.damage = shown, corpus, damage
        # It holds the fits that the rows stand on.
        self.evaluation = evaluation
        self.info = shown.run.info
        self.name = self.info.name
        self.analysis = analyse(shown.run, accepted)
        # Filled by the grid: a paired test on many packs is too slow to repeat for each page.
        self.compared: dict[object, Comparison | None] = {}

    @property
    def source(self) -> str:
        """Which records the page shows, as a sentence."""
        latest, changed = len(self.shown.latest), len(self.shown.changed)
        if not self.shown.has_baseline:
            unaccepted = "Showing the latest run. No baseline has been accepted."
            return unaccepted if latest else "Nothing is recorded."
        if not latest:
            return "Showing the accepted baseline."
        return (
            f"Showing the accepted baseline, with {plural(latest, 'row')} from the "
            f"latest run laid over it ({changed or 'none'} changed)."
        )

    def mark(self, row: Row | None, measure: Measure | None = None) -> Mark:
        if row and row.status == "stale" and row.id in self.shown.outdated:
            return OUTDATED
        return mark(row, measure or self.analysis.headline)

    @cached_property
    def columns(self) -> list[Column]:
        analysis = self.analysis
        found = [
            Column(
                label=arm.label,
                name=arm.name,
                model=arm.model,
                role="bar" if arm is analysis.bar else arm.role,
                about=arm.info.about,
                result=arm,
            )
            for arm in analysis.arms
        ]
        present = {column.name for column in found}
        lacking = (arm for arm in self.info.arms if arm.name not in present)
        found += [Column(label=a.name, name=a.name, role=a.role, about=a.about) for a in lacking]
        # On a narrow page the first columns are the ones in view.
        found.sort(key=lambda c: (c.role != "bar", c.role != "paid", c.role == "control"))
        return sorted(found, key=lambda column: not (column.result and column.result.measured))

    @cached_property
    def bands(self) -> dict[str, Band]:
        """The spread of each repeated arm's scores, by its label."""
        arms = self.analysis.arms if self.info.sampled is None else ()
        found = {arm.label: band(self.analysis.headline, arm.rows) for arm in arms}
        return {label: spread for label, spread in found.items() if spread}

    def column(self, label: str) -> Column:
        for column in self.columns:
            if column.label == label:
                return column
        raise NotFound(f"The kit {self.name} has no arm {label!r}.")

    @cached_property
    def packs(self) -> dict[str, Row | None]:
        """Every pack in order, with a row that gives its family and slices if one is recorded."""
        rows = {row.pack: row for row in self.shown.run.rows if not row.probe}
        return {id: rows.get(id) for id in sorted({*rows, *self.corpus.by_id})}

    @cached_property
    def groups(self) -> dict[str, dict[str, set[str]]]:
        """The packs of each family, and of each slice."""
        found: dict[str, dict[str, set[str]]] = {n: defaultdict(set) for n in ("family", "slice")}
        for id, row in self.packs.items():
            if row is None:
                continue
            if row.family:
                found["family"][row.family].add(id)
            for name in row.slices:
                found["slice"][name].add(id)
        return {kind: dict(sorted(named.items())) for kind, named in found.items()}

    @cached_property
    def fields(self) -> list[str]:
        """The kit's graded fields, and then any that a user's own test records."""
        graded = {check.field for row in self.shown.run.rows for check in row.checks}
        return list(dict.fromkeys((*self.info.fields, *self.info.secondary, *sorted(graded))))
