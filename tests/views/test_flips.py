from evolvelab.journal.entries import TrialRecord
from evolvelab.views.flips import flips, recalled
from tests.views.journals import play, written_run


def test_every_flip_is_counted_and_only_the_first_are_read(tmp_path):
    with written_run(tmp_path) as journal:
        found = flips(journal, "g1-1", limit=2)
    assert (found.tasks, found.won, found.lost) == (4, 3, 1)
    assert [flip.episode.task.id for flip in found.wins + found.losses] == ["t00", "t01", "t02"]
    assert all(flip.episode.passed != flip.other.passed for flip in found.wins + found.losses)
    assert recalled(found.wins[0].episode) == ["words", "Skills: words"]


def test_folds_are_joined_and_other_repeats_and_targets_kept_apart(tmp_path):
    with written_run(tmp_path) as journal:
        for place in ({"fold": 1}, {"repeat": 1}, {"target": "away"}):
            for name, passes in (("g1-1", "00"), ("none", "11")):
                play(journal, TrialRecord(id=f"{name}{place}", candidate=name, purpose="test", **place), passes)
        home, away = flips(journal, "g1-1"), flips(journal, "g1-1", target="away")
    assert (home.tasks, home.won, home.lost) == (6, 3, 3)
    assert (away.tasks, away.won, away.lost) == (2, 0, 2)
