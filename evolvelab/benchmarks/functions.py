"""Tools written as plain functions of a world and text arguments."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from inspect import getdoc, signature
from typing import Any, get_args

from evolvelab.core.errors import Refused
from evolvelab.core.tasks import Tool

Apps = Mapping[str, Iterable[Callable[..., Any]]]


@dataclass(frozen=True)
class Function:
    tool: Tool
    run: Callable[..., Any]

    def check_names(self, arguments: Mapping[str, Any]) -> None:
        for name in arguments:
            if name not in self.tool.parameters:
                raise Refused(f"There is no argument {name}. The arguments are: {', '.join(self.tool.parameters)}.")


def functions_of(apps: Apps) -> dict[str, Function]:
    """Each function as the tool `app.function`, described by its docstring.

    Its first parameter is the world. The others are text, unless `Annotated` with more of a JSON schema.
    """
    functions = {}
    for app, runs in apps.items():
        for run in runs:
            parameters = list(signature(run).parameters.values())[1:]
            schemas = {p.name: _schema(p.annotation) for p in parameters}
            required = tuple(p.name for p in parameters if p.default is p.empty)
            tool = Tool(f"{app}.{run.__name__}", " ".join((getdoc(run) or "").split()), schemas, required)
            functions[tool.name] = Function(tool, run)
    return functions


def _schema(annotation: Any) -> dict[str, Any]:
    return {"type": "string", **next((note for note in get_args(annotation) if isinstance(note, dict)), {})}
