import json
from dataclasses import asdict

import pytest

from evolvelab.benchmarks.grading import RecordedRun, grade_recording
from evolvelab.benchmarks.manifest import read_manifest
from tests.support.scripted import ScriptedModel


def write(path, *rows):
    path.write_text("".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows))
    return path


@pytest.fixture
def tasks(tmp_path):
    rows = [("1", "Capital of Peru?", "Lima"), ("2", "Two and two?", "4"), ("[red]", "Say it", "it")]
    return write(tmp_path / "tasks.jsonl", *(dict(zip(("id", "query", "answer"), row, strict=True)) for row in rows))


def test_rows_are_found_by_id_or_query_and_keep_their_order(cli, tasks, tmp_path):
    runs = write(
        tmp_path / "runs.jsonl",
        {"task": 2, "answer": 4, "error": "false"},
        {"query": "capital of  Peru", "calls": [{"tool": "web.search"}], "answer": "Lima", "error": None},
        {"task": "1", "answer": "Cusco"},
        {"task": "1", "answer": "Lima", "error": "timed out"},
    )
    result = json.loads(cli("grade", tasks, runs, "--json").out)
    assert (result["tasks"], result["passed"], result["score"]) == (4, 2, 0.5)
    assert [(row["task"], row["passed"]) for row in result["rows"]] == [
        ("2", True),
        ("1", True),
        ("1", False),
        ("1", False),
    ]
    assert "2 of 4 passed" in cli("grade", tasks, runs).out


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"task": "[red", "calls": []}, "Did you mean '[red]'?"),
        ({"query": "Capital of Chad?", "calls": []}, "has the query"),
        ({"calls": []}, "neither `task` nor `query`"),
        ({"task": "1", "cals": []}, "neither `calls` nor `answer`"),
        ({"task": "1", "calls": [{"args": {}}]}, "call 1: it names no tool"),
        ("[1]", "not an object"),
        ('{"task": }', "not valid JSON"),
    ],
)
def test_a_bad_row_is_named_before_anything_is_graded(cli, tasks, tmp_path, row, message):
    done = cli("grade", tasks, write(tmp_path / "runs.jsonl", {"task": "1", "calls": []}, row))
    assert (done.status, done.out) == (2, "")
    assert "runs.jsonl, line 2" in done.err
    assert message in done.err


@pytest.mark.parametrize("content", ["", "[]", "\n"])
def test_a_file_without_runs_is_refused(cli, tasks, tmp_path, content):
    (tmp_path / "runs.jsonl").write_text(content)
    assert cli("grade", tasks, tmp_path / "runs.jsonl").status == 2


def test_a_judged_benchmark_asks_for_a_judge_and_uses_it(cli, tasks, tmp_path):
    done = cli("grade", tasks, write(tmp_path / "runs.jsonl", {"task": "1", "answer": "a city"}), "--scorer", "judge")
    assert done.status == 2
    assert "--judge-model" in done.err
    benchmark, judge = read_manifest(str(tasks), {"scorer": "judge"}).open(None), ScriptedModel("correct")
    assert grade_recording(benchmark, RecordedRun(benchmark.tasks()[0], answer="a city"), judge).passed
    assert len(judge.prompts) == 1


def test_a_generated_benchmark_is_graded_on_its_calls(cli, tmp_path):
    benchmark = read_manifest("workflows").open(None)
    task = benchmark.tasks()[0]
    calls = [asdict(step.action) for step in grade_recording(benchmark, RecordedRun(task)).correction]
    runs = write(tmp_path / "runs.jsonl", {"task": task.id, "calls": calls}, {"task": task.id, "calls": calls[:-1]})
    assert [row["passed"] for row in json.loads(cli("grade", "workflows", runs, "--json").out)["rows"]] == [True, False]
