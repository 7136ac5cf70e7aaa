"""Reads the project again when any of its files changes."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Lock

from harness.board.stamps import Stamps, stamps_of
from harness.board.state import State
from harness.errors import InputError
from harness.project import Project
from harness.project.project import LABELS
from harness.project.reloading import forget_modules, own_modules
from harness.records import baseline, history
from harness.records.runs import RECORD
from harness.run.accepting import LATEST


class Watcher:
    """Gives the current `State`, which is new whenever a watched file has changed."""

    def __init__(self, root: Path) -> None:
        self._lock = Lock()
        self._state = State(root)
        self._stamps = stamps_of(_watched(self._state.project))
        self._code: Stamps = {}

    def current(self) -> State:
        with self._lock:
            project, read = self._state.project, self._state.documents | self._code
            stamps, edited = stamps_of(_watched(self._state.project)), stamps_of(read) != read
            if stamps != self._stamps or edited:
                # Stored rows are held against the code, so it must be no older than they are.
                if edited or self._less_labels(stamps) != self._less_labels(self._stamps):
                    forget_modules(project)
                    self._code = {}
                # Records are read lazily, after these stamps, so no later change is missed.
                self._state = State(self._state.project.root)
                self._stamps = stamps_of(_watched(self._state.project))
            if not self._code:
                self._code = self._imported()
            return self._state

    def _imported(self) -> Stamps:
        project = self._state.project
        for name in project.kit_names:
            with suppress(InputError):  # The kit's own page says what is wrong.
                project.kit(name)
        # A module that fails to import is in no list, and may be mended at any time.
        return stamps_of([*own_modules(project).values(), *project.root.glob("*.py")])

    def apart_from_labels(self) -> Stamps:
        """The stamps of all but the label files. While they stand, only labels have changed."""
        return self._less_labels(self._stamps) | self._code

    def _less_labels(self, stamps: Stamps) -> Stamps:
        labels = self._state.project.root / LABELS
        return {path: stamp for path, stamp in stamps.items() if path.parent.parent != labels}


def _watched(project: Project) -> Iterator[Path]:
    yield from (project.file, project.root / ".env", project.root / LATEST / RECORD)
    for folder in (baseline.FOLDER, history.FOLDER):
        yield from sorted((project.root / folder).rglob("*.json*"))
    for name in project.kit_names:
        paths = (project.packs_path(name), project.key_path(name), project.train_path(name))
        for path in filter(None, paths):
            yield from path.iterdir() if path.is_dir() else [path]
        yield from project.label_files(name).paths
