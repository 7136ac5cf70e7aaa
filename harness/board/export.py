"""The read-only pages as static files. Every page that a link names is written."""

import json
import posixpath
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.board.addresses import PICTURE, Address, NotFound
from harness.board.renderer import Renderer, encoded
from harness.board.state import State
from harness.core.files import copy_file, write_atomic
from harness.errors import InputError

# Lists what an export wrote, and so what the next one may replace.
MANIFEST = "board-export.json"
_FORMAT = {"format": "board export", "version": 1}


def _crawl(state: State) -> Iterator[tuple[str, bytes]]:
    """Each file's name and bytes, found by following links from the overview."""
    files, waiting = {Address(): Address().file}, [Address()]

    def href(here: Address, there: Address) -> str:
        if there not in files:
            files[there] = there.file
            waiting.append(there)
        if here.kit and here.kit == there.kit:
            return posixpath.basename(files[there])
        return "../" * files[here].count("/") + files[there]

    while waiting:
        address = waiting.pop()
        renderer = Renderer(state, partial(href, address), live=False)
        try:
            if address.page == PICTURE:
                corpus = state.view(address.kit).corpus
                yield files[address], corpus.picture(address.get("id"), address.get("page"))[0]
                continue
            text = renderer.page(address)
        except (NotFound, InputError) as error:
            # One pack that is gone or damaged gets a page that says so, and costs no other.
            text = renderer.template("problem", {"title": "Not shown", "message": str(error)})
        yield files[address], encoded(text)


def _files_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()}


def _own_files(folder: Path) -> set[str]:
    """What an earlier export left here. Anything else in the folder is a reason to stop."""
    if not folder.exists():
        return set()
    if not folder.is_dir():
        raise InputError("this is a file; give --export a new or empty folder", file=folder)
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        listed = {*manifest["files"], MANIFEST} if _FORMAT.items() <= manifest.items() else set()
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        listed = set()
    found = _files_in(folder)
    links = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_symlink()}
    if foreign := (found - listed) | links:
        cause = f"{min(foreign)} is not from an export, so nothing was written"
        raise InputError(f"{cause}; give --export a new or empty folder", file=folder)
    return found - {MANIFEST}


def _save_manifest(folder: Path, names: set[str]) -> None:
    write_atomic(folder / MANIFEST, json.dumps(_FORMAT | {"files": sorted(names)}, indent=1) + "\n")


def export(root: Path, folder: Path, *, nicknames: bool = False) -> int:
    """Write the board into the folder, and return the number of pages."""
    earlier, state = _own_files(folder), State(root, nicknames=nicknames)
    for name in state.project.kit_names:
        if damage := state.view(name).damage:
            raise damage[0]
    with TemporaryDirectory() as scratch:
        stage = Path(scratch)
        for name, data in _crawl(state):
            (stage / name).parent.mkdir(parents=True, exist_ok=True)
            (stage / name).write_bytes(data)
        written = _files_in(stage)
        # If the copy is cut short, the next export still knows every file for its own.
        _save_manifest(folder, earlier | written)
        for name in written:
            copy_file(stage / name, folder / name)
    for name in earlier - written:
        (folder / name).unlink()
    _save_manifest(folder, written)
    return sum(name.endswith(".html") for name in written)
