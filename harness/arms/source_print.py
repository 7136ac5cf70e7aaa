"""A digest of a pipeline's source and settings, which tells whether its answers are still its own.

Answers are committed, so unlike a fit's fingerprint it must be the same on every machine and
Python, and after the code has run. So it reads source in place of bytecode, and leaves out keys,
addresses, the insides of libraries' objects, and whatever the code itself changes.
"""

import ast
import linecache
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache, partial
from types import CodeType, FunctionType, MethodType
from typing import Any

from harness.arms.fingerprint import PLAIN, closure, files_read, is_library, referred_to
from harness.core.files import digest

_ADDRESS = re.compile(r"(\w+://|/|[A-Za-z]:\\)\S*")
_SECRET_NAME = re.compile(r"(key|token|secret|password|authorization)$", re.I)
_CHANGES = {
    *("append", "appendleft", "extend", "insert", "add", "update", "setdefault"),
    *("pop", "popleft", "remove", "discard", "clear"),
}
_FUNCTION = ast.FunctionDef | ast.AsyncFunctionDef
_SIMPLE = ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr


def source_print(function: Any) -> str:
    # The first walk finds which variables the code changes, and the second leaves them out.
    changed: set[str] = set()
    list(_Walk(changed).value(function))
    return digest(list(_Walk(changed).value(function)))


class _Walk:
    def __init__(self, changed: set[str]) -> None:
        self._changed = changed
        self._seen: dict[int, Any] = {}

    def value(self, value: Any) -> Iterator[str]:
        if isinstance(value, PLAIN):
            if not (isinstance(value, str) and _ADDRESS.fullmatch(value)):
                yield repr(value)
        elif id(value) not in self._seen:
            self._seen[id(value)] = value
            yield from self._inside(value)

    def _named(self, values: Iterable[tuple[Any, Any]]) -> Iterator[str]:
        for name, value in values:
            is_secret = isinstance(value, str) and _SECRET_NAME.search(str(name))
            if not (is_secret or name in self._changed):
                yield from self.value(value)

    def _inside(self, value: Any) -> Iterator[str]:
        if isinstance(value, set | frozenset):
            yield from sorted(repr(item) for item in value if isinstance(item, PLAIN))
        elif isinstance(value, list | tuple):
            for item in value:
                yield from self.value(item)
        elif isinstance(value, Mapping):
            yield from self.value(list(value))
            yield from self._named(value.items())
        elif isinstance(value, FunctionType):
            yield from self._function(value)
        elif isinstance(value, MethodType):
            yield from self.value([value.__func__, value.__self__])
        elif isinstance(value, partial):
            yield from self.value([value.func, value.args, value.keywords])
        elif isinstance(value, property):
            yield from self.value(value.fget)
        elif isinstance(value, type):
            if not is_library(value.__module__):
                yield from self.value(value.__bases__)
                own = vars(value).items()
                yield from self._named(
                    (name, member)
                    for name, member in own
                    if isinstance(member, FunctionType) or not name.startswith(("__", "model_"))
                )
        elif not is_library(type(value).__module__):
            yield from self.value(type(value))
            yield from self._named(getattr(value, "__dict__", {}).items())
        elif "__wrapped__" in dir(value):
            yield from self.value(value.__wrapped__)

    def _function(self, function: FunctionType) -> Iterator[str]:
        code, variables = function.__code__, function.__globals__
        if is_library(variables.get("__name__")) or code.co_qualname.startswith("__create_fn__"):
            # A library's decorator holds the user's function.
            yield from self.value([item for item in closure(function).values() if callable(item)])
            return
        nodes, module = _source(code, id(code))
        if not nodes:  # It was typed at a prompt, or built from text.
            yield from _bytecode(code)
        self._changed.update(name for node in nodes for name in _changed_by(node))
        known = referred_to(function)
        names = sorted(known)
        for name in names:  # It grows, by the names that each statement uses.
            for statement in module.get(name, ()):
                if statement not in nodes:
                    nodes = [*nodes, statement]
                    names += sorted(_names(statement) - set(names))
        yield from (word for node in nodes for word in _words(node))
        yield from files_read(function)
        yield from self.value([function.__defaults__, function.__kwdefaults__])
        known = {name: variables[name] for name in names if name in variables} | known
        yield from self._named((n, known[n]) for n in sorted(known) if not n.startswith("__"))


@lru_cache(maxsize=4096)
def _source(code: CodeType, _identity: int) -> tuple[list[ast.AST], dict[str, list[ast.stmt]]]:
    """A function's own source, and the statements of its module that set up each name.

    It is cached by identity, as a function is equal to itself in a module that has been edited.
    """
    try:
        linecache.checkcache(code.co_filename)
        module = ast.parse("".join(linecache.getlines(code.co_filename)))
    except SyntaxError:
        return [], {}
    own: list[ast.AST] = []
    for node in ast.walk(module):
        if isinstance(node, _FUNCTION | ast.Lambda):
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
            if (first, getattr(node, "name", "<lambda>")) == (code.co_firstlineno, code.co_name):
                own.append(node)
    setting_up: dict[str, list[ast.stmt]] = {}
    for name, statement in _set_up_in(module):
        setting_up.setdefault(name, []).append(statement)
    return own, setting_up


def _set_up_in(block: ast.AST) -> Iterator[tuple[str, ast.stmt]]:
    for node in ast.iter_child_nodes(block):
        if isinstance(node, ast.ClassDef):
            yield node.name, node
        elif isinstance(node, _FUNCTION):  # Such as a tool, under `@agent.tool`.
            for decorator in node.decorator_list:
                if isinstance(used := getattr(decorator, "func", decorator), ast.Attribute):
                    yield _base(used), node
        elif isinstance(node, _SIMPLE):
            for part in ast.walk(node):
                if isinstance(getattr(part, "ctx", None), ast.Store):
                    yield _base(part), node
        else:
            yield from _set_up_in(node)


def _base(node: ast.AST) -> str:
    """The variable in `a`, `a.b` or `a[b]`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return getattr(node, "id", "")


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _changed_by(function: ast.AST) -> Iterator[str]:
    """The variables and attributes that a function changes: its counters, logs and caches."""
    for node in ast.walk(function):
        target: ast.AST | None = None
        if isinstance(node, ast.Global | ast.Nonlocal):
            yield from node.names
        elif isinstance(node, ast.Attribute) and node.attr in _CHANGES:
            target = node.value
        elif isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
            target = None if getattr(function, "name", "") == "__init__" else node
        while isinstance(target, ast.Subscript):
            target = target.value
        if name := getattr(target, "attr", None) or getattr(target, "id", None):
            yield name


def _words(node: Any) -> Iterator[str]:
    """The syntax less comments and layout. Unlike `ast.dump`, it is the same on each Python."""
    if isinstance(node, list):
        yield from (word for item in node for word in _words(item))
    elif isinstance(node, ast.AST):
        yield type(node).__name__
        for name, part in ast.iter_fields(node):
            if part is not None and part != []:
                yield from (name, *_words(part))
        yield ")"
    else:
        yield repr(node)


def _bytecode(code: CodeType) -> Iterator[str]:
    yield from (code.co_code.hex(), *code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _bytecode(constant)
        else:
            yield from _Walk(set()).value(constant)
