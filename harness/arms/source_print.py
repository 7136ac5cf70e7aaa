"""A digest of a pipeline's source and settings, which tells whether its answers are still its own.

Answers are committed, so unlike a fit's fingerprint it must be the same on every machine and
Python, and after the code has run. So it reads source in place of bytecode, and leaves out keys,
addresses, the insides of libraries' objects, and whatever the code itself changes.
"""

import ast
import linecache
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from harness.arms.fingerprint import Walk, closure, files_read, is_library, referred_to, syntax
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
    first = _SourceWalk()
    list(first.words(function))
    return digest(list(_SourceWalk(changed=first.changed).words(function)))


@dataclass
class _SourceWalk(Walk):
    changed: set[str] = field(default_factory=set)

    def words(self, value: Any) -> Iterator[str]:
        if not (isinstance(value, str) and _ADDRESS.fullmatch(value)):
            yield from super().words(value)

    def marks(self, value: Any) -> Iterator[str]:
        """None, since Pythons differ in what they put in a class."""
        yield from ()

    def opaque(self, value: Any) -> Iterable[Any]:
        return [type(value)]

    def variables(self, values: Mapping[Any, Any]) -> Iterator[Any]:
        for name, value in values.items():
            is_secret = isinstance(value, str) and _SECRET_NAME.search(str(name))
            if not (is_secret or name in self.changed):
                yield value

    def function(self, function: FunctionType) -> Iterator[Any]:
        code, variables = function.__code__, function.__globals__
        if is_library(variables.get("__name__")) or code.co_qualname.startswith("__create_fn__"):
            # A library's decorator holds the user's function.
            yield from filter(callable, closure(function).values())
            return
        nodes, module = _source(code, id(code))
        if not nodes:  # It was typed at a prompt, or built from text.
            yield code
        self.changed.update(name for node in nodes for name in _changed_by(node))
        known = referred_to(function)
        names = sorted(known)
        for name in names:  # It grows, by the names that each statement uses.
            for statement in module.get(name, ()):
                if statement not in nodes:
                    nodes = [*nodes, statement]
                    names += sorted(_names(statement) - set(names))
        yield digest(list(syntax(nodes)))
        yield from files_read(function)
        yield from (function.__defaults__, function.__kwdefaults__)
        known = {name: variables[name] for name in names if name in variables} | known
        yield from self.variables({n: known[n] for n in sorted(known) if not n.startswith("__")})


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
