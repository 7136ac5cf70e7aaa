"""Digests of code, which tell whether a stored fit is still what that code would make."""

import ast
import dis
import hashlib
import pickle
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from harness.core.files import digest

_PLAIN = (type(None), bool, int, float, complex, str, bytes)
_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def source_digest(files: Iterable[Path]) -> str:
    """A digest of what these modules do. Comments, docstrings and layout do not count."""
    modules = [ast.parse(file.read_bytes()) for file in files]
    for node in (node for module in modules for node in ast.walk(module)):
        documented = ast.Module | ast.ClassDef | ast.FunctionDef
        if isinstance(node, documented) and ast.get_docstring(node, clean=False) is not None:
            del node.body[0]
    return digest([ast.dump(module) for module in modules])


def fingerprint(value: Any) -> str:
    """A digest of a user's function and all that it refers to. It needs no source file."""
    return digest(_outline(value, {}))


def _is_library(module: str | None) -> bool:
    top = (module or "__main__").partition(".")[0]
    if top == "__main__":
        return False
    if top == "harness" or top in sys.stdlib_module_names:
        return True
    with suppress(ImportError, ValueError):
        return bool((spec := find_spec(top)) and (spec.origin or "").startswith(_INSTALLED))
    return False


def _outline(value: Any, seen: dict[int, Any]) -> Any:
    if type(value) in _PLAIN:
        return repr(value)
    if isinstance(value, set | frozenset):  # Their order changes with the hash seed.
        return sorted(digest(_outline(item, dict(seen))) for item in value)
    if id(value) in seen:
        return ["again", list(seen).index(id(value))]
    seen[id(value)] = value
    return [type(value).__name__, *(_outline(part, seen) for part in _parts(value))]


def _parts(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        yield from value
    elif isinstance(value, Mapping):
        yield from (part for item in value.items() for part in item)
    elif isinstance(value, CodeType):
        yield from (value.co_code, value.co_names, *value.co_consts)
    elif isinstance(value, FunctionType):
        yield from _function(value)
    elif isinstance(value, MethodType):
        yield from (value.__func__, value.__self__)
    elif isinstance(value, partial):
        yield from (value.func, value.args, value.keywords)
    elif isinstance(value, ModuleType):
        yield value.__name__
    elif isinstance(value, type):
        yield value.__qualname__
        if not _is_library(value.__module__):
            yield from value.__bases__
            yield repr(getattr(value, "model_fields", None))
            for name, member in vars(value).items():
                if isinstance(member, FunctionType) or not name.startswith(
                    ("__", "_abc", "model_")
                ):
                    yield from (name, member)
    elif inner := [getattr(value, n) for n in ("__wrapped__", "fget", "func") if n in dir(value)]:
        yield from inner
    elif not _is_library(type(value).__module__) and hasattr(value, "__dict__"):
        yield from (type(value), vars(value))
    else:
        # An array, a pattern, an estimator. The bytes are hashed, and never loaded.
        with suppress(Exception):
            yield hashlib.sha256(pickle.dumps(value)).hexdigest()


def _function(function: FunctionType) -> Iterator[Any]:
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
    yield getattr(function, "__wrapped__", None)
    known = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The cell is empty.
            known.append(cell.cell_contents)
    if _is_library(function.__globals__.get("__name__")):
        yield from known
        return
    steps = [step for step in _steps(function.__code__) if step.opcode in dis.hasname]
    for step in steps:
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            known.append(function.__globals__.get(step.argval))
        elif step.opname == "IMPORT_NAME" and not _is_library(step.argval):
            with suppress(ImportError, ValueError):
                known.append(import_module(step.argval))
    names = sorted({step.argval for step in steps})
    for item in known:  # It grows: of the user's own modules, take the members that are named.
        yield item
        if isinstance(item, ModuleType) and not _is_library(item.__name__):
            members = [vars(item)[name] for name in names if name in vars(item)]
            known += [new for new in members if not any(new is old for old in known)]


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _steps(inner)
