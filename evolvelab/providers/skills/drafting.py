"""A skill written by a capable model: what it is asked, and its reply as a program."""

import ast
import json
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field

from evolvelab.core.experience import Experience
from evolvelab.core.tasks import Tool
from evolvelab.core.transcript import clip
from evolvelab.providers.episodes import account
from evolvelab.providers.sandbox import SUBSET, CodeFailed, parse
from evolvelab.providers.skills.program import (
    CALL_TOOL,
    Form,
    Library,
    Macro,
    MacroStep,
    Program,
    check_name,
    parameter_schema,
)

_CHECK = """\
It is checked by a replay. Called with your `arguments`, it must take exactly the episode's actions, in their order, \
and is given the recorded results. Whatever the request supplied must be a parameter. Whatever the procedure always \
needs, even where the request never mentions it, must stay fixed."""

RULES: dict[Form, str] = {
    "code": f"""\
Write one Python function, with nothing beside it but imports. {_CHECK}
Call a tool by its name, with named arguments: `app.tool(argument=value)`. Where a name is not valid Python, write \
`{CALL_TOOL}("name", {{"argument": value}})`. A tool returns its result as a str, and raises RuntimeError if refused. \
Read values that came from a result out of that result. Return what the agent should see.
You may call the skills that are listed, by name. To correct or widen one of them, give your function its name.
{SUBSET}""",
    "macro": f"Write a shortcut: a list of the tools' own actions, with no code and no other shortcut. {_CHECK}",
}


class _Draft(BaseModel):
    description: str = Field(min_length=1, description="Which requests it serves and what it does, in a few sentences.")
    arguments: dict[str, Any] = Field({}, description="The value of each parameter in this episode.")


class CodeDraft(_Draft):
    code: str = Field(max_length=8000)

    def program(self, tools: Sequence[Tool], library: Library) -> Program:
        function = _only_function(self.code)
        names = [tool.name for tool in tools]
        check_name(function.name, names)
        signature = function.args
        if signature.vararg or signature.kwarg or signature.posonlyargs:
            raise CodeFailed("Give every parameter a name of its own, without `*args`, `**kwargs` or `/`.")
        defaults = [*[None] * (len(signature.args) - len(signature.defaults)), *signature.defaults]
        pairs = list(zip([*signature.args, *signature.kwonlyargs], [*defaults, *signature.kw_defaults], strict=True))
        read = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
        if unused := [each.arg for each, _ in pairs if each.arg not in read]:
            raise CodeFailed(f"The parameter {unused[0]} is never used.")
        uses = sorted((read & library.keys()) - {function.name, *(each.arg for each, _ in pairs)})
        callable_ = [*tools, *(library[name].tool for name in uses)]
        parameters = {
            each.arg: parameter_schema(
                callable_,
                _passed_as(each.arg, function, library),
                self.arguments.get(each.arg, getattr(default, "value", "")),
            )
            for each, default in pairs
        }
        return Program(
            name=function.name,
            description=clip(self.description, 1000),
            parameters=parameters,
            optional=tuple(each.arg for each, default in pairs if default),
            code=self.code.strip(),
            tools=tuple(names),
            uses=tuple(uses),
        )


class MacroDraft(_Draft):
    name: str
    precondition: str = Field("", description="What must hold before it is used.")
    steps: list[MacroStep]

    def program(self, tools: Sequence[Tool], library: Library) -> Program:
        check_name(self.name, [tool.name for tool in tools])
        uses: dict[str, list[tuple[str, str]]] = {}
        for step in self.steps:
            for argument, parameter in step.arguments_map.items():
                uses.setdefault(parameter, []).append((step.tool, argument))
        if unfit := [name for name in uses if not (name.isidentifier() and name.isascii())]:
            raise CodeFailed(f"{unfit[0]!r} is not a parameter's name. Put values that never vary under `fixed`.")
        condition = f" Precondition: {self.precondition}" if self.precondition else ""
        return Program(
            name=self.name,
            form="macro",
            description=clip(self.description + condition, 1000),
            parameters={name: parameter_schema(tools, uses[name], self.arguments.get(name)) for name in uses},
            code=Macro(steps=self.steps).model_dump_json(),
        )


def material(experience: Experience, shown: Sequence[Program], room: int) -> str:
    """What the model studies, in at most `room` characters. The episode has first claim on them."""
    tools = (f"{tool.name} {json.dumps(dict(tool.parameters))} {tool.description}" for tool in experience.tools)
    skills = (
        f"# {each.name}{'' if each.verified else ' (failed its replay; not callable)'}: {each.description}\n{each.code}"
        for each in shown
    )
    sections = [
        ("Tools", clip("\n".join(tools), room // 5)),
        ("Skills so far", clip("\n\n".join(skills), room // 5)),
        ("Episode", account(experience, room // 2)),
    ]
    return "\n\n".join(f"## {title}\n{text}" for title, text in sections if text)


def _only_function(code: str) -> ast.FunctionDef:
    rest = [node for node in parse(code).body if not isinstance(node, ast.Import | ast.ImportFrom)]
    if len(rest) != 1 or not isinstance(rest[0], ast.FunctionDef):
        raise CodeFailed("The code must be one function and its imports. Put helpers inside the function.")
    return rest[0]


def _passed_as(parameter: str, function: ast.FunctionDef, library: Library) -> list[tuple[str, str]]:
    """The (tool or skill, argument) pairs to which the parameter is handed as it is."""
    uses = []
    for call in (node for node in ast.walk(function) if isinstance(node, ast.Call)):
        name = ast.unparse(call.func)
        positional = zip(library[name].parameters, call.args, strict=False) if name in library else ()
        named = ((each.arg or "", each.value) for each in call.keywords)
        uses += [(name, argument) for argument, value in (*positional, *named) if ast.unparse(value) == parameter]
    return uses
