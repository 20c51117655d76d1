import pickle

import pytest

from evolvelab import Environment, InputError, Refused, Tool
from evolvelab.agents.function import FunctionAgent
from evolvelab.benchmarks.manifest import parse_manifest, read_manifest
from evolvelab.trials.episode import play
from tests.support.scripted import FixedMemory, services
from tests.support.tasks import benchmark_of

ROWS = [{"query": "Stock of pens?", "answer": "3", "item": "pen"}]


class Shop(Environment):
    tools = (Tool("stock.count", "Count an item.", {"item": {"type": "string"}}, ("item",)),)

    def __init__(self, task):
        self.stock = {task.data["item"]: 3}

    def call(self, action):
        if action.arguments["item"] == "gold":
            raise Refused("We sell no gold.")
        return self.stock[action.arguments["item"]]


def run(benchmark, solve):
    task = benchmark.tasks()[0]
    return play(FunctionAgent(solve), task, benchmark.environment(task), FixedMemory(), services())


def test_an_environment_without_a_grade_leaves_it_to_the_scorer():
    def solve(task, memory):
        task.call("stock.count")
        task.call("stock.count", {"item": "gold"})
        return task.call("stock.count", item=task.data["item"])

    episode = run(benchmark_of(ROWS, environment=Shop), solve)
    assert episode.grade.passed
    assert [(step.observation, step.failed) for step in episode.steps] == [
        ("stock.count needs the argument item.", True),
        ("We sell no gold.", True),
        ("3", False),
    ]


def test_an_environment_that_grades_needs_no_answers_and_is_closed():
    closed = []

    class Door(Environment):
        tools = (Tool("open"),)

        async def call(self, action):
            self.done = True

        def grade(self, answer):
            return self.done

        def close(self):
            closed.append(True)

    benchmark = benchmark_of([{"query": "Get in."}], environment=lambda task: Door())
    assert run(benchmark, lambda task, memory: task.call("open")).grade.passed
    assert not run(benchmark, lambda task, memory: "I am in.").grade.passed
    assert len(closed) == 2


def test_a_fault_in_the_environment_is_a_broken_set_up_and_not_the_agents():
    with pytest.raises(InputError, match=r"test_benchmark.py, line \d+: on task 1, the environment raised KeyError"):
        run(benchmark_of(ROWS, environment=Shop), lambda task, memory: task.call("stock.count", item="ink"))


def test_a_failure_carries_the_right_answer():
    grade = run(benchmark_of(ROWS), lambda task, memory: "4").grade
    assert (grade.passed, grade.answer) == (False, "3")


def test_columns_that_give_the_answer_away_are_hidden_from_the_agent_alone():
    rows = [{**ROWS[0], "copy": 3, "Expected Output": "three"}]
    benchmark = benchmark_of(rows, scorer=lambda answer, task: task.data["copy"] == 3 and answer == '["item"]')
    assert run(benchmark, lambda task, memory: list(task.data)).grade.passed


def test_a_manifest_keeps_working_from_another_folder(tmp_path, monkeypatch):
    project = tmp_path / "project"
    project.mkdir()
    (project / "t.csv").write_text("query,2024\na,b\n")
    (project / "check.py").write_text("def score(answer, expected):\n    return answer == expected * 2\n")
    (project / "m.yaml").write_text("path: t.csv\nanswer_column: 2024\nscorer: check.py:score\n")
    monkeypatch.chdir(tmp_path)
    stored = read_manifest("project/m.yaml", {"sheet": None}).model_dump(mode="json")
    monkeypatch.chdir(project)
    benchmark = parse_manifest(stored, "the run").open(None)
    assert run(pickle.loads(pickle.dumps(benchmark)), lambda task, memory: "bb").grade.passed
    (project / "check.py").write_text("def score(answer, expected):\n    return answer == expected * 3\n")
    assert parse_manifest(stored, "the run").open(None).identity != benchmark.identity


def test_task_file_options_are_refused_for_other_benchmarks():
    with pytest.raises(InputError, match="--query-column is for task files"):
        read_manifest("workflows", {"query_column": "text"})
