"""`evolvelab compare`: fixed designs side by side."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from evolvelab.cli import options
from evolvelab.cli.running import run_new

if TYPE_CHECKING:
    from evolvelab.evolver.planning.options import Options
    from evolvelab.evolver.planning.settings import Settings


@options.takes(options.EVERY_PANEL)
def compare(
    benchmark: options.Benchmark = "workflows",
    *,
    providers: Annotated[
        list[str] | None,
        Option("--provider", metavar="PROVIDER", help="A name, a genotype file or file.py:Class. Repeatable."),
    ] = None,
    folds: Annotated[
        int | None, Option("--folds", metavar="K", min=2, help="Cross-fit, so that every task is tested once.")
    ] = None,
    online: Annotated[bool, Option("--online", help="Go on learning during the test, score first.")] = False,
    dry_run: options.DryRun = False,
    wandb: options.Wandb = None,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Put memory designs side by side on one split, always with `none`."""

    def settings(chosen: "Options") -> "Settings":
        from evolvelab.evolver.compare import compare_settings

        return compare_settings(
            chosen.manifest(benchmark), chosen, providers=providers or (), folds=folds, online=online
        )

    run_new(settings, given, dry_run=dry_run, wandb=wandb, as_json=as_json)
