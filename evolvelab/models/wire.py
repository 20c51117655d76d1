"""A prompt as litellm's arguments, and its response as a reply."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from evolvelab.core.models import Prompt, Reply, chat
from evolvelab.core.usage import Usage, estimate_tokens
from evolvelab.models.endpoint import Endpoint
from evolvelab.models.faults import Transient
from evolvelab.models.structured import schema_request
from evolvelab.models.tools import read_action, write_message, write_tool

REASONING_TOKENS = 8192
FRAMING_TOKENS = 600
"""The most that a provider adds to a prompt unasked, such as its instructions for tools."""

NOTICES = {
    "temperature": "does not take a temperature, so its replies are sampled and a new run may differ.",
    "stop": "does not take stop sequences, so its replies are cut here instead.",
    "response_format": "rejects JSON schemas, so they are put in the prompt.",
    "max_tokens": "takes its output limit as max_completion_tokens.",
    "reasoning": f"reasons before it answers, so each call may write {REASONING_TOKENS} more tokens.",
}
"""For each quirk, what the user is told. All but the last are named for the argument that was refused."""


@dataclass(frozen=True)
class Received:
    reply: Reply
    reasoned: bool = False


class Exchange:
    """One request as this endpoint takes it now, and the reading of its response."""

    def __init__(self, prompt: Prompt, endpoint: Endpoint, *, seed: int) -> None:
        self._prompt, self._endpoint = prompt, endpoint
        self.quirks = frozenset(endpoint.quirks)
        self.max_tokens = prompt.max_tokens + REASONING_TOKENS * ("reasoning" in self.quirks)
        self._continues = endpoint.local and isinstance(prompt.content, str)
        self.function = "text_completion" if self._continues else "completion"
        written = json.dumps(self._content() | self._settings(seed), ensure_ascii=False).encode(errors="replace")
        self.request: dict[str, Any] = json.loads(written)  # a copy for litellm to alter, with no lone surrogate
        self._size = len(written)
        self.most_tokens = self._size + FRAMING_TOKENS * bool(prompt.tools or prompt.schema), self.max_tokens

    def _content(self) -> dict[str, Any]:
        prompt = self._prompt
        if self._continues:
            return {"prompt": prompt.content}
        given = chat(prompt.content) if isinstance(prompt.content, str) else prompt.content
        messages = [write_message(message) for message in given]
        content: dict[str, Any] = {"messages": messages}
        if prompt.tools:
            content["tools"] = [write_tool(tool) for tool in prompt.tools]
        if prompt.schema is None or (prompt.grammar and self._endpoint.local):
            return content
        if "response_format" not in self.quirks:
            schema = {"name": "reply", "schema": _tight(prompt.schema) if self._endpoint.local else dict(prompt.schema)}
            content["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif messages[-1]["role"] == "user" and isinstance(messages[-1]["content"], str):
            messages[-1]["content"] += f"\n\n{schema_request(dict(prompt.schema))}"
        else:
            messages += map(dict, chat(schema_request(dict(prompt.schema))))
        return content

    def _settings(self, seed: int) -> dict[str, Any]:
        prompt = self._prompt
        limit = "max_completion_tokens" if "max_tokens" in self.quirks else "max_tokens"
        settings: dict[str, Any] = {limit: self.max_tokens}
        if "temperature" not in self.quirks:
            settings["temperature"] = prompt.temperature
        if prompt.stop and "stop" not in self.quirks:
            settings["stop"] = list(prompt.stop)
        if self._endpoint.local:
            settings["extra_body"] = extra = dict[str, Any](seed=seed)
            if prompt.grammar:
                extra["grammar"] = prompt.grammar
            elif self._continues and prompt.schema is not None:
                extra["json_schema"] = _tight(prompt.schema)
        return settings

    def read(self, response: Any) -> tuple[Received, Usage]:
        if not getattr(response, "choices", None):
            raise Transient("the response held no reply")
        choice = response.choices[0]
        message = None if self._continues else choice.message
        text = (choice.text if message is None else message.content) or ""
        calls = [call.function for call in getattr(message, "tool_calls", None) or ()]
        actions = tuple(read_action(call.name or "", call.arguments, self._prompt.tools) for call in calls)
        reply = Reply(self._trim(text), actions, choice.finish_reason in ("length", "content_filter"))
        counts = getattr(response, "usage", None)
        reasoning = getattr(message, "reasoning_content", None) or ""
        hidden = getattr(getattr(counts, "completion_tokens_details", None), "reasoning_tokens", None)
        written = reasoning + text + "".join(f"{call.name}{call.arguments}" for call in calls)
        return Received(reply, bool(reasoning or hidden or "<think>" in text)), self._usage(response, written)

    def _trim(self, text: str) -> str:
        last = self.request["messages"][-1] if "messages" in self.request else {}
        if self._endpoint.local and last.get("role") == "assistant":  # llama.cpp repeats a prefilled turn
            text = text.removeprefix(last.get("content") or "")
        for stop in self._prompt.stop:
            text = text.partition(stop)[0]
        return text

    def _usage(self, response: Any, written: str) -> Usage:
        counts = getattr(response, "usage", None)
        counted = getattr(counts, "prompt_tokens", 0), getattr(counts, "completion_tokens", 0)
        tokens = counted[0] or (self._size + 3) // 4, counted[1] or estimate_tokens(written)
        usd = self._endpoint.cost(*tokens)
        if usd is not None and all(counted):  # litellm knows the rates for cached and for long prompts
            usd = response._hidden_params.get("response_cost") or usd
        return Usage.of(*tokens, usd)


def _tight(schema: Mapping[str, Any]) -> dict[str, Any]:
    """For llama.cpp. Left free to, a small model adds white space or fields of its own until it is cut off."""

    def closed(node: dict[str, Any]) -> dict[str, Any]:
        return (
            {"additionalProperties": False, **node} if node.get("type") == "object" and "properties" in node else node
        )

    layout = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": ", "lenient": True}
    return {**json.loads(json.dumps(dict(schema)), object_hook=closed), "x-guidance": layout}
