import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evolvelab.core.errors import InputError
from evolvelab.core.models import Call
from evolvelab.core.tasks import Action, Grade, Step, Task
from evolvelab.core.usage import Usage
from evolvelab.journal.entries import Candidate, Progress
from evolvelab.journal.episodes import Episode, Outcome, Question, Recall
from evolvelab.journal.folders import new_run_folder
from evolvelab.journal.journal import Journal


@pytest.fixture(scope="module")
def journal(tmp_path_factory):
    with Journal(tmp_path_factory.mktemp("run"), create=True) as opened:
        yield opened


def episode(text="", records=()):
    recall = Recall(question=Question(query=text), text=text, records=records)
    step = Step(Action("app.tool", {"value": text}), text)
    return Episode(task=Task("1", text), steps=(step,), recalls=(recall,), answer=text, grade=Grade(True))


@given(st.text(st.characters(), max_size=20) | st.just("\ud800 and \x00"))
def test_any_text_comes_back_as_it_was(journal, text):
    key = ascii(text)
    journal.add_episode(key, key, episode(text))
    journal.add_call(Call(key, "agent", text, Usage()))
    assert journal.episodes_in(key) == {key: episode(text)}
    assert journal.find_call(key).value == text


def test_an_entry_is_replaced_by_key_and_keeps_its_place(tmp_path):
    with Journal(tmp_path, create=True) as journal:
        for id, hypothesis in [("b", "first"), ("a", ""), ("b", "second")]:
            journal.put(Candidate(id=id, hypothesis=hypothesis))
        assert [(one.id, one.hypothesis) for one in journal.all(Candidate)] == [("b", "second"), ("a", "")]


def test_a_reused_episode_is_paid_once_and_credited_to_each_trials_records(tmp_path):
    with Journal(tmp_path, create=True) as journal:
        for trial, record in [("one", "7"), ("two", "9")]:
            played = episode("same", (record,))
            journal.add_episode("key", "situation", played)
            journal.add_outcome(Outcome.of(played, "key", trial=trial, stage="test", position=0, clock=0), played)
        [outcome] = journal.outcomes("two", "test")
        assert journal.episode(outcome).recalls[0].records == ("9",)
        assert (journal.spent().episodes, journal.spent().episodes_reused) == (1, 1)


def test_one_call_without_a_price_makes_the_cost_unknown_and_not_zero(tmp_path):
    with Journal(tmp_path, create=True) as journal:
        journal.add_call(Call("a", "agent", "", Usage.of(10, 5, 0.25)))
        journal.add_call(Call("a", "agent", "", Usage.of(10, 5, 0.25)))
        assert journal.spent().usd == 0.25
        journal.add_call(Call("b", "memory", "", Usage.of(1, 1)))
        assert (journal.spent().usd, journal.spent().tokens, journal.priced_usd()) == (None, 17, 0.25)


def test_a_live_run_can_be_read_but_not_written_by_another(tmp_path):
    with Journal(tmp_path, create=True) as writer:
        writer.put(Progress(phase="Racing"))
        with Journal(tmp_path) as reader:
            assert reader.progress().status == "running"
        with pytest.raises(InputError, match="another process"):
            Journal(tmp_path, write=True)
    with Journal(tmp_path) as reader:
        assert reader.progress().status == "stopped"


def newer(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize("write", [False, True])
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (newer, "newer EvolveLab"),
        (lambda path: path.write_bytes(b"not a database" * 100), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
        (lambda path: path.write_bytes(b""), "damaged"),
    ],
)
def test_a_damaged_or_newer_run_is_named_and_left_as_it_is(tmp_path, spoil, message, write):
    Journal(tmp_path, create=True).close()
    spoil(tmp_path / "run.db")
    before = (tmp_path / "run.db").read_bytes()
    with pytest.raises(InputError, match=rf"run\.db.*{message}"), Journal(tmp_path, write=write) as journal:
        journal.result()
    assert (tmp_path / "run.db").read_bytes() == before


def test_a_new_run_never_takes_a_folder_that_holds_something(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [str(new_run_folder(None, "x", Journal.spent)) for _ in range(2)] == ["runs/x-1", "runs/x-2"]
    with pytest.raises(InputError, match="not an empty folder"):
        new_run_folder(tmp_path, "x", Journal.spent)
