"""Digests of code, which tell whether a stored fit is still what that code would make."""

import ast
import dis
import hashlib
import io
import pickle
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from harness.core.files import digest

_PLAIN = (type(None), bool, int, float, complex, str, bytes)
_INSTALLED = re.compile(r"[/\\](site|dist)-packages[/\\]")
# What Python, abc, Enum and pydantic put in a class. It differs between their versions.
_BOOKKEEPING = re.compile(r"__|_abc|_\w+_$|model_")
_READS = re.compile(r"open|read_\w+|load\w*")
_WRITES = re.compile(r"write\w*|dump|save\w*|to_(csv|json|parquet|pickle)")


def source_digest(files: Iterable[Path]) -> str:
    """A digest of what these modules do. Comments, docstrings and layout do not count."""
    modules = [ast.parse(file.read_bytes()) for file in files]
    for node in (node for module in modules for node in ast.walk(module)):
        documented = ast.Module | ast.ClassDef | ast.FunctionDef
        if isinstance(node, documented) and ast.get_docstring(node, clean=False) is not None:
            del node.body[0]
    return digest(list(syntax(modules)))


def syntax(node: Any) -> Iterator[str]:
    """The syntax less comments and layout. Unlike `ast.dump`, it is the same on each Python."""
    if isinstance(node, list):
        yield from (word for item in node for word in syntax(item))
    elif isinstance(node, ast.AST):
        yield type(node).__name__
        for name, part in ast.iter_fields(node):
            if part is not None and part != []:
                yield from (name, *syntax(part))
        yield ")"
    else:
        yield repr(node)


def fingerprint(value: Any) -> str:
    """A digest of a user's function and all that it refers to. It needs no source file."""
    return digest(list(Walk().words(value)))


def is_library(module: str | None) -> bool:
    top = (module or "__main__").partition(".")[0]
    if top == "__main__":
        return False
    if top == "harness" or top in sys.stdlib_module_names:
        return True
    with suppress(ImportError, ValueError):
        if spec := find_spec(top):
            places = [spec.origin or "", *(spec.submodule_search_locations or ())]
            return any(map(_INSTALLED.search, places))
    return False


@dataclass
class Walk:
    """Spells out a value, and all of the user's code and data that it leads to."""

    # By id, each value's place in the walk. The value is held, so that no id is used twice.
    seen: dict[int, tuple[int, Any]] = field(default_factory=dict)

    def words(self, value: Any) -> Iterator[str]:
        if isinstance(value, _PLAIN):
            yield repr(value)
            return
        if id(value) not in self.seen:
            self.seen[id(value)] = len(self.seen), value
            for part in self._parts(value):
                yield from self.words(part)
        yield from self.marks(value)

    def _parts(self, value: Any) -> Iterable[Any]:
        if isinstance(value, list | tuple):
            return value
        if isinstance(value, set | frozenset):  # Their order changes with the hash seed.
            walks = (replace(self, seen=dict(self.seen)).words(item) for item in value)
            return sorted(digest(list(words)) for words in walks)
        if isinstance(value, Mapping):
            return [*value, *self.variables(value)]
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, value.co_consts
        if isinstance(value, FunctionType):
            return self.function(value)
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if isinstance(value, partial):
            return value.func, value.args, value.keywords
        if isinstance(value, type) and not is_library(value.__module__):
            own = {
                name: member
                for name, member in vars(value).items()
                if isinstance(member, FunctionType) or not _BOOKKEEPING.match(name)
            }
            return [value.__bases__, *self.variables(own)]
        if isinstance(value, type | ModuleType):
            return ()
        if not is_library(type(value).__module__) and hasattr(value, "__dict__"):
            return [type(value), *self.variables(vars(value))]
        wrapped = [getattr(value, n) for n in ("__wrapped__", "fget", "func") if n in dir(value)]
        return wrapped or self.opaque(value)

    def marks(self, value: Any) -> Iterator[str]:
        """What tells [[1], 2] from [[1, 2]], and one library's class or module from another."""
        yield str(self.seen[id(value)][0])
        yield (value if isinstance(value, type | ModuleType) else type(value)).__name__
        if isinstance(value, type):
            yield repr(getattr(value, "model_fields", None))

    def variables(self, values: Mapping[Any, Any]) -> Iterable[Any]:
        return values.items()

    def function(self, function: FunctionType) -> Iterator[Any]:
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
        yield getattr(function, "__wrapped__", None)
        if is_library(function.__globals__.get("__name__")):
            yield from closure(function).values()
        else:
            yield from (*referred_to(function).values(), *files_read(function))

    def opaque(self, value: Any) -> Iterable[Any]:
        """An array, a pattern, an estimator. The bytes are hashed, and never loaded."""
        pickler = _Pickler(written := io.BytesIO())
        with suppress(Exception):
            pickler.dump(value)
        return hashlib.sha256(written.getvalue()).hexdigest(), *pickler.code


class _Pickler(pickle.Pickler):
    """Notes the user's code inside a library's object, of which a pickle holds only the name."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.code: list[Any] = []

    def persistent_id(self, obj: Any) -> str | None:
        if isinstance(obj, FunctionType | type) and not is_library(obj.__module__):
            self.code.append(obj)
            return obj.__qualname__
        return None


def closure(function: FunctionType) -> dict[str, Any]:
    held = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The cell is empty.
            held[name] = cell.cell_contents
    return held


def referred_to(function: FunctionType) -> dict[str, Any]:
    """By name, the variables that a function uses, and the members of the user's own modules."""
    known, variables = closure(function), function.__globals__
    steps = [step for step in _steps(function.__code__) if step.opcode in dis.hasname]
    for step in steps:
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in variables:
            known[step.argval] = variables[step.argval]
        elif step.opname == "IMPORT_NAME":
            # The import may be relative, and the bytecode says so only in an earlier step.
            for module in (step.argval, f"{variables.get('__package__') or ''}.{step.argval}"):
                with suppress(ImportError, ValueError, TypeError):
                    if not is_library(module):
                        known[module] = import_module(module.rstrip("."))
    names = sorted({step.argval for step in steps})
    modules = [item for item in known.values() if isinstance(item, ModuleType)]
    for module in modules:  # It grows.
        if not is_library(module.__name__):
            members = {name: vars(module)[name] for name in names if name in vars(module)}
            known |= {f"{module.__name__}.{name}": item for name, item in members.items()}
            modules += [m for m in members.values() if type(m) is ModuleType and m not in modules]
    return known


def files_read(function: FunctionType) -> Iterator[str]:
    """A digest of each file that a function names, if it reads files and writes none."""
    steps = list(_steps(function.__code__))
    used = [step.argval for step in steps if step.opcode in dis.hasname]
    if not any(map(_READS.fullmatch, used)) or any(map(_WRITES.fullmatch, used)):
        return
    named = [step.argval for step in steps if step.opname == "LOAD_CONST"]
    named += [*referred_to(function).values(), *(function.__defaults__ or ())]
    folders = [Path(), Path(function.__code__.co_filename).parent]
    folders += [item for item in named if isinstance(item, Path)]
    for name in (item for item in named if isinstance(item, str | Path)):
        for path in (folder / name for folder in folders):
            with suppress(OSError, ValueError):
                if path.is_file() and path.suffix != ".py":
                    yield hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
                    break


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _steps(inner)
