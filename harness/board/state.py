"""A project as the board last read it."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from threading import RLock

from harness.board.addresses import NotFound
from harness.board.corpus import PackIndex
from harness.board.kit_view import KitView
from harness.board.nicknames import Nicknames, logs_as_models
from harness.board.stamps import Stamps, stamps_of
from harness.calls.settings import Model
from harness.core.lean import seldom_collecting
from harness.core.stakes import Stakes
from harness.errors import InputError
from harness.project import Project
from harness.records import baseline, history
from harness.records.header import ModelInfo
from harness.records.runs import RECORD, KitRun, read_record
from harness.run.accepting import LATEST
from harness.run.evaluation import Evaluation
from harness.run.refresh import Refreshed, at_other_stakes, refresh

# How many views at typed stakes stay in memory.
_STAKES_KEPT = 3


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
        self.documents = self.documents | stamps_of(files)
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
