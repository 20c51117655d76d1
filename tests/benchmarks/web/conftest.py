import pytest

from evolvelab.benchmarks.web import search
from evolvelab.benchmarks.web.environment import Research, WebLimits
from evolvelab.core.tasks import Action, Task
from tests.support.scripted import services
from tests.support.site import serving


@pytest.fixture(autouse=True)
def site(monkeypatch):
    """The only server that these tests may reach, whatever the machine's own settings are."""
    with serving() as site:
        monkeypatch.delenv("SEARXNG_URL", raising=False)
        monkeypatch.delenv("SERPER_API_KEY", raising=False)
        monkeypatch.setenv("SERPER_URL", f"{site.url}/serper")
        monkeypatch.setenv("EVOLVELAB_PRIVATE_HOSTS", site.host)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr(search, "PAUSES", (0, 0))
        yield site


@pytest.fixture
def call():
    """Calls a tool in a fresh episode of one and the same run."""
    run = services()

    def call(tool, limits=None, **arguments):
        environment = Research(Task("1", "Why?"), scorer="gaia", limits=WebLimits(**limits or {}))
        environment.start(run)
        return environment.call(Action(tool, arguments))

    return call
