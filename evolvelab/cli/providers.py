"""`evolvelab providers`"""

from typing import Annotated

from typer import Argument

from evolvelab.cli import options


def providers(
    name: Annotated[str | None, Argument(metavar="NAME", help="A provider or a genotype file to explain.")] = None,
    as_json: options.Json = False,
) -> None:
    """List the memory designs, or explain one slot by slot."""
    from evolvelab.cli.output import console, print_json
    from evolvelab.core.places import bundled_names
    from evolvelab.providers.genotype import read_genotype
    from evolvelab.providers.reference import explanation, overview
    from evolvelab.views.providers import design, library

    if name is None:
        designs = [overview(read_genotype(bundled)) for bundled in bundled_names("providers")]
    else:
        designs = [explanation(read_genotype(name))]
    if as_json:
        print_json(designs)
    else:
        console().print(library(designs) if name is None else design(designs[0]))
