"""A language model as the other layers see it: cached, metered, and asked again when its reply is lost."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evolvelab.core.digest import digest
from evolvelab.core.errors import PromptTooLong
from evolvelab.core.models import Call, Prompt, Reply
from evolvelab.core.tasks import Action
from evolvelab.core.usage import Usage, charge
from evolvelab.models.calls import Calls, pack, unpack
from evolvelab.models.endpoint import Endpoint
from evolvelab.models.faults import Rejected
from evolvelab.models.local import is_small
from evolvelab.models.names import is_local
from evolvelab.models.secrets import redact
from evolvelab.models.sender import Sender
from evolvelab.models.wire import Exchange

MOST_ASKS = 6
"""How often a hosted model is asked before an empty or cut-off reply is taken to be its answer."""

_NO_REPLY = re.compile(r"content.?(policy|filter|management)|invalid_prompt|tool_use_failed|failed_generation", re.I)


@dataclass(frozen=True)
class Model:
    name: str
    purpose: str
    repeat: int
    calls: Calls
    sender: Sender
    endpoint: Callable[[], Endpoint]

    @cached_property
    def small(self) -> bool:
        return is_local(self.name) and is_small(self.name)

    def complete(self, prompt: Prompt) -> Reply:
        key = digest("reply", self.name, self.repeat, vars(prompt) | {"tools": [tool.key for tool in prompt.tools]})
        value = unpack(self.calls.once(key, lambda: self._fetch(key, prompt)))
        if "too_long" in value:
            raise PromptTooLong(value["too_long"])
        reply = Reply(value["text"], tuple(Action(*action) for action in value["actions"]), value["cut_off"])
        charge(Usage.of(*value["charge"]))
        if not reply.usable:
            charge(Usage(unusable=1))
        return reply

    def _fetch(self, key: str, prompt: Prompt) -> Call:
        """The call's usage is all that was spent. Its value holds the part for which the caller is charged."""
        endpoint = self.endpoint()
        spent: list[Usage] = []
        value: dict[str, Any]
        try:
            reply, usage = self._ask(endpoint, prompt, spent, seed=int(key[:7], 16))
        except PromptTooLong as error:
            value = {"too_long": str(error)}
        except BaseException:
            self.calls.write_off(self.purpose, sum(spent, Usage()))
            raise
        else:
            value = {
                "text": reply.text,
                "actions": [[action.tool, action.arguments] for action in reply.actions],
                "cut_off": reply.cut_off,
                "charge": [usage.input_tokens, usage.output_tokens, usage.usd],
            }
            spent.append(Usage(unusable=int(not reply.usable)))
        return Call(key, self.purpose, redact(pack(**value), endpoint.keys), sum(spent, Usage()))

    def _ask(self, endpoint: Endpoint, prompt: Prompt, spent: list[Usage], *, seed: int) -> tuple[Reply, Usage]:
        while True:
            sent = Exchange(prompt, endpoint, seed=seed)
            try:
                received, usage = self.sender.send(
                    endpoint, sent.function, sent.request, sent.read, most_tokens=sent.most_tokens
                )
            except Rejected as error:
                if _NO_REPLY.search(error.reason):  # this prompt's doing, and no reason to stop a run
                    return Reply(), Usage.of(0, 0, endpoint.cost(0, 0))
                if not (quirk := _refused_argument(error.reason, sent)):
                    raise
                endpoint.quirks.add(quirk)
                continue
            spent.append(usage)
            reply = received.reply
            if reply.cut_off and received.reasoned and "reasoning" not in sent.quirks:
                endpoint.quirks.add("reasoning")
                continue
            used_its_limit = reply.cut_off and usage.output_tokens >= sent.max_tokens
            if reply.usable or used_its_limit or endpoint.local or len(spent) >= MOST_ASKS:
                return reply, usage


def _refused_argument(reason: str, sent: Exchange) -> str:
    """The argument to do without, or "" if there is none to blame."""
    for argument, sign in [("temperature", "temperature"), ("stop", "stop"), ("max_tokens", "max_completion_tokens")]:
        if argument in sent.request and re.search(rf"\b{sign}(\b|_)", reason):
            return argument
    # Servers refuse schemas in too many ways to list.
    return "response_format" if "response_format" in sent.request else ""
