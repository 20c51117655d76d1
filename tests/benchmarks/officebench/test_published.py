"""The published tasks, and solutions to some of them written as tool calls."""

import json
import pickle
import shutil
import sys
from contextlib import closing

import pytest

from evolvelab.benchmarks.data import content_digest
from evolvelab.benchmarks.manifest import read_manifest
from evolvelab.benchmarks.officebench.checks import CHECKERS
from evolvelab.benchmarks.officebench.environment import FUNCTIONS
from evolvelab.core.errors import InputError
from evolvelab.core.tasks import Action
from tests.support.scripted import ScriptedModel, services

SEEN = "{what the last step showed}"


def call(tool, *values):
    return Action(tool, dict(zip(FUNCTIONS[tool].tool.parameters, values, strict=True)))


def data(name):
    return f"/testbed/data/{name}"


def shell(command):
    return call("shell.command", f"cd /testbed/data && {command}")


def cells(name, *changes):
    return [call("excel.set_cell", data(name), *change) for change in changes]


def event(user, summary, day, start, end):
    return call("calendar.create_event", user, summary, f"2024-05-{day} {start}:00", f"2024-05-{day} {end}:00")


def into_word(name, source):
    return [call("word.create_new_file", data(name)), source, call("word.write_to_file", data(name), SEEN)]


def mail_to(name):
    return call("email.send_email", "Alice", name, "Company revenues", SEEN)


ANSWER_SEEN = call("system.finish_task", SEEN)
SOLUTIONS = {
    "1-1/0": [event("Bob", "Meeting", 17, "10:30", "11:00")],
    "1-2/0": [
        call("calendar.list_events", "Tom"),
        event("Tom", "Zoom meeting", "01", "14:00", "15:00"),
        call("calendar.delete_event", "Tom", "Zoom meeting"),
        *(event(user, "Zoom meeting", "01", "15:00", "16:00") for user in ("Bob", "Tom")),
    ],
    "1-2/3": [call("system.finish_task", "Tom")],
    "1-3/0": [shell("mv *.docx test_file1.docx")],
    "1-3/3": [shell("rm file3.xlsx")],
    "1-4/1": cells("shopping_list.xlsx", (5, 1, "yogurt"), (5, 2, "2")),
    "1-5/1": cells("shopping_list.xlsx", (2, 2, "1")),
    "1-6/0": cells("class_member.xlsx", (1, 2, "Class"), *((row, 2, row % 5 + 1) for row in range(2, 7))),
    "1-7/0": [call("excel.delete_cell", data("score.xlsx"), 4, column) for column in (1, 2, 3)],
    "1-8/0": [shell("rm score.xlsx"), call("excel.create_new_file", data("score.xlsx"))],
    "1-14/3": cells("shopping_list.xlsx", (2, 1, "onion"), (2, 2, 4), (4, 1, "apple"), (4, 2, 2)),
    "1-15/1": [
        call("word.read_file", data("academic_integrity.docx")),
        call("word.write_to_file", data("sample_syllabus.docx"), SEEN),
    ],
    "1-16/0": into_word("random_paragraph.docx", shell("cat random_paragraph.txt")),
    "1-18/0": [call("pdf.convert_to_image", data("concert_post.pdf"), data("concert_post.jpg"))],
    "1-20/0": [
        call("email.list_emails", "Bob"),
        call("system.finish_task", "Subject: scheduled meeting\nSubject: application approved"),
    ],
    "1-20/1": [call("email.read_email", "Bob", "rental"), ANSWER_SEEN],
    "2-1/0": [
        *into_word("notice.docx", call("ocr.recognize_file", data("power_failure_notification.jpg"))),
        call("word.convert_to_pdf", data("notice.docx"), data("power_failure.pdf")),
    ],
    "2-2/0": into_word("contact.docx", call("pdf.read_file", data("concert_post.pdf"))),
    "2-13/1": [event(user, "Training", "02", "09:00", "11:00") for user in ("Alice", "David", "Grace", "Jack")],
    "2-19/0": into_word("teaching.docx", call("llm.complete_text", "Write a line on a class's good results.")),
    "2-23/0": [
        call("excel.create_new_file", data("costs.xlsx")),
        *cells("costs.xlsx", (1, 1, "Total due"), (1, 2, "104.98")),
    ],
    "2-26/0": [call("pdf.convert_to_word", data("market_analysis.pdf"), data("market_analysis.docx"))],
    "2-33/0": [shell("echo Rachel Tina Sam > top3.txt")],
    "2-38/0": [call("word.read_file", data("notification.docx")), mail_to("Alice")],
    "2-43/0": [call("excel.read_file", data("company_revenues.xlsx")), mail_to("Bob")],
    "3-3/0": [
        call("word.convert_to_pdf", data("manual.docx"), data("manual.pdf")),
        call("pdf.read_file", data("manual.pdf")),
        mail_to("Alice"),
    ],
    "3-95/0": [
        call("excel.create_new_file", data("email_counting.xlsx")),
        *cells("email_counting.xlsx", (1, 1, "Alice"), (1, 2, 2), (2, 1, "Bob"), (2, 2, 4)),
        call("excel.convert_to_pdf", data("email_counting.xlsx"), data("email_stat.pdf")),
    ],
}


@pytest.fixture(scope="module")
def officebench(shared_data):
    return read_manifest("officebench").open(shared_data / "officebench")


@pytest.mark.parametrize("task_id", SOLUTIONS)
def test_a_written_solution_passes(officebench, task_id):
    if any(action.tool.startswith("ocr") for action in SOLUTIONS[task_id]) and not shutil.which("tesseract"):
        pytest.skip("needs Tesseract")
    task = next(task for task in officebench.tasks() if task.id == task_id)
    with closing(pickle.loads(pickle.dumps(officebench.environment(task)))) as environment:
        seen = environment.start(services(ScriptedModel("The class did well.")))
        for action in SOLUTIONS[task_id]:
            arguments = {name: seen if value == SEEN else value for name, value in action.arguments.items()}
            seen = environment.call(Action(action.tool, arguments))
        grade = environment.grade("")
    assert (grade.passed, grade.note, grade.tags) == (True, "", (f"level {task_id[0]}",))


def test_the_solutions_cover_every_tool_and_checker(officebench):
    checks = [check for task in officebench.tasks() if task.id in SOLUTIONS for check in task.data["evaluation"]]
    assert {check["function"].removeprefix("evaluate_") for check in checks} == set(CHECKERS)
    used = {action.tool for solution in SOLUTIONS.values() for action in solution}
    assert set(FUNCTIONS) - used == {"system.got_stuck"}


def grade(cli, shared_data, path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return cli("grade", "officebench", path, "--data", shared_data / "officebench", "--json")


def test_doing_nothing_passes_exactly_five_of_the_300(cli, shared_data, officebench, tmp_path):
    rows = [{"task": task.id, "calls": []} for task in officebench.all_tasks()]
    result = json.loads(grade(cli, shared_data, tmp_path / "runs.jsonl", rows).out)
    passed = [row["task"] for row in result["rows"] if row["passed"]]
    assert passed == ["1-2/1", "1-11/3", "1-13/2", "2-16/0", "2-25/0"]
    assert [result["tags"][f"level {level}"]["tasks"] for level in (1, 2, 3)] == [93, 95, 112]


def test_a_replay_needs_no_model_and_stops_where_the_run_finished(cli, shared_data, tmp_path):
    calls = [
        {"app": "system", "action": "switch_app", "target_app": "llm"},
        {"app": "llm", "action": "complete_text", "prompt": "Who?"},
        *[{"app": "shell", "action": "command", "command": "ls"}] * 25,
        {"app": "system", "action": "finish_task", "answer": "Tom"},
        {"app": "system", "action": "finish_task", "answer": "Bob"},
    ]
    done = grade(cli, shared_data, tmp_path / "runs.jsonl", [{"task": "1-2/3", "calls": calls}])
    assert json.loads(done.out)["passed"] == 1


def test_a_query_that_two_tasks_share_needs_an_id(cli, shared_data, officebench, tmp_path):
    queries = [task.query for task in officebench.all_tasks()]
    twice = next(query for query in queries if queries.count(query) > 1)
    done = grade(cli, shared_data, tmp_path / "runs.jsonl", [{"query": twice, "calls": []}])
    assert done.status == 2
    assert "several tasks have this query" in done.err


def test_flawed_tasks_are_left_out_and_named(shared_data, officebench):
    left_out = {task.id for task in officebench.all_tasks()} - {task.id for task in officebench.tasks()}
    assert (len(officebench.tasks()), len(left_out)) == (287, 13)
    assert all(task_id in " ".join(officebench.notices) for task_id in left_out)
    assert all(task.id.startswith(f"{task.group}/") for task in officebench.tasks())
    manifest = read_manifest("officebench-by-task", {"keep_flawed": True})
    assert [task.group for task in manifest.open(shared_data / "officebench" / "tasks").tasks()] == [""] * 300
    assert content_digest(shared_data / "officebench", manifest.source.paths) == manifest.source.sha256


def test_a_run_is_told_of_a_missing_tesseract_before_it_starts(officebench, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="apt install tesseract-ocr"):
        officebench.check_ready()


def test_a_wrong_folder_or_a_missing_extra_is_named(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no task such as"):
        read_manifest("officebench").open(tmp_path)
    monkeypatch.setitem(sys.modules, "icalendar", None)
    with pytest.raises(InputError, match=r'pip install "\.\[office\]"'):
        read_manifest("officebench").open(tmp_path)
