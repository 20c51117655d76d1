import json

import pytest

from evolvelab import Action, InputError, Step
from evolvelab.benchmarks.logs import read_logs


def call(id_, city):
    return {"id": id_, "type": "function", "function": {"name": "weather", "arguments": json.dumps({"city": city})}}


CHAT = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "Warmer: Oslo or Rome?"}]},
    {"role": "assistant", "content": "Checking.", "tool_calls": [call("a", "Oslo"), call("b", "Rome")]},
    {"role": "tool", "tool_call_id": "b", "content": "20"},
    {"role": "tool", "tool_call_id": "a", "content": "5"},
    {"role": "assistant", "content": "Rome", "tool_calls": None},
]


@pytest.fixture
def logs(tmp_path):
    def read(*lines):
        (tmp_path / "logs.jsonl").write_text("\n".join(map(json.dumps, lines)))
        return read_logs(tmp_path / "logs.jsonl")

    return read


@pytest.mark.parametrize("lines", [[CHAT], [[CHAT]], CHAT, [{"messages": CHAT}], [{"logs": [CHAT]}]])
def test_a_conversation_becomes_steps_with_their_own_results(logs, lines):
    [log] = logs(*lines)
    assert (log.query, log.answer, log.passed) == ("Warmer: Oslo or Rome?", "Rome", None)
    assert log.steps == (
        Step(Action("weather", {"city": "Oslo"}), "5", thought="Checking."),
        Step(Action("weather", {"city": "Rome"}), "20"),
    )


def test_items_of_the_responses_api_are_read(logs):
    [log] = logs(
        [
            {"role": "user", "content": "Oslo?"},
            {"type": "function_call", "call_id": "a", "name": "weather", "arguments": "{broken"},
            {"type": "function_call_output", "call_id": "a", "output": "5"},
        ]
    )
    assert log.steps == (Step(Action("weather", {"input": "{broken"}), "5"),)


def test_outcomes_are_read_in_their_usual_forms(logs):
    outcomes = [{"passed": "false"}, {"outcome": "Success"}, {"score": 0.5}, {"metadata": {"is_correct": True}}, {}]
    found = logs(*({"messages": CHAT, **outcome} for outcome in outcomes))
    assert [log.passed for log in found] == [False, True, False, True, None]


@pytest.mark.parametrize(
    ("log", "message"),
    [
        ({"messages": CHAT, "outcome": "so-so"}, "outcome is 'so-so'"),
        ({"messages": CHAT[2:]}, "it has no query"),
        ({"messages": ["hi"]}, "message 1 needs a `role`"),
        ({"query": "a", "answer": "b"}, "it has neither"),
    ],
)
def test_a_log_that_cannot_be_read_is_refused_with_its_line(logs, log, message):
    with pytest.raises(InputError, match=f"line 2: {message}"):
        logs(CHAT, log)


def test_rows_of_calls_can_come_from_a_spreadsheet(tmp_path):
    (tmp_path / "logs.csv").write_text('query,calls,passed\nWave,"[{""tool"": ""wave""}]",TRUE\n')
    [log] = read_logs(tmp_path / "logs.csv")
    assert (log.steps, log.passed) == ((Step(Action("wave")),), True)


@pytest.mark.parametrize(("name", "passed"), [("gpt-4_all", 294), ("gpt-4_domains", 340)])
def test_recordings_keep_their_verdicts(shared_data, name, passed):
    found = read_logs(shared_data / "workbench-recordings" / f"{name}.jsonl")
    assert (len(found), sum(log.passed for log in found)) == (690, passed)
