"""What every command prints through: results to standard output, all else to standard error."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn

from evolvelab.core.models import OnProgress
from evolvelab.views.text import plain, printable


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_json(document: object) -> None:
    sys.stdout.write(json.dumps(document, indent=2, allow_nan=False) + "\n")


def print_error(message: str) -> None:
    console(stderr=True).print(plain(message, "red"), soft_wrap=True)


@contextmanager
def progress_bar(first: str) -> Iterator[OnProgress]:
    """One bar for slow set-up work, or a line for each stage when not on a terminal."""
    screen = console(stderr=True)
    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn())
    with Progress(*columns, TimeElapsedColumn(), console=screen, transient=True, disable=not screen.is_terminal) as bar:

        def update(what: str, done: int, total: int | None) -> None:
            what = printable(what)
            if not bar.tasks or bar.tasks[0].description != what:
                for stage in bar.task_ids:
                    bar.remove_task(stage)
                bar.add_task(what, total=total)
                if not screen.is_terminal:
                    screen.print(what, soft_wrap=True)
            bar.update(bar.task_ids[0], completed=done, total=total)

        update(first, 0, None)
        yield update
