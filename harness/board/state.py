"""A project as the board last read it. It is read again when any of its files changes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from threading import Lock

from harness.analysis.arms import ArmResult
from harness.analysis.bands import Band, band
from harness.analysis.overview import analyse
from harness.analysis.pairs import Comparison
from harness.board.addresses import NotFound
from harness.board.lazy_corpus import LazyCorpus
from harness.board.nicknames import Nicknames
from harness.board.records import Overlay, completed, overlay
from harness.calls.settings import Model
from harness.core.errors import InputError
from harness.project import Project
from harness.records import baseline, history
from harness.records.header import ModelInfo
from harness.records.rows import Row
from harness.records.runs import RECORD, read_record
from harness.run.accepting import LATEST, accepted_runs
from harness.run.evaluation import Evaluation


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
    def __init__(
        self, shown: Overlay, corpus: LazyCorpus, accepted: Sequence[history.Entry]
    ) -> None:
        self.shown, self.corpus = shown, corpus
        self.info = shown.run.info
        self.name = self.info.name
        self.analysis = analyse(shown.run, accepted)
        # Filled by the grid: a paired test on many packs is too slow to repeat for each page.
        self.compared: dict[object, Comparison | None] = {}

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
        return sorted(found, key=lambda column: column.role == "paid")

    @cached_property
    def bands(self) -> dict[str, Band]:
        """By label, for the arms that were repeated."""
        found = {arm.label: band(self.analysis.headline, arm.rows) for arm in self.analysis.arms}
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
        return {id: rows.get(id) for id in sorted({*rows, *self.corpus.ids})}

    @cached_property
    def groups(self) -> dict[str, dict[str, set[str]]]:
        """The packs of each family, and of each slice."""
        found: dict[str, dict[str, set[str]]] = {n: defaultdict(set) for n in ("family", "slice")}
        for id, row in self.packs.items():
            if row and row.family:
                found["family"][row.family].add(id)
            for name in row.slices if row else ():
                found["slice"][name].add(id)
        return {kind: dict(sorted(named.items())) for kind, named in found.items()}

    @cached_property
    def fields(self) -> list[str]:
        """The kit's graded fields, and then any that a user's own test records."""
        graded = {check.field for row in self.shown.run.rows for check in row.checks}
        return list(dict.fromkeys((*self.info.fields, *self.info.secondary, *sorted(graded))))


class State:
    def __init__(self, root: Path, *, nicknames: bool = False) -> None:
        self.project = Project(root)
        self.nicknamed = nicknames
        self._views: dict[str, KitView] = {}

    @cached_property
    def _overlays(self) -> dict[str, Overlay]:
        path = self.project.root / LATEST / RECORD
        accepted = {run.info.name: run for run in accepted_runs(self.project)}
        latest = {run.info.name: run for run in read_record(path)} if path.exists() else {}
        found = {n: overlay(accepted.get(n), latest.get(n)) for n in self.project.kit_names}
        return {name: shown for name, shown in found.items() if shown}

    def history(self, kit: str) -> list[history.Entry]:
        entries = history.load_kit(self.project.root, kit)
        return [replace(entry, model=self.names.of(entry.model)) for entry in entries]

    @cached_property
    def names(self) -> Nicknames:
        if not self.nicknamed:
            return Nicknames()
        runs = [shown.run for shown in self._overlays.values()]
        used = {row.model for run in runs for row in run.rows}
        earlier = history.load(self.project.root, self.project.kit_names)
        used |= {entry.model for entries in earlier.values() for entry in entries}
        now = [
            ModelInfo(name=m.name, id=m.model, description=m.description, nickname=m.nickname)
            for name, m in sorted(self.project.models.by_name.items())
            if name in used
        ]
        recorded = [model for run in runs for model in run.info.models]
        return Nicknames([*now, *recorded, *(ModelInfo(name=n, id=n) for n in sorted(used) if n)])

    def model(self, shown: str) -> Model | None:
        return self.project.models.by_name.get(self.names.real(shown)) if shown else None

    @cached_property
    def secrets(self) -> list[str]:
        try:
            models = self.project.models.by_name.values()
        except InputError:  # No call can be made, and the pages that need a model say why.
            return []
        keys = {model.api_key.get_secret_value() for model in models if model.api_key}
        # A local server's placeholder, such as "none", is a common word and no secret.
        return [key for key in keys if len(key) >= 8]

    def view(self, name: str) -> KitView:
        if name not in self.project.kit_names:
            raise NotFound(f"This project has no kit named {name!r}.")
        if name not in self._views:
            if shown := self._overlays.get(name):
                shown = replace(shown, run=completed(self.project, shown.run))
            else:
                shown = Overlay(Evaluation(self.project).empty_run(name))
            self._views[name] = KitView(
                self.names.rename(shown), LazyCorpus(self.project, name), self.history(name)
            )
        return self._views[name]

    def watched(self) -> Iterator[Path]:
        project = self.project
        yield from (project.file, project.root / ".env", project.root / LATEST / RECORD)
        for folder in (baseline.FOLDER, history.FOLDER):
            yield from sorted((project.root / folder).rglob("*.json*"))
        for name in project.kit_names:
            yield from filter(None, (project.packs_path(name), project.key_path(name)))


def _stamp(path: Path) -> tuple[object, ...]:
    try:
        found = path.stat()
    except OSError:
        return (path,)
    return path, found.st_mtime_ns, found.st_size, found.st_ino


class Watcher:
    def __init__(self, root: Path) -> None:
        self._lock = Lock()
        self._state = State(root)
        self._stamps = list(map(_stamp, self._state.watched()))

    def current(self) -> State:
        with self._lock:
            if list(map(_stamp, self._state.watched())) != self._stamps:
                # Records are read lazily, after these stamps, so no later change is missed.
                self._state = State(self._state.project.root)
                self._stamps = list(map(_stamp, self._state.watched()))
            return self._state
