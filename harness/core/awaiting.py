"""Let ordinary code call a user's function, whether or not it is async."""

from __future__ import annotations

import threading
from collections.abc import Awaitable
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import asyncio

_STARTING = threading.Lock()


def await_if_needed(value: Any) -> Any:
    """The value itself, or the result of one that must be awaited."""
    if type(value) is dict or not hasattr(type(value), "__await__"):  # The latter is slow.
        return value
    import asyncio

    with _STARTING:
        loop = _loop()
    result, error = asyncio.run_coroutine_threadsafe(_outcome(value), loop).result()
    if error is not None:
        raise error
    return result


async def _outcome(value: Awaitable[Any]) -> tuple[Any, BaseException | None]:
    try:
        return await value, None
    except BaseException as error:  # SystemExit would otherwise stop the loop for good.
        return None, error


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One loop for the process, since an async client belongs to the first loop that it meets.

    It has a thread of its own, since the caller may be inside a loop already, as in a notebook.
    """
    import asyncio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="async arms", daemon=True).start()
    return loop
