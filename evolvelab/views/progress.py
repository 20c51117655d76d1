"""The bar for the slow work that comes before a run."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn

from evolvelab.core.models import OnProgress
from evolvelab.views.text import printable


@contextmanager
def progress_bar(first: str, screen: Console) -> Iterator[OnProgress]:
    """One bar for slow set-up work, or a line for each stage when not on a terminal."""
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
