"""`evolvelab benchmarks`"""

from evolvelab.cli import options


def benchmarks(as_json: options.Json = False) -> None:
    """List the bundled benchmarks, and what each needs before it can run."""
    from dataclasses import asdict

    from rich.table import Column, Table

    from evolvelab.benchmarks.catalog import catalog
    from evolvelab.cli.output import console, print_json
    from evolvelab.views.text import plain

    entries = catalog()
    if as_json:
        print_json([{**asdict(entry), "ready": not entry.needs} for entry in entries])
        return
    columns = Column("Benchmark", no_wrap=True), Column("Tasks", overflow="fold"), Column("Needs", overflow="fold")
    table = Table(*columns, box=None, pad_edge=False)
    for entry in entries:
        needs = plain("\n".join(entry.needs), "yellow") if entry.needs else plain("ready", "green")
        table.add_row(plain(entry.name, "bold"), plain(entry.description), needs)
    console().print(table)
    console().print("\nA manifest or a task file of your own can stand wherever a name does.", style="dim")
