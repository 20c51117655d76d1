import json
from functools import cache
from pathlib import Path

import pytest

from evolvelab.benchmarks.manifest import read_manifest
from evolvelab.core.agents import Assignment
from evolvelab.core.errors import InputError
from evolvelab.core.tasks import Action

NAMES = ["workflows", "workflows-house", "workflows-changing", "workflows-wordings", "workflows-combinations"]


@cache
def opened(name):
    return read_manifest(name).open(None)


def procedure(benchmark, task):
    return benchmark.environment(task).grade("").correction


def attempt(benchmark, task, actions):
    environment = benchmark.environment(task)
    assignment = Assignment(task, environment)
    for action in actions:
        assignment.act(action)
    return assignment, environment.grade("I did it all.")


def first_of(family, name="workflows"):
    task = next(task for task in opened(name).tasks() if task.family == family)
    return task, [step.action for step in procedure(opened(name), task)]


@pytest.mark.parametrize("name", NAMES)
def test_requests_are_many_and_distinct_and_each_correction_passes_with_its_own_observations(name):
    benchmark = opened(name)
    tasks = benchmark.tasks()
    assert len({task.query for task in tasks}) == len({task.id for task in tasks}) == len(tasks) >= 2000
    assert len({task.family for task in tasks}) >= 12
    for task in (benchmark.in_force(task, 1.0) for task in tasks[::13]):
        steps = procedure(benchmark, task)
        assignment, grade = attempt(benchmark, task, [step.action for step in steps])
        assert 2 <= len(steps) <= 4
        assert (grade.passed, grade.score, assignment.done) == (True, 1, True)
        assert [step.observation for step in assignment.steps] == [step.observation for step in steps]
        assert all(step.action.tool.startswith(f"{step.role}.") and step.subtask for step in steps)
        assert json.loads(json.dumps(task.data)) == task.data


def test_the_seed_decides_the_requests():
    again, other = (read_manifest("workflows", {"seed": seed}).open(None).tasks() for seed in (0, 1))
    assert again == opened("workflows").tasks() != other


@pytest.mark.parametrize("unseen", ["wordings", "combinations"])
def test_the_largest_counts_allowed_are_met(unseen):
    tasks = read_manifest("workflows", {"tasks": 3840, "unseen": unseen, "unseen_tasks": 1920}).open(None).tasks()
    assert len({task.query for task in tasks}) == 3840 + 1920


def test_the_score_is_the_share_done_and_words_count_for_nothing():
    task, actions = first_of("offboarding")
    scores = [attempt(opened("workflows"), task, actions[:done])[1].score for done in range(5)]
    assert scores == [0, 0.25, 0.5, 0.75, 1]


def test_asked_actions_may_come_in_any_order_but_a_house_rule_has_its_place():
    task, actions = first_of("meeting")
    assert attempt(opened("workflows"), task, actions[::-1])[1].passed
    task, actions = first_of("repair")
    assignment, grade = attempt(opened("workflows"), task, actions[::-1])
    assert (assignment.steps[0].observation, grade.passed) == ("refused: too early", False)


@pytest.mark.parametrize("arguments", [{}, {"day": "Sunday"}, {"day": ["Monday"]}, {"day": "Monday", "hour": 9}])
def test_two_refusals_are_forgiven_and_the_third_ends_the_episode(arguments):
    task, actions = first_of("offboarding")
    wrong = Action("calendar.book", arguments)
    assert attempt(opened("workflows"), task, [wrong] * 2 + actions)[1].passed
    assert attempt(opened("workflows"), task, [wrong] * 3 + actions)[1].score == 0


def test_nothing_that_an_agent_is_shown_depends_on_the_procedure():
    worlds = [opened("workflows").environment(task) for task in opened("workflows").tasks()[:16]]
    assert len({repr((world.tools, world.instructions, world.max_steps)) for world in worlds}) == 1


def test_another_house_has_the_same_requests_and_other_procedures():
    pairs = list(zip(opened("workflows").tasks(), opened("workflows-house").tasks(), strict=True))[:16]
    assert all(home.query == away.query for home, away in pairs)
    assert sum(home.data != away.data for home, away in pairs) >= 10


def test_after_the_change_the_old_procedure_fails_exactly_where_the_data_differs():
    benchmark, changed = opened("workflows-changing"), 0
    for task in benchmark.tasks()[:16]:
        later = benchmark.in_force(task, 0.5)
        assert benchmark.in_force(task, 0.49) == task
        assert benchmark.in_force(task, 1.0) == later
        grade = attempt(benchmark, later, [step.action for step in procedure(benchmark, task)])[1]
        assert grade.passed == (later.data == task.data)
        changed += not grade.passed
    assert changed == 6


@pytest.mark.parametrize("name", ["workflows-wordings", "workflows-combinations"])
def test_unseen_tasks_are_tested_after_learning_from_the_familiar_ones(name):
    tasks = opened(name).tasks()
    learned = [(task.query, task.data) for task in tasks if task.pool == "learn"]
    assert learned == [(task.query, task.data) for task in opened("workflows").tasks()]
    assert sum(task.pool == "test" for task in tasks) >= 800


def test_bad_options_are_named():
    with pytest.raises(InputError, match="change_at"):
        read_manifest("workflows", {"change_at": 2})
    with pytest.raises(InputError, match="Leave out --data"):
        read_manifest("workflows").open(Path("somewhere"))
