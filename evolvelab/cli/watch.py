"""`evolvelab watch`: follow a run from another terminal."""

import time
from contextlib import suppress

import typer

from evolvelab.cli import options


def watch(run: options.Run, as_json: options.Json = False) -> None:
    """Follow a run that is at work elsewhere, and end on its result. Ctrl-C leaves the run alone."""
    from evolvelab.cli.output import console, print_json
    from evolvelab.journal.database import is_live
    from evolvelab.journal.entries import Run
    from evolvelab.journal.journal import Journal
    from evolvelab.views.terminal.live import follow
    from evolvelab.views.terminal.summary import summary

    with suppress(KeyboardInterrupt):
        with Journal(run) as journal:
            while is_live(run) and not journal.get(Run):  # it has only just begun
                time.sleep(0.1)
        if is_live(run):
            follow(run, console(stderr=True), until=lambda: not is_live(run))
    with Journal(run) as journal:
        if as_json:
            print_json(journal.result().model_dump(mode="json"))
        else:
            console().print(summary(journal))
        raise typer.Exit({"stopped": 3, "failed": 1}.get(journal.progress().status, 0))
