import pickle
import sys

import pytest

from evolvelab.benchmarks.manifest import read_manifest
from evolvelab.benchmarks.textworld import engine
from evolvelab.core.errors import InputError, Refused, Stopped
from evolvelab.core.parallel import side_by_side
from evolvelab.core.tasks import Action
from tests.support.scripted import services

pytest.importorskip("textworld_express")
pytestmark = pytest.mark.skipif(not engine.has_java(), reason="needs Java")


def small(**options):
    return read_manifest("textworld", {"learn_tasks": 2, "test_tasks": 1, **options}).open(None)


@pytest.fixture(scope="module")
def benchmark():
    yield small()
    engine.shut_down()


def started(benchmark, task):
    environment = pickle.loads(pickle.dumps(benchmark.environment(task)))
    environment.start(services())
    return environment


def first(benchmark, family):
    return started(benchmark, next(task for task in benchmark.tasks() if task.family == family))


def test_tasks_are_distinct_repeatable_and_in_their_fold(benchmark):
    tasks = benchmark.tasks()
    assert len({task.query for task in tasks}) == len({task.id for task in tasks}) == 12
    assert {(task.pool, task.data["fold"]) for task in tasks} == {("learn", "train"), ("test", "test")}
    fewer = small(learn_tasks=1).tasks()
    assert [task for task in fewer if task.pool == "test"] == [task for task in tasks if task.pool == "test"]


def test_corrections_win_in_time_while_games_run_side_by_side(benchmark):
    def follow_the_correction(task):
        environment = started(benchmark, task)
        correction = environment.grade("").correction
        assert correction == environment.grade("").correction
        assert 0 < len(correction) <= environment.max_steps
        for step in correction:
            assert step.action in environment.choices()
            assert environment.call(step.action) == step.observation
        return environment.done and environment.grade("").passed

    assert all(side_by_side(follow_the_correction, benchmark.tasks()))
    assert engine._idle.qsize() <= 2


def test_half_a_game_earns_half_the_score(benchmark):
    environment = first(benchmark, "twc")
    environment.call(environment.grade("").correction[0].action)
    grade = environment.grade("I won")
    assert (grade.passed, grade.score, environment.done) == (False, 0.5, False)


def test_a_lost_game_ends_with_no_negative_score(benchmark):
    environment = first(benchmark, "simonsays")
    right = environment.grade("").correction[0].action
    environment.call(next(choice for choice in environment.choices() if choice != right))
    assert (environment.done, environment.grade("").score) == (True, 0)


def test_an_invalid_command_is_refused_with_the_valid_ones(benchmark):
    environment = first(benchmark, "coin")
    with pytest.raises(Refused, match="inventory; look around"):
        environment.call(Action("game.act", {"command": "fly"}))
    assert "kitchen" in environment.call(Action("game.act", {"command": " Look  around"}))


def test_a_dead_java_process_stops_the_run_and_is_replaced(benchmark):
    environment = first(benchmark, "simonsays")
    process = engine._idle.queue[-1]._gateway.java_process
    process.kill()
    process.wait()
    with pytest.raises(Stopped, match="Java"):
        environment.call(environment.choices()[0])
    assert environment.call(environment.choices()[0])


def test_a_wrong_setting_is_named(benchmark):
    with pytest.raises(InputError, match=r"coin.*numRooms"):
        small(games={"coin": {"settings": {"numRooms": 2}}}).tasks()


def test_what_is_missing_comes_with_the_command_that_installs_it(monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(InputError, match="apt install"):
        small()
    monkeypatch.setitem(sys.modules, "textworld_express", None)
    with pytest.raises(InputError, match=r"pip install .*textworld"):
        small()
