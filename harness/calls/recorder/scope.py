"""Tell a shipped pipeline's calls from those of the program around it.

Its run has a scope, which its tasks inherit, and here its threads and subprocesses too. Only
inside a scope do the base-URL variables name the recorder, so no other thread can see a change.
"""

import os
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any

from harness.calls.recorder.server import RecorderServer


@dataclass(frozen=True)
class Scope:
    server: RecorderServer
    # The environment variables that differ inside it.
    variables: Mapping[str, str]
    # Gets the audit events that are raised inside it.
    hear: Callable[[str, tuple[Any, ...]], None]
    pack: str


SCOPE: ContextVar[Scope | None] = ContextVar("scope", default=None)


def current_scope() -> Scope | None:
    """A thread that a pipeline started may outlive the recorder, and is then in none."""
    scope = SCOPE.get()
    return scope if scope and scope.server.is_open else None


def _within(scope: Scope | None, work: Callable[..., Any], /, *args: Any, **named: Any) -> Any:
    token = SCOPE.set(scope)
    try:
        return work(*args, **named)
    finally:
        SCOPE.reset(token)


def hook_threads() -> None:
    start = threading.Thread.start
    submit: Any = ThreadPoolExecutor.submit

    @wraps(start)
    def start_in_scope(self: Any) -> None:
        if scope := current_scope():
            self.run = partial(_within, scope, self.run)
        start(self)

    @wraps(submit)
    def submit_in_scope(self: Any, work: Any, /, *args: Any, **named: Any) -> Any:
        # A pool may serve others too, so the scope goes with the work, and not with the thread.
        return _within(None, submit, self, partial(_within, current_scope(), work), *args, **named)

    threading.Thread.start = start_in_scope  # type: ignore[method-assign]
    ThreadPoolExecutor.submit = submit_in_scope  # type: ignore[method-assign]


def hook_environment() -> None:
    environ: Any = type(os.environ)
    get, names, spawn = environ.__getitem__, environ.__iter__, subprocess.Popen.__init__

    def own(variables: Any) -> Mapping[str, str]:
        scope = current_scope()
        return scope.variables if scope and variables is os.environ else {}

    def get_in_scope(self: Any, name: str) -> Any:
        return own(self).get(name) or get(self, name)

    def names_in_scope(self: Any) -> Iterator[Any]:
        return iter(dict.fromkeys([*names(self), *own(self)]))

    @wraps(spawn)
    def spawn_in_scope(self: Any, *args: Any, **named: Any) -> None:
        if own(os.environ) and named.get("env") is None:
            named["env"] = dict(os.environ)
        spawn(self, *args, **named)

    environ.__getitem__, environ.__iter__ = get_in_scope, names_in_scope
    subprocess.Popen.__init__ = spawn_in_scope  # type: ignore[method-assign]
