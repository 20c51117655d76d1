import pytest
from pydantic import ValidationError


def answer_has(*keywords, checker="contain"):
    return checker, {"doc_type": "txt", "file": "./data/answer.txt", "keywords": list(keywords)}


@pytest.mark.parametrize(
    ("check", "answer", "passes"),
    [
        (answer_has("tom", "BOB"), "Bob and Tom", True),
        (answer_has("tom", "ann"), "Bob and Tom", False),
        (answer_has("a, b", "1000"), "a, b: 1,000", True),
        (answer_has("1000", "a, b"), "a, b: 1,000", False),
        (answer_has("dont"), "don't", True),
        (answer_has("None"), "", True),
        (answer_has("tom", "ann", checker="not_contain"), "Tom", True),
        (answer_has("tom", checker="not_contain"), "Tom", False),
        (("not_contain", {"doc_type": "txt", "file": "data/none", "keywords": ["a"]}), "", True),
        (("not_contain", {"doc_type": "xlsx", "file": "data/answer.txt", "keywords": ["a"]}), "", False),
        (("not_contain", {"doc_type": "email", "username": "Nobody", "keywords": ["a"]}), "", True),
        (("file_not_exist", {"file": "data/answer.txt"}), "", False),
        (("file_exist", {"file": "../.."}), "", False),
        (("calendar_no_overlap", {"username": "Nobody"}), "", False),
        (("excel_cell_value", {"matches": []}), "", False),
    ],
)
def test_checks_on_the_answer(episode, check, answer, passes):
    assert episode(check).passes(answer) == passes


def test_the_answer_file_is_written_once(episode):
    finished, stuck, by_hand = (episode(answer_has("yes")) for _ in range(3))
    finished("system.finish_task", answer="yes")
    stuck("system.got_stuck")
    by_hand.shell("echo yes > /testbed/data/answer.txt")
    assert (finished.passes("no"), stuck.passes("yes"), by_hand.passes()) == (True, False, True)


@pytest.mark.parametrize(
    ("checker", "match", "text", "passes"),
    [
        ("excel_cell_value", {"value": "1"}, "100", True),
        ("excel_cell_value", {"value": "Y"}, "y", False),
        ("excel_cell_comparator", {"comparator": "lambda x: x in ['1', '2']"}, "2", True),
        ("excel_cell_comparator", {"comparator": "lambda x: x in ['1', '2']"}, "2.5", False),
    ],
)
def test_checks_on_a_cell(episode, checker, match, text, passes):
    do = episode((checker, {"file": "data/a.xlsx", "matches": [{"row": "1", "col": 1, **match}]}))
    do.sheet(text)
    assert do.passes() == passes


@pytest.mark.parametrize(("values", "passes"), [(["5", "a"], True), (["05", "a"], False), (["5", "a", "b"], False)])
def test_an_exact_match_compares_every_cell(episode, values, passes):
    do = episode(("exact_match", {"doc_type": "xlsx", "result_file": "data/a.xlsx", "expected_file": "data/b.xlsx"}))
    do.sheet("5", "a", path="/testbed/data/b.xlsx")
    do.sheet(*values)
    assert do.passes() == passes


@pytest.mark.parametrize(("text", "passes"), [("Bob", True), ("Ann\\nBob", False), ("Ann", False)])
def test_a_difference_is_taken_from_the_untouched_testbed(episode, text, passes):
    paths = {"input_file": "../../../../cache/0/testbed/data/a", "output_file": "data/a"}
    do = episode(("diff_contain_text", {**paths, "keywords": ["Ann"]}), files={"testbed/data/a": b"Ann\nBob\n"})
    do.shell(f"echo -e '{text}' > /testbed/data/a")
    assert do.passes() == passes


@pytest.mark.parametrize(("start", "passes"), [("11:00", True), ("10:59", False)])
def test_events_may_touch_but_not_overlap(episode, start, passes):
    do = episode(("calendar_no_overlap", {"username": "Kim"}))
    for first, last in ((start, "12:00"), ("10:00", "11:00")):
        times = {"time_start": f"2024-05-01 {first}:00", "time_end": f"2024-05-01 {last}:00"}
        do("calendar.create_event", user="Kim", summary="Tea", **times)
    assert do.passes() == passes


def test_keywords_may_be_met_by_different_emails_in_a_lower_case_mailbox(episode):
    do = episode(("contain", {"doc_type": "email", "username": "Lee", "keywords": ["one", "two"]}))
    do("email.send_email", sender="Kim", recipient="lee", subject="One", content="")
    assert "contain Lee: one, two" in do.environment.grade("").note
    do("email.send_email", sender="lee", recipient="Kim", subject="Re", content="two")
    assert do.passes()


@pytest.mark.parametrize(
    "check",
    [("exits", {}), ("excel_cell_comparator", {"matches": [{"row": 1, "col": 1, "comparator": "lambda x: print(x)"}]})],
)
def test_an_unknown_checker_or_comparator_is_rejected(episode, check):
    with pytest.raises(ValidationError, match=r"Unknown checker|must have the form"):
        episode(check)
