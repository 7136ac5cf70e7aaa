"""Import kits, and the arms that a project's conftest.py adds to them."""

import importlib
import importlib.util
import pkgutil
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import harness.kits
from harness.core.arms import Arm
from harness.core.kit import Kit
from harness.errors import InputError

OWN_ARMS = "harness_arms"


def shipped_kits() -> dict[str, str]:
    """The module of each kit that comes with the harness, by the kit's name."""
    found = pkgutil.iter_modules(harness.kits.__path__)
    return {m.name.replace("_", "-"): f"harness.kits.{m.name}" for m in found if m.ispkg}


@contextmanager
def _users_code(root: Path, what: str) -> Iterator[None]:
    """Whatever a user's module raises on import becomes one line that points at their file."""
    if str(root) not in sys.path:
        sys.path.insert(0, str(root))
    try:
        yield
    except SyntaxError as error:
        raise InputError(error.msg, file=error.filename, line=error.lineno) from None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if frame.name == "<module>"]
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        if not theirs:
            raise InputError(f"cannot import {what}: {cause}", file=root / "harness.toml") from None
        raise InputError(cause, file=theirs[-1].filename, line=theirs[-1].lineno) from None


def import_kit(root: Path, name: str, module: str) -> Kit:
    with _users_code(root, module):
        imported = importlib.import_module(module)
    kits = [value for value in vars(imported).values() if isinstance(value, Kit)]
    for kit in kits:
        if kit.name == name:
            return kit
    has = f"; it has {', '.join(kit.name for kit in kits)}" if kits else ""
    raise InputError(f"this module has no Kit named {name!r}{has}", file=imported.__file__)


def own_arms(root: Path) -> Mapping[str, Sequence[Arm]]:
    """`harness_arms` of conftest.py, read here so that the command sees them as pytest does."""
    path = root / "conftest.py"
    if not path.is_file() or OWN_ARMS.encode() not in path.read_bytes():
        return {}
    module = sys.modules.get("conftest")
    if getattr(module, "__file__", None) != str(path):
        spec = importlib.util.spec_from_file_location("_harness_conftest", path)
        assert spec is not None
        assert spec.loader is not None
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        with _users_code(root, path.name):
            spec.loader.exec_module(module)
    arms = getattr(module, OWN_ARMS, {})
    if not isinstance(arms, dict) or not all(isinstance(a, list | tuple) for a in arms.values()):
        raise InputError(f"{OWN_ARMS} must map each kit's name to a list of arms", file=path)
    return arms
