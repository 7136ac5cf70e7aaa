"""Notice a pipeline's traffic that passes the recorder by, through Python's audit events."""

import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from harness.calls.recorder.scope import current_scope
from harness.calls.recorder.wires import is_paid_path

_STARTS_A_PROGRAM = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork")
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_POST = re.compile(rb"POST (\S+) HTTP/")
_watching: list["Watch"] = []


class Watch:
    def __init__(self, local_ports: set[int]) -> None:
        """A model that is served on one of this machine's `local_ports` costs nothing."""
        self._ports = local_ports
        # Whether the code has opened a connection or started a program, which may have spent.
        self.reached_out = False
        # The host of a model's call that was stopped before it was sent.
        self.refused = ""

    def begin(self, recorder_port: int) -> None:
        """Never watch this thread, in which the recorder makes its own connections."""
        _add_hook()
        self._ports.add(recorder_port)
        self._own_thread = threading.get_ident()

    @contextmanager
    def everywhere(self) -> Iterator[None]:
        _watching.append(self)
        try:
            yield
        finally:
            _watching.remove(self)

    def hear(self, event: str, args: tuple[Any, ...]) -> None:
        if threading.get_ident() == self._own_thread:
            return
        if event in _STARTS_A_PROGRAM:
            self.reached_out = True
        elif event == "socket.connect":
            self.reached_out |= isinstance(args[1], tuple) and not self._is_free(*args[1][:2])
        elif event == "http.client.send":  # urllib, requests and boto3 all end here.
            connection, data = args
            if self._is_free(connection.host, connection.port):
                return
            self.reached_out = True
            if isinstance(data, bytes) and (post := _POST.match(data)):
                path = post[1].decode("latin-1")
                if is_paid_path(path) or b"\nanthropic-version:" in data.lower():
                    self.refused = connection.host
                    raise RuntimeError("the recorder cannot see this call, so it was not sent")

    def _is_free(self, host: str, port: int) -> bool:
        return host in _LOOPBACK and port in self._ports


@cache
def _add_hook() -> None:
    def hook(event: str, args: tuple[Any, ...]) -> None:
        if scope := current_scope():
            scope.hear(event, args)
        for watch in _watching:
            watch.hear(event, args)

    sys.addaudithook(hook)
