from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evolvelab.benchmarks.splits import capacity, cross_fit, query_key, split
from evolvelab.core.errors import InputError
from evolvelab.core.tasks import Task


def make(count, prefix="t", **fields):
    return [Task(f"{prefix}{index:03}", f"{prefix} query {index:03}", **fields) for index in range(count)]


def ids(tasks):
    return {task.id for task in tasks}


def families(tasks):
    return Counter(task.family for task in tasks)


def links(tasks):
    return {query_key(task.query) for task in tasks} | {task.group for task in tasks if task.group}


SORTED = make(60, "a", family="a") + make(30, "b", family="b") + make(10, "c", family="c")


@pytest.mark.parametrize("seed", range(5))
def test_a_file_sorted_by_kind_is_stratified_in_the_test_and_in_every_prefix(seed):
    sides = split(SORTED, learn=10, test=20, seed=seed)
    assert families(sides.test) == {"a": 12, "b": 6, "c": 2}
    assert ids(sides.learning) == ids(SORTED) - ids(sides.test)
    for length in range(1, 81):
        assert abs(families(sides.learning[:length])["a"] - 0.6 * length) < 2


def test_the_test_depends_on_the_seed_and_not_on_the_learning_size_or_the_files_order():
    sides = split(SORTED, learn=10, test=20, seed=1)
    assert split(SORTED[::-1], learn=70, test=20, seed=1) == sides
    assert ids(split(SORTED, learn=10, test=20, seed=2).test) != ids(sides.test)
    renumbered = [replace(task, id=str(row)) for row, task in enumerate(SORTED[::-1])]
    assert links(split(renumbered, learn=10, test=20, seed=1).test) == links(sides.test)


@pytest.mark.parametrize("family", [lambda task: "", lambda task: task.id], ids=["no family", "each its own"])
def test_tasks_without_useful_families_all_get_their_turn(family):
    tasks = [replace(task, family=family(task)) for task in make(20)] + make(20, "big", family="big")
    tests = [split(tasks, learn=0, test=10, seed=seed).test for seed in range(40)]
    assert all(families(test)["big"] == 5 for test in tests)
    assert set().union(*map(ids, tests)) == ids(tasks)


def test_queries_match_without_case_spacing_and_closing_punctuation():
    assert query_key("  What is\n2 + 3? ") == query_key("what is 2+3") != query_key("what is 2-3")


def test_groups_are_chosen_to_add_up_to_the_size_asked_for():
    tasks = make(5, "a", group="a") + make(3, "b", group="b") + make(3, "c", group="c") + make(4, "d", group="d")
    for seed in range(10):
        sides = split(tasks, learn=9, test=6, seed=seed)
        assert {task.group for task in sides.test} == {"b", "c"}


def test_the_rest_of_a_group_that_does_not_fit_goes_unused():
    sides = split(make(5, "a", group="a") + make(5, "b", group="b"), learn=5, test=3, seed=0)
    assert (len(sides.learning), len(sides.test)) == (5, 3)


def test_the_benchmarks_own_pools_are_honoured():
    learn, test, free = make(5, "l", pool="learn"), make(4, "t", pool="test"), make(3, "f")
    tasks = learn + test + free
    assert capacity(tasks) == (8, 7, 12)
    small, large = (split(tasks, learn=5, test=size, seed=0) for size in (2, 7))
    assert ids(small.test) < ids(test)
    assert ids(small.learning) == ids(learn + free)
    assert ids(large.test) == ids(test + free)


def test_a_learning_twin_of_a_tested_task_is_left_out():
    tasks = [Task("1", "Same", pool="learn"), Task("2", "same", pool="test"), Task("3", "other")]
    sides = split(tasks, learn=1, test=1, seed=0)
    assert (ids(sides.learning), ids(sides.test)) == ({"3"}, {"2"})


def test_too_few_tasks_is_an_error_with_the_numbers_and_the_flags():
    with pytest.raises(InputError, match=r"8 to learn from and 5 to test.*10 tasks.*--learn-tasks or --test-tasks"):
        split(make(10), learn=8, test=5, seed=0)
    with pytest.raises(InputError, match="largest such set has 10"):
        split(make(10, group="one"), learn=1, test=1, seed=0)
    with pytest.raises(InputError, match="the 0 tasks"):
        split([], learn=1, test=1, seed=0)


def test_folds_are_even_and_stratified():
    for fold in cross_fit(SORTED, folds=5, seed=0):
        assert families(fold.test) == {"a": 12, "b": 6, "c": 2}
        assert ids(fold.learning) == ids(SORTED) - ids(fold.test)


@pytest.mark.parametrize(("tasks", "folds"), [(make(3), 1), (make(3), 4), (make(4, pool="test"), 2)])
def test_folds_that_cannot_be_made_are_refused(tasks, folds):
    with pytest.raises(InputError, match="--folds"):
        cross_fit(tasks, folds=folds, seed=0)


rows = st.tuples(st.integers(0, 20), st.sampled_from("xy"), st.sampled_from(["", "", "g", "h"]))
tangled = st.lists(rows, max_size=30).map(
    lambda rows: [
        Task(str(i), f"Q{query}", family=family, group=group) for i, (query, family, group) in enumerate(rows)
    ]
)


@given(tangled, st.integers(0, 3), st.integers())
def test_twins_never_straddle_a_split_or_a_fold(tasks, test, seed):
    tasks = tasks + make(3)
    sides, folds = split(tasks, learn=0, test=test, seed=seed), cross_fit(tasks, folds=3, seed=seed)
    assert len(sides.test) == test
    assert all(links(one.learning).isdisjoint(links(one.test)) for one in [sides, *folds])
    assert all(fold.test for fold in folds)
    assert sorted(task.id for fold in folds for task in fold.test) == sorted(ids(tasks))
