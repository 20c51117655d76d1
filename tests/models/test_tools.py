import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evolvelab.core.models import Prompt, chat
from evolvelab.core.tasks import Action, Tool
from evolvelab.models.tools import read_action, wire_name

SEND = Tool("mail.send", "Send a mail.", {"to": {"type": "string"}}, ("to",))


@given(st.sets(st.text("a1._ é", max_size=5) | st.text(min_size=60, max_size=80)))
def test_every_tool_gets_a_legal_name_of_its_own(names):
    written = {wire_name(name) for name in names}
    assert len(written) == len(names)
    assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) for name in written)


def test_names_are_mapped_in_tools_and_history_and_back(model, server):
    server.script = lambda request: [(request["tools"][0]["function"]["name"], {"to": "Bo"})]
    call = {"id": "1", "type": "function", "function": {"name": "mail.send", "arguments": "{}"}}
    history = [
        *chat("Mail Bo."),
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "name": "mail.send", "content": "To whom?"},
    ]
    assert model.complete(Prompt(history, tools=[SEND])).actions == (Action("mail.send", {"to": "Bo"}),)
    assert "mail.send" not in str(server.requests)
    assert call["function"]["name"] == "mail.send"


@pytest.mark.parametrize("arguments", ["{'to': 'Bo',}", '{"to": "Bo"', r'"{\"to\": \"Bo\"}"'])
def test_malformed_arguments_are_repaired(arguments):
    assert read_action("mail__send", arguments, [SEND]) == Action("mail.send", {"to": "Bo"})


@pytest.mark.parametrize("arguments", ["to Bo", "[1]", "7"])
def test_arguments_beyond_repair_never_reach_the_tool(model, server, arguments):
    server.script = [("mail__send", arguments)]
    reply = model.complete(Prompt(chat("Mail Bo."), tools=[SEND]))
    assert reply.actions == (Action("mail.send with unreadable arguments"),)
