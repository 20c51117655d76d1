import pytest
from hypothesis import given
from hypothesis import strategies as st

from evolvelab import Grade, InputError
from evolvelab.benchmarks.scorers import load_scorer
from evolvelab.core.errors import Outage
from evolvelab.core.models import Reply
from evolvelab.core.tasks import Task
from tests.support.scripted import ScriptedModel
from tests.support.tasks import benchmark_of


def grade(scorer, answer, expected, judge=None):
    return load_scorer(scorer).grade(answer, Task("t1", "Which?", expected), judge)


@pytest.mark.parametrize(
    ("scorer", "expected", "right", "wrong"),
    [
        ("match", "Eiffel Tower", ["the eiffel  tower.", "**Eiffel Tower**"], ["Eiffel", "It is the Eiffel Tower", ""]),
        ("match", "1000", ["1,000", "1000.0"], ["-1000", "10.00", "1000%"]),
        ("match", "1.10", ["1.10."], ["1.1", "110"]),
        ("match", "5", ["5."], [".5", "-5"]),
        ("match", "C", ["c", "(C)"], ["C++", "C#", "A, C", "A C"]),
        ("match", "$5", ["$ 5"], ["-$5"]),
        ("match", "O-", ["o-."], ["O", "O+"]),
        ("match", "1, 2, well-known", ["1,2, well known"], ["12, well known"]),
        ("match", "A", ["a."], ["", "the"]),
        ("match", "?", ["?"], ["", "!"]),
        ("match", '{"a": 1, "b": 2}', ['{"b":2,"a":1}'], ['{"a": 2, "b": 1}']),
        ("match", "[[1], [2, 3]]", ["[[1],[2,3]]"], ["[[1, 2], [3]]"]),
        ("exact", "Café", [" Cafe\u0301\n"], ["café"]),
        ("contains", "4", ["It is 4."], ["42", "-4", "4.5"]),
        ("contains", "cat", ["A Cat!"], ["category"]),
        ("contains", "北京", ["首都是北京。"], ["南京"]),
        ("numeric", "1,234.50", ["So 2 boxes cost $1234.5.", "1.234,50"], ["1234", "-1234.5", "none"]),
        ("numeric", "0,5", ["1/2", ".5", "5e-1"], ["5"]),
        ("numeric", "10000001", ["10 000 001"], ["10000002"]),
    ],
)
def test_rules(scorer, expected, right, wrong):
    assert [answer for answer in [*right, *wrong] if grade(scorer, answer, expected).passed] == right


@given(st.text(min_size=1).filter(str.strip), st.sampled_from(["match", "exact", "contains"]))
def test_the_expected_answer_itself_always_passes(text, scorer):
    assert grade(scorer, text, text).passed


@pytest.mark.parametrize(("answers", "message"), [(["1", "two"], "not one number"), (["1,5", "1.234"], "two ways")])
def test_the_numeric_scorer_refuses_answers_that_it_cannot_read(answers, message):
    with pytest.raises(InputError, match=f"item 2.*{message}"):
        benchmark_of([{"query": answer, "answer": answer} for answer in answers], scorer="numeric")


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ("Correct.", Grade(True)),
        ("It names another city.\n\n**Incorrect**", Grade(False)),
        (["Hm", "correct"], Grade(True)),
        ("That is not correct", Grade(False, judge_failed=True)),
        (Reply("correct", cut_off=True), Grade(False, judge_failed=True)),
    ],
)
def test_a_judge_that_gives_no_verdict_has_failed(replies, expected):
    assert grade("judge", "the capital {{ x }}", "Paris", ScriptedModel(replies)) == expected


def test_a_judges_outage_stops_the_run_and_an_empty_answer_needs_no_call():
    def down(prompt):
        raise Outage("down")

    assert grade("judge", " ", "Paris", ScriptedModel(down)) == Grade(False)
    with pytest.raises(Outage):
        grade("judge", "Lyon", "Paris", ScriptedModel(down))


async def half(answer, expected):
    return 0.5


@pytest.mark.parametrize(
    ("scorer", "score"),
    [
        (lambda given, wanted: (given, wanted) == ("x", "y"), 1),
        (lambda expected, answer: (answer, expected) == ("x", "y"), 1),
        (lambda answer, task: task.answer == "y", 1),
        (lambda answer, *, expected, task: task.answer == expected, 1),
        (half, 0.5),
    ],
)
def test_a_users_scorer_gets_what_its_parameters_name(scorer, score):
    assert grade(scorer, "x", "y") == Grade(score == 1, score)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", "line 2: on task t1, the scorer raised ZeroDivisionError"),
        ("return float('nan')", "line 1: on task t1, the scorer returned nan"),
        ("return 7", "line 1.*returned 7"),
        ("pass", "line 1.*returned None"),
    ],
)
def test_a_broken_scorer_is_a_broken_set_up(tmp_path, body, message):
    (tmp_path / "check.py").write_text(f"def score(answer, expected):\n    {body}\n")
    with pytest.raises(InputError, match=f"check.py, {message}"):
        grade(f"{tmp_path}/check.py:score", "x", "y")


def test_a_misspelt_scorer_gets_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean 'numeric'"):
        load_scorer("numerc")
