"""Run a file's reader in another process, which is stopped at a limit on memory or time.

A small file can unpack to gigabytes inside a C library, where nothing else can interrupt it. One
process serves every file in turn, and is replaced only after it was stopped.
"""

import atexit
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from threading import Lock, Thread
from typing import Any, TypeVar

from harness.errors import InputError

MOST_MEMORY, MOST_SECONDS = 1_000_000_000, 10
# Not multiprocessing, which runs the user's script again and cannot start from a pool's worker.
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"
_Result = TypeVar("_Result")
# Each by its owner's process id, so that a fork does not share its parent's.
_workers: dict[int, Any] = {}
_locks: dict[int, Lock] = {}


def bounded(read: Callable[..., _Result], *arguments: Any, seconds: int = MOST_SECONDS) -> _Result:
    """What `read(*arguments)` returns or raises, or an InputError past a limit.

    `read` is a module's own function. Give it bytes or an absolute path, and name the file with
    `files.naming`. The seconds are the processor's, so a busy machine refuses no more files.
    """
    import psutil

    request, owner = pickle.dumps((read, arguments)), os.getpid()
    with _locks.setdefault(owner, Lock()), ThreadPoolExecutor(1) as thread:
        if owner not in _workers or _workers[owner].poll() is not None:
            _stop()
            _workers[owner] = _start()
        worker = _workers[owner]
        try:
            deadline = _used(worker)[1] + seconds
            reply = thread.submit(_ask, worker, request)
            while not wait([reply], timeout=0.02).done:
                memory, spent = _used(worker)
                if memory > MOST_MEMORY:
                    raise MemoryError
                if spent > deadline:
                    raise InputError(f"the file is too slow to read: the limit is {seconds} s")
            result, error = reply.result()
        except (MemoryError, EOFError, OSError, pickle.UnpicklingError, psutil.Error):
            _stop()
            limit = f"the limit is {MOST_MEMORY:,} bytes of memory"
            raise InputError(f"the file is damaged, or too large to read: {limit}") from None
        except BaseException:
            _stop()
            raise
    if error:
        raise error
    return result  # type: ignore[no-any-return]


def _start() -> Any:
    import psutil

    # Ctrl-C is for the owner alone, and what a library prints as it dies is for nobody.
    return psutil.Popen(
        [sys.executable, "-c", _START, *map(os.path.abspath, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _family(worker: Any) -> list[Any]:
    """On Windows, a virtual environment's python.exe only launches the real one."""
    return [*worker.children(), worker] if os.name == "nt" else [worker]


def _used(worker: Any) -> tuple[int, float]:
    """Bytes of memory now, and seconds of the processor so far."""
    process = _family(worker)[0]
    times = process.cpu_times()
    return process.memory_info().rss, times.user + times.system


def _ask(worker: Any, request: bytes) -> Any:
    worker.stdin.write(request)
    worker.stdin.flush()
    return pickle.load(worker.stdout)


@atexit.register
def _stop() -> None:
    if worker := _workers.pop(os.getpid(), None):
        import psutil

        # Leaving the block closes its pipes and waits for it.
        with suppress(OSError), worker, suppress(psutil.Error):
            for process in _family(worker):
                process.kill()


def _serve() -> None:
    """Answer requests until the owner's end of the pipe closes."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    while True:
        read, arguments = pickle.load(sys.stdin.buffer)
        try:
            pickle.dump((read(*arguments), None), replies)
        except MemoryError:
            return
        except Exception as error:
            pickle.dump((None, error), replies)
        replies.flush()


def _end_with(owner: int) -> None:
    """An owner that was killed can no longer hold its worker to the limits."""
    while os.getppid() == owner:
        time.sleep(0.2)
    os._exit(1)
