import pytest
from hypothesis import given
from hypothesis import strategies as st

from evolvelab.benchmarks.web.scoring import SCORINGS, quasi_exact_match
from evolvelab.core.tasks import Task
from tests.support.scripted import ScriptedModel, text_of

TASK = Task("1", "Which river?", "Rhine")


@pytest.mark.parametrize(
    ("gold", "answer", "right"),
    [
        ("2500", "$2,500", True),
        ("2,500", "2500", False),
        ("42", "42 kg", False),
        ("0.5", "0.50%", True),
        ("x, y", "X;Y", True),
        ("x, y", "y, x", False),
        ("x, y", "x, y, z", False),
        ("3, Mt. Fuji", "3.0, mt. fuji", True),
        ("3, Mt. Fuji", "3, mt fuji", False),
        ("Mt. Fuji", "mt fuji", True),
        ("owl", "an owl", False),
    ],
)
def test_gaia_matches_numbers_lists_and_words(gold, answer, right):
    assert quasi_exact_match(gold, answer) is right


@given(st.text("aB1.,; $%-"))
def test_a_gold_answer_matches_itself(gold):
    assert quasi_exact_match(gold, gold)


@pytest.mark.parametrize(
    ("scorer", "answer", "passed"),
    [
        ("gaia", "I looked. FINAL ANSWER: rhine", True),
        ("gaia", "Danube", False),
        ("xbench", "查过了。最终答案: Rhine", True),
        ("xbench", "Rhine", True),
        ("judge", " ", False),
    ],
)
def test_some_answers_need_no_judge(scorer, answer, passed):
    judge = ScriptedModel()
    grade = SCORINGS[scorer].grade(answer, TASK, judge)
    assert (grade.passed, grade.judge_failed, grade.answer, judge.prompts) == (passed, False, "Rhine", [])


@pytest.mark.parametrize("scorer", ["xbench", "judge"])
@pytest.mark.parametrize(
    ("reply", "passed", "failed"),
    [
        ("correct", True, False),
        ("incorrect", False, False),
        ("perhaps", False, True),
        ("", False, True),
    ],
)
def test_the_judge_decides_and_its_failures_are_marked(scorer, reply, passed, failed):
    judge = ScriptedModel(reply)
    grade = SCORINGS[scorer].grade("der Rhein", TASK, judge)
    assert (grade.passed, grade.judge_failed) == (passed, failed)
    assert all(text in text_of(judge.prompts[0]) for text in ("Which river?", "Rhine", "der Rhein"))
