"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Benchmark = Annotated[str, Argument(metavar="BENCHMARK", help="A name, a manifest or a task file.")]
Run = Annotated[Path, Argument(metavar="RUN", help="A run's folder.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document; progress goes to standard error.")]
Data = Annotated[
    Path | None, Option("--data", metavar="DIR", help="The benchmark's data, if you have it.", rich_help_panel="Work")
]
