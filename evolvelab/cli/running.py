"""What the commands that run episodes have in common: set up under a bar, show the run, print its result."""

import re
import signal
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from evolvelab.core.errors import InputError, Stopped

if TYPE_CHECKING:
    from evolvelab.core.models import OnProgress
    from evolvelab.evolver.lab import Lab
    from evolvelab.evolver.options import LimitOptions, Options
    from evolvelab.evolver.settings import Settings

Given = TypeVar("Given", bound="LimitOptions")


def run_new(
    settings: "Callable[[Options], Settings]",
    given: Mapping[str, Any],
    *,
    dry_run: bool,
    wandb: str | None,
    as_json: bool,
) -> None:
    def begin(progress: "OnProgress") -> "Lab":
        from evolvelab.evolver.options import Options
        from evolvelab.evolver.runs import start

        options = read_options(Options, given)
        return start(settings(options), options.out, progress=progress)

    if dry_run:
        from evolvelab.evolver.options import Options

        print_estimate(lambda: settings(read_options(Options, given)), as_json=as_json)
    else:
        run(begin, wandb=wandb, as_json=as_json)


def run(begin: "Callable[[OnProgress], Lab]", *, wandb: str | None, as_json: bool) -> None:
    from evolvelab.cli.output import console
    from evolvelab.cli.user_output import prints_to_stderr
    from evolvelab.core.plugins import require
    from evolvelab.views.progress import progress_bar

    screen, stop = console(stderr=True), None
    with prints_to_stderr():
        with progress_bar("Getting ready", screen) as progress:
            from evolvelab.api.driving import drive

            if wandb:
                require("wandb", "wandb")
            lab = begin(progress)
        previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # as a scheduler's stop is a Ctrl-C
        try:
            drive(lab, screen)
        except Stopped as error:
            stop = error
        finally:
            signal.signal(signal.SIGTERM, previous)
    _print_result(lab, wandb=wandb, as_json=as_json)
    if stop:
        raise stop


def print_estimate(settings: "Callable[[], Settings]", *, as_json: bool) -> None:
    from evolvelab.cli.output import console, print_json
    from evolvelab.cli.user_output import prints_to_stderr
    from evolvelab.evolver.estimate import estimate
    from evolvelab.evolver.preparation import prepare
    from evolvelab.views.terminal.summary import estimate_view

    with prints_to_stderr():
        figures = estimate(prepare(settings(), {}))
    if as_json:
        print_json(figures.model_dump(mode="json"))
    else:
        console().print(estimate_view(figures))


def read_options(kind: type[Given], given: Mapping[str, Any]) -> Given:
    from evolvelab.core.files import validated

    try:
        return validated(kind, given, "--")
    except InputError as error:
        raise InputError(re.sub(r"--: (\w+)", lambda name: f"--{name[1].replace('_', '-')}", str(error))) from None


def _print_result(lab: "Lab", *, wandb: str | None, as_json: bool) -> None:
    from evolvelab.cli.output import console, print_json
    from evolvelab.cli.user_output import prints_to_stderr
    from evolvelab.journal.journal import Journal
    from evolvelab.views.terminal.summary import summary

    with Journal(lab.journal.folder) as journal:
        if as_json:
            print_json(journal.result().model_dump(mode="json"))
        else:
            console().print(summary(journal))
        if wandb:
            from evolvelab.views.wandb import log_run

            with prints_to_stderr():
                log_run(journal, wandb)
