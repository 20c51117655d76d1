"""`evolvelab ablate`: what each change was worth."""

from typing import TYPE_CHECKING, Any

from evolvelab.cli import options
from evolvelab.cli.running import run_new

if TYPE_CHECKING:
    from evolvelab.evolver.planning.options import Options
    from evolvelab.evolver.planning.settings import Settings


@options.takes(options.MODELS | options.WORK | options.LIMITS)
def ablate(
    run: options.Run,
    *,
    dry_run: options.DryRun = False,
    wandb: options.Wandb = None,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Undo each of a champion's changes in turn, and try it with an empty store. Options default to the run's."""

    def settings(chosen: "Options") -> "Settings":
        from evolvelab.evolver.ablate import ablate_settings

        return ablate_settings(run, chosen)

    run_new(settings, given, dry_run=dry_run, wandb=wandb, as_json=as_json)
