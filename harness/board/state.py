"""A project as the board last read it. It is read again when any of its files changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from threading import Lock, RLock

from harness.analysis.arms import ArmResult
from harness.analysis.bands import Band, band
from harness.analysis.comparison import Comparison
from harness.analysis.overview import analyse
from harness.board.addresses import NotFound
from harness.board.corpus import PackIndex
from harness.board.marks import OUTDATED, Mark, mark
from harness.board.nicknames import Nicknames, logs_as_models
from harness.calls.settings import Model
from harness.core.grading import Measure
from harness.core.lean import seldom_collecting
from harness.core.stakes import Stakes
from harness.errors import InputError
from harness.project import Project
from harness.project.project import LABELS
from harness.project.reloading import forget_modules, own_modules
from harness.records import baseline, history
from harness.records.header import ModelInfo
from harness.records.rows import Row
from harness.records.runs import RECORD, KitRun, read_record
from harness.run.accepting import LATEST
from harness.run.evaluation import Evaluation
from harness.run.refresh import Refreshed, at_other_stakes, refresh
from harness.words import plural

# The time, size and inode of each watched file that exists.
Stamps = dict[Path, tuple[int, int, int]]
# How many views at typed stakes stay in memory.
_STAKES_KEPT = 3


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


class State:
    """A project's records at one moment. Each kit is read when a page first asks for it."""

    def __init__(self, root: Path, *, nicknames: bool = False) -> None:
        self.project = Project(root)
        self.nicknamed = nicknames
        self._views: dict[str, KitView] = {}
        self._refreshed: dict[str, Refreshed] = {}
        self._tried: dict[tuple[str, str], KitView] = {}
        self._lock = RLock()
        # The PDFs and images of the kits read so far. A table may name them from any folder.
        self.documents: Stamps = {}

    @cached_property
    def evaluation(self) -> Evaluation:
        """The evaluation that all pages share, so that an arm is fitted once."""
        return Evaluation(self.project)

    @cached_property
    def _latest(self) -> dict[str, KitRun] | InputError:
        path = self.project.root / LATEST / RECORD
        try:
            return {run.info.name: run for run in read_record(path)} if path.exists() else {}
        except InputError as error:
            return error

    def _recorded(self, kit: str) -> tuple[KitRun | None, KitRun | None]:
        """The kit's accepted and latest runs. Another kit's damaged files cannot break them."""
        latest = None if isinstance(self._latest, InputError) else self._latest.get(kit)
        return baseline.load_kit(self.project.root, kit), latest

    def history(self, kit: str) -> list[history.Entry]:
        entries, names = history.load_kit(self.project.root, kit), self.nicknames
        return [replace(e, model=names.of(e.model), arm=names.hide(e.arm)) for e in entries]

    @cached_property
    def nicknames(self) -> Nicknames:
        if not self.nicknamed:
            return Nicknames()
        runs = [run for kit in self.project.kit_names for run in self._recorded(kit) if run]
        used = {row.model for run in runs for row in run.rows}
        earlier = history.load(self.project.root, self.project.kit_names)
        used |= {entry.model for entries in earlier.values() for entry in entries}
        now = [
            ModelInfo(name=m.name, id=m.model, description=m.description, nickname=m.nickname)
            for name, m in sorted(self.project.models.by_name.items())
            if name in used
        ]
        recorded = [model for run in runs for model in run.info.models]
        gone = [ModelInfo(name=name, id=name) for name in sorted(used) if name]
        arms = [arm for kit in self.project.kit_names for arm in self.project.kit(kit).arms]
        return Nicknames([*now, *recorded, *gone, *logs_as_models(arms)])

    def model(self, shown: str) -> Model | None:
        return self.project.models.by_name.get(self.nicknames.real(shown)) if shown else None

    @cached_property
    def secrets(self) -> list[str]:
        try:
            models = self.project.models.by_name.values()
        except InputError:  # No call can be made, and the pages that need a model say why.
            return []
        # A local server's placeholder, such as "none", is a common word and no secret.
        return [key for model in models for key in model.secrets if len(key) >= 8]

    def has_only_a_log(self, kit: str) -> bool:
        """Whether a log stands in for the key, so that no answer can be called right or wrong."""
        return kit in self.project.kit_names and bool(self.project.table(kit).agreement)

    def view(self, name: str, stakes: Stakes | None = None) -> KitView:
        """A kit at the project's stakes, or as it would be with these in the settings."""
        if name not in self.project.kit_names:
            raise NotFound(f"This project has no kit named {name!r}.")
        with self._lock:
            if name not in self._views:
                with seldom_collecting():
                    self._views[name] = self._read(name)
        if stakes is None:
            return self._views[name]
        with self._lock:
            key = name, repr(stakes)
            if key not in self._tried:
                with seldom_collecting():
                    self._tried[key] = self._at_stakes(self._views[name], stakes)
                if len(self._tried) > _STAKES_KEPT:
                    del self._tried[next(iter(self._tried))]
            return self._tried[key]

    def _read(self, name: str) -> KitView:
        corpus, entries = PackIndex(self.project, name), []
        files = (pack.file for pack in corpus.whole.packs if pack.file)
        self.documents = self.documents | _stamps(files)
        damage = [self._latest] if isinstance(self._latest, InputError) else []
        shown = self._refreshed[name] = refresh(self.evaluation, name, *self._recorded(name))
        try:
            entries = self.history(name)
        except InputError as error:
            damage.append(error)
        return KitView(self._named(shown), self.evaluation, corpus, entries, damage)

    def _at_stakes(self, view: KitView, stakes: Stakes) -> KitView:
        evaluation = Evaluation(self.project.at_stakes(view.name, stakes))
        shown = self._named(at_other_stakes(evaluation, self._refreshed[view.name]))
        return KitView(shown, evaluation, view.corpus, view.analysis.history, view.damage)

    def _named(self, shown: Refreshed) -> Refreshed:
        return self.nicknames.rename(shown) if self.nicknamed else shown

    def watched(self) -> Iterator[Path]:
        project = self.project
        yield from (project.file, project.root / ".env", project.root / LATEST / RECORD)
        for folder in (baseline.FOLDER, history.FOLDER):
            yield from sorted((project.root / folder).rglob("*.json*"))
        for name in project.kit_names:
            paths = (project.packs_path(name), project.key_path(name), project.train_path(name))
            for path in filter(None, paths):
                yield from path.iterdir() if path.is_dir() else [path]
            yield from project.label_files(name).paths


def _stamps(paths: Iterable[Path]) -> Stamps:
    found: Stamps = {}
    for path in paths:
        with suppress(OSError):
            stat = path.stat()
            found[path] = stat.st_mtime_ns, stat.st_size, stat.st_ino
    return found


class Watcher:
    """Gives the current `State`, which is new whenever a watched file has changed."""

    def __init__(self, root: Path) -> None:
        self._lock = Lock()
        self._state = State(root)
        self._stamps = _stamps(self._state.watched())
        self._code: Stamps = {}

    def prepare(self) -> None:
        """Read the records and decide now, so that the first page waits for neither."""
        state = self.current()
        for name in state.project.kit_names:
            # Whatever is wrong, the kit's own page meets it again and says so.
            with suppress(Exception):
                _ = state.view(name).analysis.decision

    def current(self) -> State:
        with self._lock:
            project, read = self._state.project, self._state.documents | self._code
            stamps, edited = _stamps(self._state.watched()), _stamps(read) != read
            if stamps != self._stamps or edited:
                # Stored rows are held against the code, so it must be no older than they are.
                if edited or self._less_labels(stamps) != self._less_labels(self._stamps):
                    forget_modules(project)
                    self._code = {}
                # Records are read lazily, after these stamps, so no later change is missed.
                self._state = State(self._state.project.root)
                self._stamps = _stamps(self._state.watched())
            if not self._code:
                self._code = self._imported()
            return self._state

    def _imported(self) -> Stamps:
        project = self._state.project
        for name in project.kit_names:
            with suppress(InputError):  # The kit's own page says what is wrong.
                project.kit(name)
        # A module that fails to import is in no list, and may be mended at any time.
        return _stamps([*own_modules(project).values(), *project.root.glob("*.py")])

    def apart_from_labels(self) -> Stamps:
        """The stamps of all but the label files. While they stand, only labels have changed."""
        return self._less_labels(self._stamps) | self._code

    def _less_labels(self, stamps: Stamps) -> Stamps:
        labels = self._state.project.root / LABELS
        return {path: stamp for path, stamp in stamps.items() if path.parent.parent != labels}
