"""`evolvelab resume`: go on where a run stopped."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from evolvelab.cli import options, running

if TYPE_CHECKING:
    from evolvelab.core.models import OnProgress
    from evolvelab.evolver.planning.settings import Settings
    from evolvelab.evolver.running.lab import Lab


@options.takes(options.LIMITS)
def resume(
    run: options.Run,
    *,
    generations: Annotated[
        int | None, Option("--generations", metavar="N", min=0, help="Go on to this many, even after the test.")
    ] = None,
    dry_run: options.DryRun = False,
    wandb: options.Wandb = None,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Go on with a run, paying for nothing twice. Limits stay as they were unless given."""

    def settings() -> "Settings":
        from evolvelab.evolver.planning.options import LimitOptions
        from evolvelab.evolver.planning.stored import resumed_settings
        from evolvelab.journal.journal import Journal

        with Journal(run) as journal:
            return resumed_settings(journal, running.read_options(LimitOptions, given), generations)

    def begin(progress: "OnProgress") -> "Lab":
        from evolvelab.evolver.planning.options import LimitOptions
        from evolvelab.evolver.running.start import reopen

        return reopen(run, running.read_options(LimitOptions, given), generations=generations, progress=progress)

    if dry_run:
        running.print_estimate(settings, as_json=as_json, resuming=run)
    else:
        running.run(begin, wandb=wandb, as_json=as_json)
