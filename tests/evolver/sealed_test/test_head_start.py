"""The controls' test is paid for while the designer thinks."""

from threading import Event

import pytest

from evolvelab.core.errors import Outage
from evolvelab.evolver.conduct import conduct
from evolvelab.journal.entries import TrialRecord
from evolvelab.journal.journal import Journal
from tests.support.labs import capable, open_lab, scripted_models
from tests.support.scripted import text_of

TINY = {"generations": 1, "children": 1, "experience": 8, "learn_tasks": 8, "search_tasks": 8, "test_tasks": 4}


def lab_in(folder, **limits):
    return open_lab(folder, recipe=TINY, seeds=["trace"], designer="openai/designer", **limits)


def run_with_a_slow_designer(lab, then, *, seconds):
    """The designer waits until the agent meets a test task, and then calls `then` with whether it did."""
    met, queries = Event(), [task.query for task in lab.home.plan.streams[0].test]

    def agent(prompt):
        if any(f"Task: {query}" in text_of(prompt) for query in queries):
            met.set()
        return capable(prompt)

    def designer(prompt):
        assert not any(query in text_of(prompt) for query in queries)
        return then(met.wait(seconds))

    with scripted_models(agent, designer=designer):
        conduct(lab)


def outage(seen):
    def then(met):
        seen.append(met)
        raise Outage("The designer is down.")

    return then


def test_a_run_that_stops_in_the_search_shows_nothing_of_the_test_that_it_paid_for(tmp_path):
    seen = []
    with scripted_models(), pytest.raises(Outage):
        run_with_a_slow_designer(lab_in(tmp_path, concurrency=8), outage(seen), seconds=60)
    assert seen == [True]
    with Journal(tmp_path / "run") as journal:
        assert "test" not in {trial.purpose for trial in journal.all(TrialRecord)}
        assert journal.outcomes("test-none", "test") == journal.outcomes("test-trace", "test") == []


def test_under_a_cap_the_search_comes_first(tmp_path):
    seen = []
    with scripted_models(), pytest.raises(Outage):
        run_with_a_slow_designer(lab_in(tmp_path, concurrency=8, max_episodes=500), outage(seen), seconds=0.3)
    assert seen == [False]


def test_a_head_start_changes_no_result_and_no_episode_is_paid_for_twice(tmp_path):
    results = []
    for concurrency, seconds in [(1, 0), (8, 60)]:
        with scripted_models():
            lab = lab_in(tmp_path / str(concurrency), concurrency=concurrency)
            run_with_a_slow_designer(lab, lambda met: "No design.", seconds=seconds)
        with Journal(lab.journal.folder) as journal:
            results.append(journal.result().model_dump(exclude={"run": True, "arms": {"__all__": {"seconds"}}}))
    assert results[0] == results[1]
    assert not results[1]["test_opened_before"]
