"""The line on which a remote episode asks the run for what only the run has.

Questions go through a queue on the scheduler and answers through `Client.run`, so the run opens no port of its own.
"""

import pickle
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cached_property
from threading import Lock
from typing import Any
from uuid import uuid4

from distributed import Queue, get_client, get_worker

from evolvelab.core import errors
from evolvelab.core.parallel import settle
from evolvelab.core.usage import charge, metered

_SECONDS_BETWEEN_CHECKS = 0.5
_awaited: dict[str, Future[bytes]] = {}


def sealed(work: Callable[[], object]) -> bytes:
    """What the work gives or raises, and what it was charged, ready to travel."""
    outcome: Future[object] = Future()
    with metered() as meter:
        settle(outcome, work)
    error = outcome.exception()
    return pickle.dumps((None, _portable(error), meter.usage) if error else (outcome.result(), None, meter.usage))


def opened(package: bytes) -> Any:
    """As if the work had been done here."""
    value, error, usage = pickle.loads(package)
    charge(usage)
    if error:
        raise error
    return value


def _portable(error: BaseException) -> Exception:
    """Our errors stay themselves. Any other is a fault, and may not survive pickling."""
    for kind in type(error).__mro__:
        if kind.__module__ == errors.__name__ and issubclass(kind, Exception):
            return kind(str(error))
    return RuntimeError("".join(traceback.format_exception(error)))


class Line:
    """The worker's end, for one episode. It is made on the task's own thread, and any thread may use it."""

    def __init__(self, name: str) -> None:
        self._name, self._worker, self._client = name, get_worker(), get_client()
        self._task = self._worker.get_current_task()
        self._opening = Lock()

    def ask(self, method: str, *arguments: object) -> Any:
        """Call a method of the run's `Desk`."""
        ticket = uuid4().hex
        reply = _awaited[ticket] = Future()
        try:
            self._check_wanted()
            with self._opening:
                queue = self._queue
            queue.put(pickle.dumps((self._worker.address, ticket, method, arguments)))
            package = self.result(reply)
        except OSError as error:
            raise errors.Outage(f"A worker lost its scheduler: {error}") from None
        finally:
            del _awaited[ticket]
        return opened(package)

    def result(self, future: Future[bytes]) -> bytes:
        """Wait for it, but only while the run still wants this episode."""
        while not wait([future], _SECONDS_BETWEEN_CHECKS).done:
            self._check_wanted()
        return future.result()

    def close(self) -> None:
        if "_queue" in vars(self):
            with suppress(OSError):
                self._queue.close()

    @cached_property
    def _queue(self) -> Any:
        return Queue(self._name, client=self._client)

    def _check_wanted(self) -> None:
        """A run that was killed never answers. Dask then cancels its tasks, which frees this thread."""
        task = self._worker.state.tasks.get(self._task)
        if task is None or task.state not in ("executing", "resumed") or self._worker.status.name.startswith("clos"):
            raise errors.Stopped("The run has ended.")


def answer(client: Any, desk: object, question: bytes) -> None:
    """The run's end. The worker would wait for ever, so it is tried until it takes the answer or is gone."""
    worker, ticket, method, arguments = pickle.loads(question)
    package = sealed(lambda: getattr(desk, method)(*arguments))
    while not client.run(_deliver, ticket, package, workers=[worker], on_error="ignore"):
        if worker not in client.nthreads():
            return
        time.sleep(_SECONDS_BETWEEN_CHECKS)


def _deliver(ticket: str, package: bytes) -> None:
    if (awaited := _awaited.get(ticket)) and not awaited.done():
        awaited.set_result(package)
