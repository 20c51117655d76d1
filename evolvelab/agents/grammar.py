"""GBNF for one line of a transcript, so that a small model can only write a well-formed action or an ending."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from evolvelab.core.tasks import Action, Tool
from evolvelab.core.transcript import ACTION, ANSWER, DONE, write_action

# Every repetition is bounded: a small model that starts to loop never stops by itself.
_MOST_ITEMS = 5
_RULES = r"""
string ::= "\"" ([^"\\\x00-\x1f] | "\\" ["\\n]){0,120} "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,11})
number ::= integer ("." [0-9]{1,6})?
boolean ::= "true" | "false"
scalar ::= string | number | boolean
answer ::= " " [^ \n] [^\n]{0,119}
"""
_SCALARS = {"string": "string", "integer": "integer", "number": "number", "boolean": "boolean", "null": '"null"'}


def grammar(root: str) -> str:
    return f"root ::= {root}{_RULES}"


def action_or_ending(action: str) -> str:
    return _either([f"{literal(ACTION + ' ')} {action}", literal(DONE), f"{literal(ANSWER)} answer"])


def any_name(tools: Sequence[Tool]) -> str:
    # The bracket tells a name from a longer one that starts with it.
    return _either(literal(f"{tool.name}(") for tool in tools)


def any_call(tools: Sequence[Tool], choices: Sequence[Action] | None, refused: Sequence[Action]) -> str:
    """A call of any tool. Where a tool's calls can be listed, those just refused are left out while others remain."""
    calls = []
    for tool in tools:
        listed = [choice for choice in choices or () if choice.tool == tool.name] or _every_call(tool)
        if not listed:
            calls.append(_call(tool))
        elif fresh := [write_action(action) for action in listed if action not in refused]:
            start = f"{tool.name}("
            calls.append(f"{literal(start)} {_either(literal(call.removeprefix(start)) for call in fresh)}")
    return _either(calls) if calls else any_call(tools, choices, ())


def literal(text: str) -> str:
    escaped = (f"\\x{ord(char):02x}" if char < " " else f"\\{char}" if char in '"\\' else char for char in text)
    return f'"{"".join(escaped)}"'


def _either(options: Iterable[str]) -> str:
    return f"({' | '.join(dict.fromkeys(options))})"


def _every_call(tool: Tool) -> list[Action]:
    if not tool.parameters:
        return [Action(tool.name)]
    (name, schema), *others = tool.parameters.items()
    if others or name not in tool.required:
        return []
    return [Action(tool.name, {name: value}) for value in schema.get("enum", ())]


def _call(tool: Tool) -> str:
    """The arguments in the tool's order, so that none can come twice. Any up to the first required one may lead."""
    written = {name: f"{literal(name + '=')} {_value(schema)}" for name, schema in tool.parameters.items()}
    later = [f'(", " {text})' + ("" if name in tool.required else "?") for name, text in written.items()]
    lists = []
    for place, (name, text) in enumerate(written.items(), 1):
        lists.append(" ".join([text, *later[place:]]))
        if name in tool.required:
            break
    return f'{literal(tool.name + "(")} {_either(lists)}{"" if tool.required else "?"} ")"'


def _listed(item: str) -> str:
    return f'({item} (", " {item}){{0,{_MOST_ITEMS - 1}}})?'


def _value(schema: Mapping[str, Any]) -> str:
    if values := [schema["const"]] if "const" in schema else schema.get("enum"):
        return _either(literal(json.dumps(value, ensure_ascii=False)) for value in values)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return _either(_value(option) for option in options)
    kind = schema.get("type")
    if isinstance(kind, list):
        return _either(_value({**schema, "type": one}) for one in kind)
    if kind == "array":
        return f'"[" {_listed(_value(schema.get("items") or {}))} "]"'
    if kind == "object":
        fields = [f"{literal(json.dumps(key) + ': ')} {_value(of)}" for key, of in schema.get("properties", {}).items()]
        members = ' ", " '.join(fields) or _listed('string ": " scalar')
        return f'"{{" {members} "}}"'
    return _SCALARS.get(str(kind), "scalar")
