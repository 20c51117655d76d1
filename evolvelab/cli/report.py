"""`evolvelab report`: a run as one page, and as tables."""

from pathlib import Path
from typing import Annotated

from typer import Option

from evolvelab.cli import options

To = Annotated[Path | None, Option("--to", metavar="FILE", help="Where to write it, in place of RUN/report.html.")]
IncludePrivate = Annotated[
    bool, Option("--include-private", help="Keep the text of tasks that may not be shared, such as GAIA's.")
]
Csv = Annotated[Path | None, Option("--csv", metavar="DIR", help="Also write the run's tables there.")]


def report(
    run: options.Run,
    to: To = None,
    include_private: IncludePrivate = False,
    csv: Csv = None,
    wandb: options.Wandb = None,
    as_json: options.Json = False,
) -> None:
    """Write a run as one HTML page that works offline."""
    from evolvelab.cli.output import print_json, print_text, print_warning
    from evolvelab.journal.entries import Run
    from evolvelab.journal.journal import Journal
    from evolvelab.views.report import write_report
    from evolvelab.views.tables import write_csv
    from evolvelab.views.wandb import log_run

    with Journal(run.expanduser()) as journal:
        warnings = [_privacy_warning(include_private)] if journal.need(Run).private else []
        for warning in warnings:
            print_warning(warning)
        page = write_report(journal, to, include_private=include_private)
        files = write_csv(journal, csv.expanduser(), include_private=include_private) if csv else []
        logged = log_run(journal, wandb) if wandb else None
    if as_json:
        print_json(
            {"format": 1, "report": str(page), "csv": list(map(str, files)), "wandb": logged, "warnings": warnings}
        )
        return
    for line in (*(f"Wrote {path}" for path in (page, *files)), *([f"Logged to {logged}"] if logged else [])):
        print_text(line)


def _privacy_warning(included: bool) -> str:
    if included:
        return "This benchmark's tasks may not be shared, and the report holds their text. Keep it to yourself."
    return "This benchmark's tasks may not be shared, so all that could quote them is left out. See --include-private."
