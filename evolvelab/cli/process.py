"""The process around a command: its signals, its standard output, and its end."""

import atexit
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import TextIO

_SECONDS_OF_GRACE = 3.0
_SECONDS_DEAF = 10.0
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_whole = threading.Event()


@contextmanager
def whole_process() -> Iterator[None]:
    """For a command after which the process ends. It then does end, whatever threads a user's agent has left."""
    status = 1

    def leave() -> None:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):
                stream.flush()
        os._exit(status)

    def leave_before_teardown() -> None:
        """Tearing the interpreter down under a thread that is in native code aborts the process."""
        if threading.active_count() > 1:
            leave()

    _whole.set()
    atexit.register(leave_before_teardown)  # the first to be registered is the last to run
    try:
        yield
        status = 0
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
        raise
    finally:
        if threading.active_count() > 1:
            with suppress(OSError, ValueError):
                sys.stdout.flush()
            _later(_SECONDS_OF_GRACE, atexit._run_exitfuncs)
            _later(2 * _SECONDS_OF_GRACE, lambda: os._exit(status))


def _later(seconds: float, work: Callable[[], None]) -> None:
    timer = threading.Timer(seconds, work)
    timer.daemon = True
    timer.start()


@contextmanager
def result_stream() -> Iterator[TextIO]:
    """Standard output, for a result alone. What a timed-out agent prints later goes to standard error, to the end."""
    if not _whole.is_set():
        yield sys.stdout
        return
    sys.stdout.flush()
    with os.fdopen(os.dup(1), "w", encoding=sys.stdout.encoding, errors="backslashreplace") as stream:
        os.dup2(2, 1)
        yield stream


@contextmanager
def stoppable() -> Iterator[None]:
    """A scheduler's SIGTERM is a Ctrl-C. Repeats are ignored for a while, so that they cannot spoil the stop."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    deaf_until = 0.0

    def interrupt(*_: object) -> None:
        nonlocal deaf_until
        if time.monotonic() >= deaf_until:
            deaf_until = time.monotonic() + _SECONDS_DEAF
            raise KeyboardInterrupt

    before = [signal.signal(number, interrupt) for number in _STOP_SIGNALS]
    try:
        yield
    finally:
        for number, handler in zip(_STOP_SIGNALS, before, strict=True):
            signal.signal(number, signal.SIG_IGN if _whole.is_set() else handler)


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Inside, standard output goes to standard error: from every thread, from C code and from child processes."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()  # what came through a reference to the stream that was taken earlier
        os.dup2(kept, 1)
        os.close(kept)
