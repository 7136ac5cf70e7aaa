"""Run one function over many batches in other processes: this machine's, or a Dask cluster's.

`prepare` makes the function, once in each worker. Results come in the batches' order, and only a
few batches are out at a time, so memory stays flat.
"""

import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Thread
from typing import Any, TypeVar

from harness.errors import InputError

Batch = TypeVar("Batch")
Result = TypeVar("Result")

_BATCHES_A_WORKER = 3
_SECONDS_TO_CONNECT = 10

# The function of this worker process.
_function: Callable[[Any], Any]


def _in_order(
    submit: Callable[[Batch], Any], batches: Iterable[Batch], workers: Callable[[], int]
) -> Iterator[tuple[Batch, Any]]:
    waiting: deque[tuple[Batch, Any]] = deque()

    def oldest() -> tuple[Batch, Any]:
        batch, future = waiting.popleft()
        return batch, future.result()

    for batch in batches:
        waiting.append((batch, submit(batch)))
        if len(waiting) > _BATCHES_A_WORKER * workers():
            yield oldest()
    while waiting:
        yield oldest()


def in_processes(
    jobs: int, prepare: Callable[[], Callable[[Batch], Result]], batches: Iterable[Batch]
) -> Iterator[tuple[Batch, Result]]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    # A fork would share the connections that a kit had opened.
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), _start, (prepare,))
    try:
        yield from _in_order(lambda batch: pool.submit(_call, batch), batches, lambda: jobs)
    except BrokenExecutor:
        raise InputError("a worker process died; run again with --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(prepare: Callable[[], Callable[[Any], Any]]) -> None:
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    global _function
    Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # What a kit prints must not land in the middle of a row.
    _function = prepare()


def _call(batch: Any) -> Any:
    return _function(batch)


def on_dask(
    address: str, prepare: Callable[[], Callable[[Batch], Result]], batches: Iterable[Batch]
) -> Iterator[tuple[Batch, Result]]:
    """Dask gives a lost worker's batches to another, so the function may see one twice."""
    with _connected(address) as client:
        if not client.nthreads():
            print(f"Waiting for a worker to join {address}", file=sys.stderr, flush=True)
        # As a task it is made again if its workers die, which scattered data would not be.
        function = client.submit(prepare, pure=False)
        if error := function.exception():
            raise InputError(
                f"a worker cannot load the arm ({type(error).__name__}: {error}); each needs this "
                "version of pytest-floors, and any module of your own"
            )

        def submit(batch: Batch) -> Any:
            # Dask would search a list for tasks, item by item. It leaves bytes alone.
            return client.submit(_call_pickled, function, pickle.dumps(batch), pure=False)

        def threads() -> int:
            return sum(client.nthreads().values())

        for batch, result in _in_order(submit, batches, threads):
            yield batch, pickle.loads(result)


def _call_pickled(function: Callable[[Any], Any], batch: bytes) -> bytes:
    return pickle.dumps(function(pickle.loads(batch)))


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    from concurrent.futures import CancelledError

    try:
        from dask import config
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError
    except ImportError:
        raise InputError("to use --dask, install pytest-floors[dask]") from None
    try:
        # Else the client keeps its last 1,000 messages for debugging, each with its batch.
        with config.set({"distributed.admin.low-level-log-length": 0}):
            client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            yield client
        except KilledWorker:
            raise InputError("one batch killed several workers in turn; see their logs") from None
        except (CancelledError, ClosedClientError, CommClosedError):
            raise InputError(f"the Dask scheduler at {address} was lost") from None
