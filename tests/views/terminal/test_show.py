import csv
import json
from threading import Timer

import pytest
import yaml

from evolvelab.journal.entries import Candidate, Progress, Run
from evolvelab.views.flips import flips


@pytest.mark.parametrize("command", ["show", "watch"])
def test_a_finished_run_gives_its_result_as_text_and_as_json(cli, evolved, command):
    result = evolved.result()
    assert cli(command, evolved.folder).out.startswith(result.summary[:40])
    assert json.loads(cli(command, evolved.folder, "--json").out) == result.model_dump(mode="json")


def test_watch_follows_a_live_run_until_it_ends(cli, racing):
    def stop():
        racing.put(Progress(status="stopped", reason="It was interrupted."))
        racing.close()

    Timer(0.6, stop).start()
    status, out, err = cli("watch", racing.folder, "--json")
    assert (status, json.loads(out)["status"]) == (3, "stopped")
    assert "Generation 1: racing" in err


def test_generations_show_diagnoses_edits_refusals_drops_and_the_tree(cli, racing):
    out = cli("show", racing.folder, "--generations").out
    for part in ("Too little is recalled. [/path]", "(episodes 1, 4)", "no usable reply", "same as its parent"):
        assert part in out
    assert out.index("Dropped g1-3") < out.index("Family tree") < out.index("├ g1-1")
    assert "\x1b" not in out


def test_a_candidates_genotype_reads_back_as_yaml(cli, evolved):
    out = cli("show", evolved.folder, "--candidate", "g1-1").out
    shown = out.partition("\nGenotype\n")[2].partition("\nIn the search")[0]
    assert yaml.safe_load(shown) == evolved.need(Candidate, "g1-1").genotype
    assert "Diagnosis of trace" in out


def test_memory_lists_records_up_to_the_limit(cli, evolved):
    out = cli("show", evolved.folder, "--memory", "--arm", "trace", "--limit", 2).out
    assert out.startswith("trace holds 16 records.")
    assert out.count("Task: ") == 2


def test_flips_lead_to_a_tasks_episodes_with_recalls_before_steps(cli, evolved):
    found = flips(evolved, evolved.result().champion)
    task = found.wins[0].episode.task
    out = cli("show", evolved.folder, "--flips").out
    assert f"won {found.won} and lost {found.lost} of 16" in out
    assert out.rstrip().endswith(f"--task {task.id}")
    out = cli("show", evolved.folder, "--task", task.id).out
    assert task.query in out
    assert "Failed: none (test)" in out
    passed = out.partition("Passed: ")[2]
    assert passed.index("recalled") < passed.index("step 1")


def test_arms_and_tables_hold_every_arm(cli, evolved):
    names = [arm.name for arm in evolved.result().arms]
    assert [
        row["name"] for row in csv.DictReader(cli("show", evolved.folder, "--csv", "arms").out.splitlines())
    ] == names
    assert "recalled" in cli("show", evolved.folder, "--arms").out


def test_a_private_benchmarks_pages_come_with_a_warning(cli, racing):
    racing.put(racing.need(Run).model_copy(update={"private": True}))
    assert "forbids sharing" in cli("show", racing.folder, "--generations").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--candidate", "trce"], "Did you mean 'trace'?"),
        (["--memory", "--arm", "nome"], "Did you mean 'none'?"),
        (["--task", "nowhere"], "no episode of a task 'nowhere'"),
        (["--csv", "arm"], "Did you mean 'arms'?"),
        (["--flips", "--json"], "Give one of them"),
        (["--arm", "trace"], "--arm goes with"),
    ],
)
def test_a_mistaken_option_is_named(cli, evolved, arguments, message):
    status, out, err = cli("show", evolved.folder, *arguments)
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.parametrize("option", ["--arms", "--memory", "--flips"])
def test_pages_of_the_test_say_when_it_is_not_taken_yet(cli, racing, option):
    assert "has not taken its test yet" in cli("show", racing.folder, option).err
