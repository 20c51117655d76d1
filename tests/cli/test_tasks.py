import json
import os
import subprocess
import sys

from evolvelab.cli.process import prints_to_stderr


def test_json_lists_every_task_whatever_the_users_code_prints(cli, tmp_path):
    (tmp_path / "t.csv").write_text("Quiz\ntext,answer\nBond?,007\n")
    (tmp_path / "loud.py").write_text("print('loading')\ndef score(answer, expected): return True\n")
    done = cli("tasks", tmp_path / "t.csv", "--query-column", "text", "--scorer", f"{tmp_path}/loud.py:score", "--json")
    assert json.loads(done.out) == [{"id": "1", "query": "Bond?", "answer": "007", "family": ""}]
    assert "loading" in done.err
    assert "header is on line 2" in done.err


def test_the_summary_names_the_columns_and_keeps_text_as_text(cli, tmp_path):
    (tmp_path / "t.csv").write_text("Prompt,Target,shop\n" + "".join(f"[/x]\x1b[31m {n},{n},a\n" for n in range(12)))
    out = cli("tasks", tmp_path / "t.csv").out
    for part in ("12 tasks", "query from 'Prompt'", "'shop'", "[/x]\\x1b[31m", "2 more"):
        assert part in out


def test_a_bundled_benchmark_is_listed_too(cli):
    assert all(task["id"] and task["query"] for task in json.loads(cli("tasks", "workflows", "--json").out))


def test_a_missing_file_is_bad_input(cli):
    done = cli("tasks", "nowhere.csv")
    assert (done.status, done.out) == (2, "")
    assert "nowhere.csv" in done.err


def test_output_from_c_code_and_child_processes_is_moved_too(capfd):
    with prints_to_stderr():
        os.write(1, b"low ")
        subprocess.run([sys.executable, "-Sc", "print('child')"], check=True)
    print("result")
    assert capfd.readouterr() == ("result\n", "low child\n")
