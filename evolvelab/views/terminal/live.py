"""Following a run as it works."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from rich.console import Console

from evolvelab.views.terminal.dashboard import Dashboard
from evolvelab.views.terminal.log import Log
from evolvelab.views.terminal.screen import whole_screen
from evolvelab.views.terminal.state import Reader

SECONDS_BETWEEN_FRAMES = 0.5
_SECONDS_BETWEEN_CHECKS = 0.05


def follow(folder: Path, console: Console, *, until: Callable[[], bool]) -> None:
    """Show the dashboard, or log lines where it cannot be drawn, until `until()` is true."""
    reader = Reader(folder)
    with ExitStack() as stack:
        view = Dashboard(stack.enter_context(whole_screen(console)), folder) if _can_draw(console) else Log(console)
        due = 0.0
        while not until():
            if time.monotonic() >= due:
                view.show(reader.read())
                due = time.monotonic() + SECONDS_BETWEEN_FRAMES
            time.sleep(_SECONDS_BETWEEN_CHECKS)
        if isinstance(view, Log):
            view.show(reader.read(afresh=True))


def _can_draw(console: Console) -> bool:
    modern = not (console.is_dumb_terminal or console.legacy_windows or console.options.ascii_only)
    return console.is_terminal and modern
