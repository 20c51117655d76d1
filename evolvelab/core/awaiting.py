"""The one event loop on which the user's async code runs, so that a client shared between calls stays valid."""

import asyncio
import inspect
from collections.abc import Awaitable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from threading import Lock, Thread
from typing import Any

_STARTING = Lock()


def awaited(value: Any) -> Any:
    """The value, or its result if it must be awaited. The caller may be inside another running loop."""
    if not inspect.isawaitable(value):
        return value
    with _STARTING:
        loop = _loop()
    outcome: Future[Any] = Future()
    asyncio.run_coroutine_threadsafe(_settle(outcome, value), loop)
    return outcome.result()


async def _settle(outcome: Future[Any], work: Awaitable[Any]) -> None:
    try:
        outcome.set_result(await work)
    except BaseException as error:  # noqa: BLE001 (raised again by Future.result)
        outcome.set_exception(error)


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(256))  # the default would cap concurrency at the number of cores

    def run() -> None:
        while True:
            # asyncio lets these out of a task and stops. Whoever awaits that task still gets them.
            with suppress(SystemExit, KeyboardInterrupt):
                loop.run_forever()

    Thread(target=run, name="evolvelab-async", daemon=True).start()
    return loop
