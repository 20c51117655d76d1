"""Both agents carry a recalled procedure through to the apps."""

import pytest

from evolvelab.agents.solo import SoloAgent
from evolvelab.agents.team import TeamAgent
from evolvelab.benchmarks.manifest import read_manifest
from evolvelab.core.transcript import write_transcript
from evolvelab.trials.episode import play
from tests.support.follower import follow, follow_request
from tests.support.scripted import FixedMemory, ScriptedModel, services


@pytest.fixture(scope="module")
def workflows():
    return read_manifest("workflows", {"tasks": 32}).open(None)


@pytest.mark.parametrize("make", [SoloAgent, lambda model: TeamAgent(model, model)], ids=["solo", "team"])
def test_a_recalled_procedure_of_the_same_family_solves_a_task_that_a_guess_does_not(workflows, make):
    agent, tasks = make(ScriptedModel(follow)), workflows.tasks()
    for learned, task in zip(tasks[:16], tasks[16:], strict=True):
        example = write_transcript(learned.query, workflows.environment(learned).grade("").correction, "")
        grades = [
            play(agent, task, workflows.environment(task), FixedMemory(text), services()).grade
            for text in (example, "")
        ]
        assert [grade.passed for grade in grades] == [True, False], task.query


def test_the_follower_answers_a_request_in_the_apis_own_tool_names():
    schema = {"properties": {"person": {"enum": ["Ben", "Kim"]}}, "required": ["person"]}
    recalled = '<memory>\nTask: Greet Ben.\nAction: mail.send(person="Ben")\nResult: sent\nDone.\n</memory>'
    body = {
        "messages": [{"role": "user", "content": f"{recalled}\n\nTask: Greet Kim."}],
        "tools": [{"function": {"name": "desk__open"}}, {"function": {"name": "mail__send", "parameters": schema}}],
    }
    assert follow_request(body) == [("mail__send", {"person": "Kim"})]
