"""A project as the board last read it."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from threading import RLock, Thread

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
from harness.run.other_stakes import at_other_stakes
from harness.run.refresh import Refreshed, as_recorded, refresh

# How many views at typed stakes stay in memory.
_STAKES_KEPT = 3


class State:
    """A project's records at one moment. Each kit is read when a page first asks for it."""

    def __init__(self, root: Path, *, nicknames: bool = False) -> None:
        self.project = Project(root)
        self.nicknamed = nicknames
        self._views: dict[str, KitView] = {}
        # What `at_once` gives of each kit, until its view is made.
        self._unchecked: dict[str, KitView] = {}
        self._tried: dict[tuple[str, str], KitView] = {}
        self._records: dict[str, tuple[KitRun | None, KitRun | None]] = {}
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
        if kit not in self._records:
            latest = None if isinstance(self._latest, InputError) else self._latest.get(kit)
            self._records[kit] = baseline.load_kit(self.project.root, kit), latest
        return self._records[kit]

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
        with self._lock, seldom_collecting():
            if name not in self._views:
                shown = refresh(self.evaluation, name, *self._recorded(name))
                self._views[name] = self._view_of(name, shown)
            return self._at_stakes(name, stakes) if stakes else self._views[name]

    def at_once(self, name: str) -> KitView:
        """The kit's view, or its records as they stand while `check_behind` is still at it."""
        return self._views.get(name) or self._unchecked.get(name) or self.view(name)

    def check_behind(self) -> None:
        """Read every kit's records now, and make their views in the background."""
        for name in self.project.kit_names:
            # Whatever is wrong, the kit's own page meets it again and says so.
            with suppress(Exception), seldom_collecting():
                if shown := as_recorded(*self._recorded(name)):
                    view = self._view_of(name, shown)
                    _ = view.analysis.decision
                    self._unchecked[name] = view
        Thread(target=self._check_all, daemon=True).start()

    def _check_all(self) -> None:
        for name in self.project.kit_names:
            with suppress(Exception):
                _ = self.view(name).analysis.decision
            self._unchecked.pop(name, None)

    def _view_of(self, name: str, shown: Refreshed) -> KitView:
        corpus, entries = PackIndex(self.project, name), []
        files = (pack.file for pack in corpus.whole.packs if pack.file)
        self.documents = stamps_of(files) | self.documents
        damage = [self._latest] if isinstance(self._latest, InputError) else []
        try:
            entries = self.history(name)
        except InputError as error:
            damage.append(error)
        named = self.nicknames.rename(shown) if self.nicknamed else shown
        return KitView(named, self.evaluation, corpus, entries, damage)

    def _at_stakes(self, name: str, stakes: Stakes) -> KitView:
        own, key = self._views[name], (name, repr(stakes))
        if key not in self._tried:
            known = [own, *(view for view in reversed(self._tried.values()) if view.name == name)]
            shown, evaluation = at_other_stakes([(v.shown, v.evaluation) for v in known], stakes)
            tried = KitView(shown, evaluation, own.corpus, own.analysis.history, own.damage)
            self._tried[key] = tried
            if len(self._tried) > _STAKES_KEPT:
                del self._tried[next(iter(self._tried))]
        return self._tried[key]
