import pytest

from evolvelab.benchmarks.officebench.environment import OfficeBenchEnvironment, TaskFile
from evolvelab.core.tasks import Action
from tests.support.scripted import ScriptedModel, services


class Episode:
    def __init__(self, checks, files):
        evaluation = [{"function": f"evaluate_{name}", "args": args} for name, args in checks]
        task = TaskFile(username="Kim", date="2020-05-01", weekday="Friday", time="9", task="", evaluation=evaluation)
        self.environment, self.model = OfficeBenchEnvironment(task, files), ScriptedModel("Paris")
        self.environment.start(services(self.model))

    def __call__(self, tool, **arguments):
        return self.environment.call(Action(tool, arguments))

    def shell(self, command):
        return self("shell.command", command=command)

    def sheet(self, *values, path="/testbed/data/a.xlsx"):
        self("excel.create_new_file", file_path=path)
        for column, value in enumerate(values, 1):
            self("excel.set_cell", file_path=path, row_idx=1, column_idx=column, text=value)

    def passes(self, answer=""):
        return self.environment.grade(answer).passed


@pytest.fixture
def episode(tmp_path, monkeypatch):
    """Starts episodes, whose folders are made in `tmp_path`."""
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    started = []

    def start(*checks, files=None):
        started.append(Episode(checks or [("file_exist", {"file": "data"})], files or {}))
        return started[-1]

    yield start
    for one in started:
        one.environment.close()
