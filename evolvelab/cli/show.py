"""`evolvelab show`: a run's result, and what lies behind it."""

import sys
from typing import Annotated

from typer import Option

from evolvelab.cli import options
from evolvelab.core.errors import InputError

_PAGE, _NARROW = "In place of the result", "Narrowing"
_PRIVATE = "This benchmark's publisher forbids sharing its tasks' text. Keep this page to yourself."


def show(
    run: options.Run,
    arms: Annotated[
        bool, Option("--arms", help="Every figure of every arm of the test.", rich_help_panel=_PAGE)
    ] = False,
    generations: Annotated[
        bool,
        Option("--generations", help="Each diagnosis, edit and ranking, and the family tree.", rich_help_panel=_PAGE),
    ] = False,
    candidate: Annotated[
        str | None, Option(metavar="ID", help="One candidate's genotype, diagnosis and scores.", rich_help_panel=_PAGE)
    ] = None,
    memory: Annotated[bool, Option("--memory", help="What a tested memory holds.", rich_help_panel=_PAGE)] = False,
    flips: Annotated[
        bool,
        Option(
            "--flips", help="The test tasks that a memory won or lost, and what it recalled.", rich_help_panel=_PAGE
        ),
    ] = False,
    task: Annotated[
        str | None, Option(metavar="ID", help="One task's episodes, with recalls and steps.", rich_help_panel=_PAGE)
    ] = None,
    csv: Annotated[
        str | None,
        Option(
            metavar="TABLE",
            help="A table as CSV: arms, candidates, generations, episodes, transfers or ablations.",
            rich_help_panel=_PAGE,
        ),
    ] = None,
    arm: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The arm for --memory, --flips or --task, if not the champion.",
            rich_help_panel=_NARROW,
        ),
    ] = None,
    against: Annotated[
        str | None, Option(metavar="NAME", help="The other arm for --flips, if not none.", rich_help_panel=_NARROW)
    ] = None,
    limit: Annotated[
        int, Option(min=1, metavar="N", help="The most records, flips or episodes to list.", rich_help_panel=_NARROW)
    ] = 10,
    as_json: options.Json = False,
) -> None:
    """Show a run's result, or its generations, candidates, memories and episodes."""
    from evolvelab.cli.output import console, print_json
    from evolvelab.journal.entries import Run
    from evolvelab.journal.journal import Journal
    from evolvelab.views.tables import table, to_csv
    from evolvelab.views.terminal.pages.episodes import task_page
    from evolvelab.views.terminal.pages.exam import arms_page, flips_page, memory_page
    from evolvelab.views.terminal.pages.search import candidate_page, generations_page
    from evolvelab.views.terminal.summary import summary

    page = _chosen(
        arms=arms,
        generations=generations,
        candidate=candidate,
        memory=memory,
        flips=flips,
        task=task,
        csv=csv,
        json=as_json,
    )
    if arm is not None and page not in ("memory", "flips", "task"):
        raise InputError("--arm goes with --memory, --flips or --task. For one design, use --candidate.")
    if against is not None and page != "flips":
        raise InputError("--against goes with --flips.")
    with Journal(run) as journal:
        if as_json:
            print_json(journal.result().model_dump(mode="json"))
        elif csv is not None:
            sys.stdout.write(to_csv(table(journal, csv)))
        else:
            pages = {
                "result": lambda: summary(journal),
                "arms": lambda: arms_page(journal),
                "generations": lambda: generations_page(journal),
                "candidate": lambda: candidate_page(journal, candidate or ""),
                "memory": lambda: memory_page(journal, arm, limit=limit),
                "flips": lambda: flips_page(journal, arm, against or "none", limit=limit),
                "task": lambda: task_page(journal, task or "", arm, limit=limit),
            }
            console().print(pages[page]())
            if journal.need(Run).private and page not in ("result", "arms"):
                console(stderr=True).print(_PRIVATE, style="yellow")


def _chosen(**given: bool | str | None) -> str:
    pages = [name for name, value in given.items() if value not in (None, False)]
    if len(pages) > 1:
        raise InputError(f"--{pages[0]} and --{pages[1]} each ask for a different output. Give one of them.")
    return pages[0] if pages else "result"
