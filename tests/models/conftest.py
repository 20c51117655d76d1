import os
from contextlib import ExitStack

import pytest

from evolvelab.models.gateway import Gateway
from tests.support.loopback import Loopback


class Store:
    def __init__(self):
        self.calls = {}

    def find_call(self, key):
        return self.calls.get(key)

    def add_call(self, call):
        assert call.key not in self.calls
        self.calls[call.key] = call

    @property
    def usd(self):
        return sum(call.usage.usd for call in self.calls.values())


@pytest.fixture(autouse=True)
def no_real_keys(monkeypatch):
    for name in list(os.environ):
        if name.endswith("_API_KEY") or name == "EVOLVELAB_PATIENCE":
            monkeypatch.delenv(name)


@pytest.fixture
def server():
    with Loopback() as running:
        yield running


@pytest.fixture
def store():
    return Store()


@pytest.fixture
def connect(server, store):
    """Opens a gateway to the loopback server."""
    with ExitStack() as stack:

        def open_gateway(**options):
            defaults = {"store": store, "api_bases": {"openai": server.url}, "patience": 2}
            return stack.enter_context(Gateway(**defaults | options))

        yield open_gateway


@pytest.fixture
def model(connect):
    return connect().model("openai/gpt-4o-mini", "agent")
