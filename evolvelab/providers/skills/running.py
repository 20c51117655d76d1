"""Running a skill: for an agent, and against a recording."""

import ast
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from evolvelab.core.errors import Refused
from evolvelab.core.memory import Skill
from evolvelab.core.tasks import Action, Step
from evolvelab.core.transcript import write_action
from evolvelab.providers.records import Record
from evolvelab.providers.sandbox import CodeFailed, parse, run_code
from evolvelab.providers.skills.program import CALL_TOOL, Library, Macro, Program, library_of

MAX_ACTIONS = 200
Act = Callable[[Action], str]


def as_skill(record: Record, library: Iterable[Record]) -> Skill:
    """A stored skill as a tool. `library` holds the skills that it may call."""
    program = Program.model_validate(record.fields)
    others = library_of(library) if program.uses else {}
    source = "\n\n".join(each.code for each in _linked(program, others)[0])
    return Skill(program.tool, source, partial(_run_for_agent, program, others))


def replay(program: Program, arguments: Mapping[str, Any], steps: Sequence[Step], library: Library) -> str:
    """What the skill returns when it is given the recorded observations. It must take just the recorded actions."""
    left = [(step.action, step.observation) for step in reversed(steps) if step.action]

    def act(action: Action) -> str:
        if not left:
            raise CodeFailed(f"It called {write_action(action)} after the last recorded action.")
        expected, observation = left.pop()
        if action != Action(expected.tool, json.loads(json.dumps(dict(expected.arguments), default=str))):
            raise CodeFailed(f"It called {write_action(action)} where the episode has {write_action(expected)}.")
        return observation

    result = _run(program, library, arguments, act)
    if left:
        raise CodeFailed(f"It ended without calling {write_action(left[-1][0])}.")
    return result


def _run_for_agent(program: Program, library: Library, arguments: Mapping[str, Any], act: Act) -> str:
    refusals: list[Refused] = []

    def watched(action: Action) -> str:
        try:
            return act(action)
        except Refused as refusal:
            refusals.append(refusal)
            raise

    try:
        return _run(program, library, arguments, watched)
    except CodeFailed as failure:
        if refusals and str(failure).startswith(f"RuntimeError: {str(refusals[-1])[:100]}"):
            raise refusals[-1] from failure  # in the environment's own words, as if the agent had acted itself
        raise Refused(f"{program.name} failed. {failure}") from failure


def _run(program: Program, library: Library, arguments: Mapping[str, Any], act: Act) -> str:
    if not set(program.tool.required) <= set(arguments) <= set(program.parameters):
        raise CodeFailed(f"It takes ({', '.join(program.parameters)}), and was given ({', '.join(arguments)}).")
    observations = [""]

    def call_tool(name: Any, arguments: Any) -> str:
        if not isinstance(name, str) or not isinstance(arguments, dict):
            raise CodeFailed(f"{CALL_TOOL} takes a tool's name and a dict of arguments.")
        observations.append(act(Action(name, arguments)))
        return observations[-1]

    if program.form == "macro":
        for step in Macro.model_validate_json(program.code).steps:
            call_tool(step.tool, step.fixed | {name: arguments[source] for name, source in step.arguments_map.items()})
        return observations[-1]
    programs, missing = _linked(program, library)
    if missing:
        raise CodeFailed(f"It calls the skill {missing[0]}, which is no longer available.")
    code = "\n\n".join(_with_host_calls(each.code, each.tools) for each in programs)
    result = run_code(code, program.name, arguments, host={CALL_TOOL: call_tool}, caps={CALL_TOOL: MAX_ACTIONS})
    if result is None:
        return observations[-1]
    return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)


def _linked(program: Program, library: Library) -> tuple[list[Program], list[str]]:
    """The program and all the skills that it may come to call, then the names of those that are gone or hidden."""
    found, missing, wanted = {program.name: program}, [], list(program.uses)
    while wanted:
        name = wanted.pop(0)
        if name in found:
            continue
        if name in library and library[name].verified:
            found[name] = library[name]
            wanted += library[name].uses
        else:
            missing.append(name)
    return list(found.values()), missing


@lru_cache(maxsize=256)
def _with_host_calls(code: str, tools: tuple[str, ...]) -> str:
    return ast.unparse(_ToolCalls(tools).visit(parse(code)))


class _ToolCalls(ast.NodeTransformer):
    """Turns `mail.send(to=x)` into a call to the host, so that a parameter may be named like an app."""

    def __init__(self, tools: Sequence[str]) -> None:
        self._tools = tools

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        name = ast.unparse(node.func)
        if name not in self._tools:
            return node
        if node.args:
            raise CodeFailed(f"Give the arguments of {name} by name.")
        keys: list[ast.expr | None] = [ast.Constant(each.arg) if each.arg else None for each in node.keywords]
        arguments = ast.Dict(keys, [each.value for each in node.keywords])
        return ast.Call(ast.Name(CALL_TOOL), [ast.Constant(name), arguments], [])
