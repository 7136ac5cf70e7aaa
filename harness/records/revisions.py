"""One side of a diff: a run record on disk, or the baseline of a git revision."""

import subprocess
from collections.abc import Callable
from pathlib import Path

from harness.errors import InputError
from harness.records import baseline
from harness.records.runs import RECORD, KitRun, read_record


def load_side(name: str, find_root: Callable[[], Path]) -> list[KitRun]:
    """A record wins over a revision of the same name. Only a revision needs a project."""
    path = Path(name)
    try:
        record = next((found for found in (path, path / RECORD) if found.is_file()), None)
        folder = path.is_dir()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", file=name) from None
    if record:
        return read_record(record)
    missing = f"this folder holds no {RECORD}" if folder else "no such file"
    try:
        root = find_root()
        revision = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        commit = _git(root, *revision).decode().strip()
    except InputError as error:
        why = f" ({error.cause})" if error.cause else ""
        raise InputError(f"{missing}, and no such git revision{why}", file=name) from None
    return baseline.parse_runs(_baseline_files(root, commit, name))


def _git(root: Path, *arguments: str) -> bytes:
    try:
        done = subprocess.run(["git", *arguments], cwd=root, capture_output=True)
    except OSError as error:
        raise InputError(f"git cannot be run: {error.strerror}") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise InputError(said.removeprefix("fatal: "))
    return done.stdout


def _baseline_files(root: Path, commit: str, name: str) -> dict[str, str]:
    # Git takes and prints these paths relative to `root`, wherever that is in the repository.
    listing = _git(root, "ls-tree", "-r", "-z", "--name-only", commit, "--", baseline.FOLDER)
    files = {}
    for path in listing.decode(errors="replace").split("\0"):
        if path.endswith((".json", ".jsonl")):
            file, data = f"{name}:{path}", _git(root, "cat-file", "blob", f"{commit}:./{path}")
            try:
                files[file] = data.decode("utf-8-sig")
            except ValueError:
                raise InputError("git does not hold this file as UTF-8 text", file=file) from None
    return files
