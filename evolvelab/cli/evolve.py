"""`evolvelab evolve`: the main job."""

from typing import TYPE_CHECKING, Annotated, Any

from evolvelab.cli import options
from evolvelab.cli.running import run_new

if TYPE_CHECKING:
    from evolvelab.evolver.planning.options import Options
    from evolvelab.evolver.planning.settings import Settings


def _search(name: str, metavar: str, text: str, **bounds: Any) -> Any:
    return options.option(name, metavar, text, "Search", **bounds)


@options.takes(options.EVERY_PANEL)
def evolve(
    benchmark: options.Benchmark = "workflows",
    *,
    seeds: Annotated[
        list[str] | None, _search("--from", "PROVIDER", "A seed, in place of the recipe's. Repeatable.")
    ] = None,
    generations: Annotated[int | None, _search("--generations", "N", "Rounds of diagnosis and design.", min=0)] = None,
    survivors: Annotated[int | None, _search("--survivors", "K", "Parents kept in each generation.", min=1)] = None,
    children: Annotated[int | None, _search("--children", "S", "Children of each parent.", min=1)] = None,
    designer: Annotated[
        str | None, _search("--designer", "MODEL", "A model, rules or random. Default: --model.")
    ] = None,
    creativity: Annotated[
        float | None, _search("--creativity", "X", "How bold designs are. Default: 0.5.", min=0, max=1)
    ] = None,
    dry_run: options.DryRun = False,
    wandb: options.Wandb = None,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Search for the best memory, and test it against the controls."""

    def settings(chosen: "Options") -> "Settings":
        from evolvelab.evolver.evolve import evolve_settings

        return evolve_settings(
            chosen.manifest(benchmark),
            chosen,
            seeds=seeds or (),
            generations=generations,
            survivors=survivors,
            children=children,
            designer=designer,
            creativity=creativity,
        )

    run_new(settings, given, dry_run=dry_run, wandb=wandb, as_json=as_json)
