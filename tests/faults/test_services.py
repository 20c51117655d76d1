from tests.support.lives import KEY, essence
from tests.support.loopback import random_faults


def test_a_fifth_of_replies_failing_gives_the_clean_result(cli, hosted, evolve, run, unbroken):
    hosted.faults = random_faults(0.2)
    assert cli(*evolve).status == 0
    assert len(hosted.injected) > 4
    assert essence(run) == unbroken.essence


def test_a_lost_network_stops_the_run_and_blames_nobody(cli, hosted, evolve, run, unbroken, monkeypatch):
    monkeypatch.setenv("EVOLVELAB_PATIENCE", "0")
    hosted.faults = lambda request: "drop" if len(hosted.requests) > len(unbroken.requests) / 2 else None
    stopped = cli(*evolve)
    assert stopped.status == 3
    assert f"evolvelab resume {run}" in stopped.err
    hosted.faults = None
    assert cli("resume", run, "--json").json()["spent"]["calls"] == unbroken.spent.calls
    assert essence(run) == unbroken.essence


def test_a_wrong_key_stops_the_run_at_once_and_is_neither_shown_nor_stored(cli, hosted, evolve, run, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    hosted.faults = lambda request: "401"
    stopped = cli(*evolve)
    assert stopped.status == 2
    assert "refused the API key" in stopped.err
    assert f"evolvelab resume {run}" in stopped.err
    assert len(hosted.requests) <= 6  # one for each episode under way
    assert KEY not in stopped.out + stopped.err
    assert KEY.encode() not in (run / "run.db").read_bytes()
