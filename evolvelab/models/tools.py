"""Tools and actions in the form that OpenAI-style APIs take."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from evolvelab.core.digest import digest
from evolvelab.core.models import Message
from evolvelab.core.tasks import Action, Tool
from evolvelab.models.structured import read_json


@lru_cache(maxsize=1024)
def wire_name(name: str) -> str:
    """`mail.send` as `mail__send`. A name for which that is illegal or ambiguous gets a digest, so none collide."""
    plain = name.replace(".", "__")
    if re.fullmatch(r"[A-Za-z_][\w-]{0,63}", plain, re.ASCII) and plain.replace("__", ".") == name:
        return plain
    return f"_{re.sub(r'[^A-Za-z0-9_-]', '_', plain)[:54]}_{digest(name)[:8]}"


def write_tool(tool: Tool) -> dict[str, Any]:
    properties = {name: dict(schema) for name, schema in tool.parameters.items()}
    parameters = {"type": "object", "properties": properties, "required": list(tool.required)}
    function = {"name": wire_name(tool.name), "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function}


def write_message(message: Message) -> dict[str, Any]:
    written = dict(message)
    if calls := message.get("tool_calls"):
        written["tool_calls"] = [
            {**call, "function": {**call["function"], "name": wire_name(call["function"]["name"])}} for call in calls
        ]
    if message.get("role") == "tool" and "name" in message:
        written["name"] = wire_name(message["name"])
    return written


def read_action(name: str, arguments: str | None, tools: Sequence[Tool]) -> Action:
    tool = next((tool.name for tool in tools if wire_name(tool.name) == name), name)
    if (arguments or "").strip() in ("", "null"):
        return Action(tool)
    value = read_json(arguments or "")
    if isinstance(value, str):  # encoded twice
        value = read_json(value)
    # No environment has a tool of this name, so the step fails, and the refusal tells the model why.
    return Action(tool, value) if isinstance(value, dict) else Action(f"{tool} with unreadable arguments")
