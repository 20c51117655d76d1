import pytest

from evolvelab.evolver.planning.candidates import NONE, control
from evolvelab.evolver.planning.options import LimitOptions
from evolvelab.evolver.running.start import reopen
from evolvelab.journal.entries import Progress, TrialRecord
from tests.support.labs import open_lab, scripted_models


def progress_after(lab, tasks):
    lab.tracker.expect(100)
    trial = lab.start_trial(lab.home, TrialRecord(id="some", purpose="experience"), control(NONE))
    trial.play(lab.home.plan.streams[0].test[:tasks], "test")
    lab.tracker.phase("Played")
    progress = lab.journal.need(Progress)
    lab.close()
    lab.close_memories()
    return progress


def test_episodes_that_a_resumed_run_only_replays_give_no_estimate_of_the_time_left(tmp_path):
    with scripted_models():
        first = progress_after(open_lab(tmp_path, test_tasks=20), 10)
        again = progress_after(reopen(tmp_path / "run", LimitOptions()), 10)
        further = progress_after(reopen(tmp_path / "run", LimitOptions()), 20)
    assert (first.done, again.done, further.done) == (10, 10, 20)
    assert first.seconds_left > 0
    assert again.seconds_left is None
    assert further.seconds_left == pytest.approx(80 * (further.seconds - again.seconds) / 10)
