import json

import pytest

from tests.support.labs import write_yaml
from tests.support.lives import TINY, essence, evolution


def test_a_dollar_cap_holds_leaves_room_for_the_test_and_can_be_raised(cli, evolve, run, unbroken):
    cap = 0.9 * unbroken.spent.usd + 0.003  # the most that one call of the memory could cost
    stopped = cli(*evolve, "--max-usd", cap, "--concurrency", 32)
    result = json.loads(stopped.out)
    assert (stopped.status, result["status"]) == (3, "stopped")
    assert result["spent"]["usd"] <= cap
    assert result["arms"]
    left = cli("resume", run, "--dry-run", "--json").json()
    assert 0 < left["episodes"] < cli(*evolve, "--dry-run").json()["episodes"]
    assert cli("resume", run, "--max-usd", 1).status == 0
    assert essence(run) == unbroken.essence
    assert cli("resume", run, "--dry-run", "--json").json()["calls"] == 0


def test_the_test_is_provided_for_without_any_shared_experience(cli, evolve, tmp_path):
    write_yaml(tmp_path / "tiny.yaml", **TINY | {"experience": 0, "generations": 5, "patience": None})
    stopped = cli(*evolve, "--max-usd", 0.016)
    assert stopped.status == 3, stopped.err
    result = json.loads(stopped.out)
    assert result["spent"]["usd"] <= 0.016
    assert result["arms"]


def test_an_episode_cap_holds_in_the_middle_of_a_batch(cli, hosted, run):
    options = [*hosted.options, "--learn-tasks", 4, "--test-tasks", 4, "--concurrency", 32, "--out", run]
    stopped = cli("compare", "--provider", "trace", *options, "--max-episodes", 3, "--json")
    assert (stopped.status, json.loads(stopped.out)["spent"]["episodes"]) == (3, 3)
    assert cli("resume", run, "--max-episodes", 99, "--json").json()["spent"]["calls"] == len(hosted.requests)


@pytest.mark.parametrize(
    ("model", "cap", "message"), [("openai/unlisted", 5, "no known price"), ("openai/gpt-4o-mini", 1e-4, "too small")]
)
def test_a_dollar_cap_that_cannot_be_kept_is_refused_first(cli, hosted, tmp_path, run, model, cap, message):
    refused = cli(*evolution(tmp_path, hosted, model=model), "--out", run, "--max-usd", cap)
    assert refused.status == 2
    assert message in refused.err
    assert not hosted.requests
    assert not run.exists()


def test_a_dry_run_is_of_the_right_order(cli, evolve, unbroken):
    estimate, spent = cli(*evolve, "--dry-run").json(), unbroken.spent
    assert spent.episodes <= estimate["episodes"]
    for figure in ("calls", "tokens", "usd"):
        assert 0.5 < estimate[figure] / getattr(spent, figure) < 10
