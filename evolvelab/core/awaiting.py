"""The one event loop on which the user's async code runs, so that a client shared between calls stays valid."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from threading import Lock, Thread
from typing import Any

from evolvelab.core.parallel import settle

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


class _DaemonThreads(ThreadPoolExecutor):
    """For `asyncio.to_thread`. The default caps concurrency by the cores, and a hung call keeps the process alive."""

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()
        Thread(target=settle, args=(future, partial(work, *arguments, **named)), daemon=True).start()
        return future


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_default_executor(_DaemonThreads())

    def run() -> None:
        while True:
            # asyncio lets these out of a task and stops. Whoever awaits that task still gets them.
            with suppress(SystemExit, KeyboardInterrupt):
                loop.run_forever()

    Thread(target=run, name="evolvelab-async", daemon=True).start()
    return loop
