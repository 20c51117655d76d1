"""The options that say how to read and score a task file."""

from typing import Annotated, Any

from typer import Option


def _option(name: str, metavar: str, text: str) -> Any:
    return Option(name, metavar=metavar, help=text, rich_help_panel="Task file", show_default=False)


QueryColumn = Annotated[str | None, _option("--query-column", "NAME", "The column of requests.")]
AnswerColumn = Annotated[str | None, _option("--answer-column", "NAME", "The column of right answers.")]
IdColumn = Annotated[str | None, _option("--id-column", "NAME", "The column that names each task.")]
FamilyColumn = Annotated[str | None, _option("--family-column", "NAME", "The column with each task's kind.")]
Sheet = Annotated[str | None, _option("--sheet", "NAME", "The sheet of a workbook.")]
Scorer = Annotated[
    str | None,
    _option("--scorer", "SCORER", "match (default), exact, contains, numeric, judge, agent or file.py:function."),
]
Environment = Annotated[str | None, _option("--environment", "FILE:CLASS", "Your environment, with its tools.")]
