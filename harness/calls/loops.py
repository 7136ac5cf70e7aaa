"""The event loops that buy. Each is lent to one purchase at a time, and keeps its connections."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

# By process id, as a fork has none of its parent's threads.
_idle: dict[int, list[asyncio.AbstractEventLoop]] = {}


def run_to_the_end(work: Coroutine[Any, Any, None], stop: Callable[[], None]) -> None:
    """Run the buying in another thread, and wait for it.

    So Ctrl-C never lands between a reply and its file, and the caller may have an event loop of its
    own running, as a notebook does. The first Ctrl-C calls `stop`, and lets the calls under way
    finish, as they are paid for. The second drops them.
    """
    idle = _idle.setdefault(os.getpid(), [])
    try:
        loop = idle.pop()
    except IndexError:
        loop = _new_loop()
    tasks: list[asyncio.Task[None]] = []
    ended = threading.Event()

    def begin() -> None:
        tasks.append(loop.create_task(work))
        tasks[0].add_done_callback(lambda _: ended.set())

    loop.call_soon_threadsafe(begin)
    interrupts = 0
    while not ended.is_set():
        try:
            ended.wait(0.2)
        except KeyboardInterrupt:
            interrupts += 1
            if interrupts == 1:
                loop.call_soon_threadsafe(stop)
                print("\nFinishing the calls under way; Ctrl-C again drops them.", file=sys.stderr)
            elif interrupts == 2:
                loop.call_soon_threadsafe(lambda: tasks[0].cancel())
            else:
                raise
    idle.append(loop)
    with suppress(asyncio.CancelledError):
        error = tasks[0].exception()
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if error:
            raise error


def _new_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()

    def run() -> None:
        while True:
            # These stop a loop. The task that raised one hands it to the purchase.
            with suppress(KeyboardInterrupt, SystemExit):
                loop.run_forever()

    threading.Thread(target=run, name="buying", daemon=True).start()
    return loop
