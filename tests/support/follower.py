"""A stand-in for a capable model that follows what it recalls, under both agents. It knows no house rule.

It copies the recalled procedure whose request is most like its own, with its own request's values. With nothing to
copy, it tries the one tool whose name and description best match the request.
"""

import json
import re

from evolvelab.core.models import Reply
from evolvelab.core.tasks import Action, Tool
from evolvelab.core.transcript import read_action, write_action

_MEMORY = re.compile(r"<memory>\n(.*?)\n</memory>", re.DOTALL)
_CALL = re.compile(r"([\w.-]+\((?:\w+=.*)?\))(\nResult: refused)?")
_ROSTER = re.compile(r"^- ([\w.-]+)\(.*?\): (.*)$", re.MULTILINE)


def follow(prompt):
    """A `ScriptedModel` script."""
    actions = _decide(prompt.content, prompt.tools)
    return Reply(actions=tuple(actions)) if actions else Reply("Done.")


def follow_request(body):
    """The reply to an OpenAI-style request: text, or (tool name, arguments) pairs."""
    functions = [tool["function"] for tool in body.get("tools") or ()]
    schemas = [function.get("parameters", {}) for function in functions]
    tools = [
        Tool(
            function["name"], function.get("description", ""), schema.get("properties", {}), schema.get("required", ())
        )
        for function, schema in zip(functions, schemas, strict=True)
    ]
    return [(action.tool, dict(action.arguments)) for action in _decide(body["messages"], tools)] or "Done."


def _decide(messages, tools):
    if not tools:
        return []
    system = "\n".join(message["content"] for message in messages if message["role"] == "system")
    told = "\n".join(message["content"] for message in messages if message["role"] == "user")
    task = _MEMORY.sub("", told).partition("Task: ")[2].partition("\n")[0]
    request = system.partition("part of this request: ")[2].partition("\n")[0] or task
    examples = _examples("\n".join(_MEMORY.findall(told)))
    made = sum(len(message.get("tool_calls") or ()) for message in messages)
    if tools[0].name == "delegate":
        roster = [Tool(*line) for line in _ROSTER.findall(system)]
        plan = [_delegation(action) for action in _plan(request, examples, roster)]
    else:
        order = read_action(task.removeprefix("Call ")) if task.startswith("Call ") else None
        plan = [_filled(action, request, tools) for action in ([order] if order else _plan(request, examples, tools))]
    return plan[made : made + 1]


def _examples(recalled):
    """Each recalled request with its accepted calls."""
    blocks = (block.partition("\n") for block in re.split(r"^Task: ", recalled, flags=re.MULTILINE)[1:])
    return [
        (request, [action for call, refused in _CALL.findall(rest) if not refused and (action := read_action(call))])
        for request, _, rest in blocks
    ]


def _plan(request, examples, tools):
    """Calls without the arguments that must come from the request."""
    usable = [(query, [action for action in actions if _find(action.tool, tools)]) for query, actions in examples]
    usable = [example for example in usable if example[1]]
    if not usable:
        return [Action(max(tools, key=lambda tool: _likeness(request, f"{tool.name} {tool.description}")).name)]
    query, actions = max(reversed(usable), key=lambda example: _likeness(request, example[0]))
    return [
        Action(action.tool, {name: value for name, value in action.arguments.items() if not _mentions(query, value)})
        for action in actions
    ]


def _delegation(action):
    agent = action.tool.rpartition(".")[0] or "general"
    return Action("delegate", {"agent": agent, "subtask": f"Call {write_action(action)}"})


def _filled(action, request, tools):
    tool = _find(action.tool, tools) or tools[0]
    arguments = dict(action.arguments)
    for name in tool.required:
        options = tool.parameters[name].get("enum") or [request]
        arguments.setdefault(name, next((option for option in options if _mentions(request, option)), options[0]))
    return Action(tool.name, arguments)


def _find(name, tools):
    """An API's tool names have no dots."""
    return next((tool for tool in tools if _words(tool.name) == _words(name)), None)


def _mentions(text, value):
    return bool(re.search(rf"\b{re.escape(value if isinstance(value, str) else json.dumps(value))}\b", text))


def _words(text):
    return re.findall(r"[a-z0-9]+", text.lower())


def _likeness(one, other):
    first, second = set(_words(one)), set(_words(other))
    return len(first & second) / (len(first | second) or 1)
