"""The whole terminal, lent to the dashboard and given back as it was."""

import io
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import copy
from tempfile import TemporaryFile
from typing import IO

from rich.console import Console
from rich.text import Text

_FRAMES_BETWEEN_REPAINTS = 8
"""Typed keys are echoed onto the screen, so now and then every line is painted."""


class Screen:
    def __init__(self, console: Console, held: IO[bytes] | None) -> None:
        self._console, self._held = console, held
        self._painted: Sequence[Text] = []
        self._frames = 0

    def size(self) -> tuple[int, int]:
        if self._held:  # rich asks the standard streams, which lead elsewhere now
            columns, lines = os.get_terminal_size(self._console.file.fileno())
            self._console.size = (columns or 80, lines or 24)
        return self._console.size

    def last_printed(self) -> str:
        """The latest line of what is being held back."""
        if not self._held:
            return ""
        descriptor = self._held.fileno()
        tail = os.pread(descriptor, 2000, max(0, os.fstat(descriptor).st_size - 2000))
        return "".join(tail.decode(errors="replace").strip().splitlines()[-1:])

    def paint(self, lines: Sequence[Text]) -> None:
        """Each line is as wide as the screen. Only those that changed are sent."""
        self._frames += 1
        whole = self._frames % _FRAMES_BETWEEN_REPAINTS == 0 or len(lines) != len(self._painted)
        with self._console:
            for row, line in enumerate(lines):
                if whole or line != self._painted[row]:
                    self._console.update_screen_lines([list(line.render(self._console))], y=row)
        self._painted = lines


@contextmanager
def whole_screen(console: Console) -> Iterator[Screen]:
    """On the alternate screen. What anything else prints meanwhile is held back, and printed afterwards."""
    with ExitStack() as stack:
        held = None
        if streams := _streams_shared_with(console):
            terminal = stack.enter_context(
                os.fdopen(os.dup(console.file.fileno()), "w", encoding=console.encoding, errors="replace")
            )
            held = stack.enter_context(_holding_back(streams))
            console = copy(console)
            console.file = terminal
        stack.enter_context(console.screen())
        yield Screen(console, held)


def _streams_shared_with(console: Console) -> list[int]:
    try:
        own = console.file.fileno()
    except io.UnsupportedOperation:
        return []
    if os.name != "posix" or not os.isatty(own):
        return []
    return [stream for stream in (1, 2) if os.isatty(stream) and os.path.sameopenfile(stream, own)]


@contextmanager
def _holding_back(streams: Sequence[int]) -> Iterator[IO[bytes]]:
    """By descriptor, which also catches loggers, C code and child processes."""
    with TemporaryFile() as held:
        _flush()
        kept = {stream: os.dup(stream) for stream in streams}
        try:
            for stream in streams:
                os.dup2(held.fileno(), stream)
            yield held
        finally:
            _flush()
            for stream, original in kept.items():
                os.dup2(original, stream)
                os.close(original)
            held.seek(0)
            with os.fdopen(streams[-1], "wb", closefd=False) as terminal:
                shutil.copyfileobj(held, terminal)


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
