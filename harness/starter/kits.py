"""The kit that a project starts with: the small one, or a copy of a shipped one."""

import importlib.util
import sys
from itertools import count
from pathlib import Path

import harness.kits
from harness.errors import InputError
from harness.project.loading import shipped_kits
from harness.starter.template_files import TEMPLATES

STARTER = "refunds"


def check_name(kit: str) -> None:
    if kit != STARTER and kit not in shipped_kits():
        names = ", ".join(sorted(shipped_kits()))
        raise InputError(f"no shipped kit is named {kit!r}; there are {names}")


def usual_module(kit: str) -> str:
    return f"{kit.replace('-', '_')}_kit"


def has_module(root: Path, module: str) -> bool:
    return (root / module).exists() or (root / f"{module}.py").exists()


def free_module(root: Path, kit: str) -> str:
    """A name that neither the project nor an installed package has taken."""
    names = (usual_module(kit) + (f"_{number}" if number > 1 else "") for number in count(1))
    return next(
        name
        for name in names
        if not (has_module(root, name) or has_module(root / "src", name))
        and not (name in sys.modules or importlib.util.find_spec(name))
    )


def _files_of(folder: Path, into: str) -> dict[str, str]:
    return {
        f"{into}/{path.relative_to(folder).as_posix()}": path.read_text("utf-8")
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }


def kit_files(kit: str, module: str) -> dict[str, str]:
    """A kit's source by path. A shipped kit's imports are relative, so any name will do."""
    if kit == STARTER:
        return {f"{module}.py": (TEMPLATES / f"{usual_module(kit)}.py").read_text("utf-8")}
    return _files_of(Path(harness.kits.__file__).with_name(kit.replace("-", "_")), module)


def starter_corpus() -> dict[str, str]:
    return _files_of(TEMPLATES / STARTER, f"corpora/{STARTER}")
