"""A project's own modules, which a process that outlives an edit must import again."""

import sys
from importlib import invalidate_caches
from pathlib import Path

from harness.arms.fingerprint import is_library
from harness.project.project import Project


def own_modules(project: Project) -> dict[str, Path]:
    """The file of each imported module that is part of a kit, or lies in the project's folder."""
    kits = tuple(f"{table.module}." for table in project.settings.kits.values())
    found = {}
    for name, module in sys.modules.copy().items():
        file = getattr(module, "__dict__", {}).get("__file__")
        if not isinstance(file, str) or name == "__main__":
            continue
        inside = file.startswith(str(project.root)) and Path(file).is_relative_to(project.root)
        if f"{name}.".startswith(kits) or (inside and not is_library(name)):
            found[name] = Path(file)
    return found


def forget_modules(project: Project) -> None:
    for name in own_modules(project):
        del sys.modules[name]
    invalidate_caches()
