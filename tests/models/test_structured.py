import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from evolvelab.core.models import Prompt, Reply, chat
from evolvelab.core.usage import metered
from evolvelab.models.structured import ask
from tests.support.loopback import failure
from tests.support.loopback import text_of as text_sent
from tests.support.scripted import ScriptedModel, text_of

QUESTION = Prompt(chat("What did you learn?"))
GOOD = '{"lesson": "ask"}'


class Lesson(BaseModel):
    lesson: str


@pytest.mark.parametrize(
    ("text", "lesson"),
    [
        (f"Here [1]:\n```json\n{GOOD}\n```\nEnjoy!", "ask"),
        (f"Step [1] gives {GOOD}.", "ask"),
        ("{'lesson': 'ask',}", "ask"),
        (r'{"lesson": "match \d"}', r"match \d"),
        ('<think>{"lesson": "no"}</think>' + GOOD, "ask"),
        ('{"lesson": "use ```x```"}', "use ```x```"),
    ],
)
def test_untidy_json_is_read_the_first_time(text, lesson):
    assert ask(ScriptedModel([text, ""]), QUESTION, Lesson) == Lesson(lesson=lesson)


def test_a_missing_key_is_asked_for_with_the_error_and_the_schema():
    model = ScriptedModel(['{"moral": "ask"}', GOOD])
    with metered() as meter:
        assert ask(model, QUESTION, Lesson).lesson == "ask"
    assert "lesson: Field required" in text_of(model.prompts[1])
    assert '"properties"' in text_of(model.prompts[1])
    assert (meter.usage.calls, meter.usage.unusable) == (2, 1)


def test_a_cut_off_reply_is_never_used():
    with metered() as meter:
        assert ask(ScriptedModel(Reply(GOOD, cut_off=True)), QUESTION, Lesson) is None
    assert meter.usage.unusable == 2


def test_an_empty_reply_through_the_gateway_is_counted_once(model, server):
    server.script = ""
    with metered() as meter:
        assert ask(model, QUESTION, Lesson) is None
    assert meter.usage.unusable == 2


@given(st.text('{}[]":,\\ lesson`\n1'))
def test_any_text_gives_a_value_or_is_counted(text):
    with metered() as meter:
        result = ask(ScriptedModel(text), QUESTION, Lesson)
    assert meter.usage.unusable == (0 if result else 2)


def test_a_rejected_schema_moves_into_the_prompt_for_good(model, server):
    server.script = lambda request: failure(400, "not supported") if "response_format" in request else GOOD
    assert ask(model, QUESTION, Lesson)
    assert ask(model, Prompt(chat("And then?")), Lesson)
    assert ['"properties"' in text_sent(request) for request in server.requests] == [False, True, True]
