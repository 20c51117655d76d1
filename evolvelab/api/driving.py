"""A run on a thread of its own, so that this one can show it and hear Ctrl-C."""

import shlex
from concurrent.futures import wait

from rich.console import Console

from evolvelab.core.errors import Stopped
from evolvelab.core.parallel import in_background
from evolvelab.evolver.lab import Lab
from evolvelab.evolver.runs import conduct, end
from evolvelab.views.terminal.live import follow

_SECONDS_TO_SETTLE = 2


def drive(lab: Lab, console: Console | None) -> None:
    """Raises `Stopped`, with the command that goes on, if the run ends early."""
    work = in_background(lambda: conduct(lab))
    try:
        try:
            if console:
                follow(lab.journal.folder, console, until=lambda: bool(wait([work], 0.05).done))
            work.result()
        except KeyboardInterrupt:
            end(lab, "stopped", "It was interrupted.")
            wait([work], _SECONDS_TO_SETTLE)
            raise Stopped("Interrupted.") from None
        finally:
            end(lab, "stopped", "Its display failed.")
    except Stopped as stop:
        resume = f"evolvelab resume {shlex.quote(str(lab.journal.folder))}"
        raise type(stop)(f"{stop}\nAll finished work is kept. Go on with: {resume}") from None
