import pytest

from evolvelab.agents.solo import SoloAgent
from evolvelab.core.errors import PromptTooLong
from evolvelab.core.models import Reply
from evolvelab.core.tasks import Action
from tests.agents.worlds import SkilledMemory, StepMemory, calls, solve
from tests.support.scripted import FixedMemory, ScriptedModel, text_of

FIRST, SECOND = ' mail.send(text="a")', 'Action: files.read(text="b")'


def test_every_call_of_a_reply_is_made_and_a_text_reply_is_the_answer():
    model = ScriptedModel([calls(("mail.send", "a"), ("files.read", "no"), thought="Both."), "42"])
    answer, steps = solve(SoloAgent(model))
    assert answer == "42"
    assert [(step.observation, step.failed, step.thought) for step in steps] == [
        ("saw a", False, "Both."),
        ("refused", True, ""),
    ]
    asked, *results = model.prompts[1].content[2:]
    assert [call["id"] for call in asked["tool_calls"]] == [result["tool_call_id"] for result in results]


def test_memory_is_asked_at_the_start_and_before_each_action_with_what_happened():
    memory, model = StepMemory(), ScriptedModel([calls(("mail.send", "a")), "ok"])
    solve(SoloAgent(model), memory)
    assert [(request.step, request.state) for request in memory.requests] == [(0, ""), (1, ""), (2, "saw a")]
    assert 'mail.send(text="a")' in memory.requests[-1].context
    assert all(f"advice {step}" in text_of(model.prompts[-1]) for step in range(3))


@pytest.mark.parametrize("small", [False, True])
def test_prompts_hold_recalled_text_once_and_neither_the_id_nor_the_answer(small):
    model = ScriptedModel([FIRST if small else calls(("mail.send", "a")), "Done."], small=small)
    solve(SoloAgent(model), FixedMemory("a {{ lesson }}"))
    text = text_of(model.prompts[-1])
    assert text.count("a {{ lesson }}") == 1
    assert "secret" not in text
    assert "id-7" not in text


@pytest.mark.parametrize("small", [False, True])
def test_a_recalled_skill_can_be_called(small):
    model = ScriptedModel([" greet()" if small else Reply("", (Action("greet"),)), "Done."], small=small)
    _, steps = solve(SoloAgent(model), SkilledMemory())
    assert "greet" in model.prompts[0].grammar or model.prompts[0].tools[-1].name == "greet"
    assert [(step.skill, step.observation) for step in steps] == [("greet", "saw hello")]


def test_unusable_replies_are_never_acted_on_and_end_the_episode():
    model = ScriptedModel(Reply("half a tho", (Action("mail.send"),), cut_off=True))
    assert solve(SoloAgent(model)) == ("", [])
    assert [prompt.sample for prompt in model.prompts] == [0, 1, 2]


def test_an_agent_out_of_steps_is_asked_for_its_answer():
    model = ScriptedModel([calls(("mail.send", "a")), "a guess"])
    assert solve(SoloAgent(model), max_steps=1)[0] == "a guess"
    assert "No steps are left" in text_of(model.prompts[-1])


def fitting(room, reply):
    def script(prompt):
        if len(text_of(prompt)) > room:
            raise PromptTooLong
        return reply

    return script


@pytest.mark.parametrize("small", [False, True])
def test_a_prompt_that_overflows_is_cut_and_never_sent_twice(small):
    model = ScriptedModel(fitting(3000, " 42"), small=small)
    assert solve(SoloAgent(model), FixedMemory("note\n\n" * 5000), tools=())[0] == "42"
    assert len({text_of(prompt) for prompt in model.prompts}) == len(model.prompts) > 1


def test_a_chat_with_nothing_to_cut_overflows_at_once():
    model = ScriptedModel(fitting(10, ""))
    with pytest.raises(PromptTooLong):
        solve(SoloAgent(model))
    assert len(model.prompts) == 1


def test_a_small_model_continues_a_transcript_and_each_prompt_extends_the_last():
    model = ScriptedModel([FIRST, SECOND, "Answer: 42"], small=True)
    answer, steps = solve(SoloAgent(model), FixedMemory("An example."))
    assert (answer, [step.observation for step in steps]) == ("42", ["saw a", "saw b"])
    first, second, third = (prompt.content for prompt in model.prompts)
    assert first.endswith("An example.\n\nTask: Do it.\nAction:")
    assert second.startswith(first)
    assert third.startswith(second)


def test_a_small_model_with_no_tools_can_only_answer():
    model = ScriptedModel(" Paris", small=True)
    assert solve(SoloAgent(model), tools=()) == ("Paris", [])
    assert model.prompts[0].content.endswith("Task: Do it.\nAnswer:")


def test_a_long_episode_keeps_the_task_the_nearest_example_and_the_latest_step():
    line = f'Action: mail.send(text="{"x" * 300}")'
    model = ScriptedModel([FIRST, *[line] * 38, SECOND, "Done."], small=True)
    tools = ["mail.send", "files.read", *(f"app.tool_number_{number}" for number in range(300))]
    solve(SoloAgent(model), FixedMemory("far\n\n" * 4000 + "nearest"), tools=tools, max_steps=50)
    assert max(len(prompt.content) for prompt in model.prompts) < 10_000
    assert "nearest\n\nTask: Do it." in model.prompts[-1].content
    assert model.prompts[-1].content.endswith("Result: saw b\n")
