"""How a run ends: written down once, and with the command that resumes it."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evolvelab.core.errors import Stopped
from evolvelab.evolver.running.lab import Lab
from evolvelab.journal.entries import Status


def resume_command(folder: Path) -> str:
    return f"evolvelab resume {shlex.quote(str(folder))}"


@contextmanager
def resumable(folder: Path) -> Iterator[None]:
    """Whatever stops the block, Ctrl-C included, becomes `Stopped` with the command that goes on."""
    kept = f"All finished work is kept. Go on with: {resume_command(folder)}"
    try:
        yield
    except KeyboardInterrupt:
        raise Stopped(f"Interrupted.\n{kept}") from None
    except Stopped as stop:
        raise type(stop)(f"{stop}\n{kept}") from None


def end(lab: Lab, status: Status, reason: str = "", *, to_mend: bool = False) -> None:
    """Only the first ending counts. On a full disk it cannot be written, and the run still resumes."""
    with suppress(Stopped):
        for notice in lab.gateway.notices:
            lab.journal.note(notice)
        lab.tracker.end(status, reason, to_mend=to_mend)
    lab.close()
