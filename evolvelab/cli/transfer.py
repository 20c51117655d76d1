"""`evolvelab transfer`: a champion away from home."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from evolvelab.cli import options
from evolvelab.cli.run_options import SHARED, DryRun, Wandb, takes
from evolvelab.cli.running import run_new

if TYPE_CHECKING:
    from evolvelab.evolver.planning.options import Options
    from evolvelab.evolver.planning.settings import Settings


def _target(name: str, metavar: str, text: str) -> Any:
    return Option(name, metavar=metavar, help=f"{text} Repeatable.", rich_help_panel="Targets", show_default=False)


@takes(SHARED)
def transfer(
    run: options.Run,
    *,
    to: Annotated[list[str] | None, _target("--to", "BENCHMARK", "Another benchmark.")] = None,
    model: Annotated[list[str] | None, _target("--model", "MODEL", "Another model.")] = None,
    agent: Annotated[list[str] | None, _target("--agent", "AGENT", "Another agent.")] = None,
    carry: Annotated[
        Literal["architecture", "content"],
        Option(help="Learn afresh there, or bring the frozen memory along.", rich_help_panel="Targets"),
    ] = "architecture",
    dry_run: DryRun = False,
    wandb: Wandb = None,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Take a run's champion to every combination of other benchmarks, models and agents."""

    def settings(chosen: "Options") -> "Settings":
        from evolvelab.evolver.transfer import transfer_settings

        return transfer_settings(run, chosen, to=to or (), models=model or (), agents=agent or (), carry=carry)

    run_new(settings, given, dry_run=dry_run, wandb=wandb, as_json=as_json)
