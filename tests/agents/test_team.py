from threading import Barrier

from evolvelab.agents.team import TeamAgent
from evolvelab.core.models import Reply
from evolvelab.core.tasks import Action
from tests.agents.worlds import SkilledMemory, calls, solve
from tests.support.scripted import FixedMemory, ScriptedModel, text_of


def delegate(*pairs):
    return Reply("A plan.", tuple(Action("delegate", {"agent": agent, "subtask": text}) for agent, text in pairs))


def call_once(prompt):
    acted = prompt.content[-1]["role"] == "tool"
    return "finished" if acted else calls((prompt.tools[0].name, "a"))


def test_subtasks_of_one_reply_run_in_parallel_and_act_in_their_order():
    together = Barrier(2, timeout=10)

    def worker(prompt):
        together.wait()
        return call_once(prompt)

    lead = ScriptedModel([delegate(("files", "Read."), ("mail", "Write.")), "all done"])
    answer, steps = solve(TeamAgent(lead, ScriptedModel(worker)))
    assert answer == "all done"
    assert [(step.action.tool, step.role, step.subtask) for step in steps] == [
        ("files.read", "files", "Read."),
        ("mail.send", "mail", "Write."),
    ]


def test_the_orchestrator_reads_reports_and_plans_again_with_its_own_memory():
    memory, workers = FixedMemory(), ScriptedModel(call_once)
    lead = ScriptedModel([delegate(("files", "Read.")), delegate(("mail", "Write.")), "ok"])
    solve(TeamAgent(lead, workers), memory)
    assert "Result: saw a\nAnswer: finished" in text_of(lead.prompts[1])
    assert [tool.name for tool in workers.prompts[0].tools] == ["files.read"]
    assert [(request.role, request.subtask, request.step) for request in memory.requests][:6] == [
        ("orchestrator", "", 0),
        ("files", "Read.", 0),
        ("files", "Read.", 1),
        ("files", "Read.", 2),
        ("orchestrator", "", 2),
        ("mail", "Write.", 0),
    ]


def test_a_delegation_to_nobody_is_explained_and_cannot_go_on_for_ever():
    lead = ScriptedModel(delegate(("printer", "Print.")))
    assert solve(TeamAgent(lead, ScriptedModel()), max_steps=3) == ("", [])
    assert "one of these agents: mail, files" in text_of(lead.prompts[1])
    assert len(lead.prompts) == 4


def test_tools_without_an_app_form_one_agent():
    lead = ScriptedModel([delegate(("general", "Look.")), "ok"])
    _, steps = solve(TeamAgent(lead, ScriptedModel(call_once)), tools=("search", "read"))
    assert [step.role for step in steps] == ["general"]


def test_with_no_tools_the_orchestrator_answers():
    assert solve(TeamAgent(ScriptedModel("Paris"), ScriptedModel()), tools=()) == ("Paris", [])


def test_any_task_agent_can_call_a_recalled_skill():
    workers = ScriptedModel([Reply("", (Action("greet"),)), "ok"])
    _, steps = solve(TeamAgent(ScriptedModel([delegate(("files", "Greet.")), "ok"]), workers), SkilledMemory())
    assert [tool.name for tool in workers.prompts[0].tools] == ["files.read", "greet"]
    assert [(step.skill, step.role) for step in steps] == [("greet", "files")]


def test_a_small_orchestrator_names_the_tool_and_its_task_agent_writes_the_call():
    lead = ScriptedModel([" files.read(", "Action: mail.send(", "Done."], small=True)
    workers = ScriptedModel([' files.read(text="a")', ' mail.send(text="b")'], small=True)
    _, steps = solve(TeamAgent(lead, workers))
    assert [(step.role, step.subtask, step.observation) for step in steps] == [
        ("files", "Does it for: Do it.", "saw a"),
        ("mail", "Does it for: Do it.", "saw b"),
    ]
    assert "files.read" not in workers.prompts[1].grammar
    assert lead.prompts[1].content.endswith('Action: files.read(text="a")\nResult: saw a\n')


def test_a_capable_orchestrator_can_lead_small_task_agents():
    workers = ScriptedModel([' mail.send(text="a")', "Done."], small=True)
    _, steps = solve(TeamAgent(ScriptedModel([delegate(("mail", "Write.")), "ok"]), workers))
    assert [step.observation for step in steps] == ["saw a"]
    assert workers.prompts[0].content.endswith("Task: Write.\nAction:")


def test_a_small_orchestrator_can_lead_capable_task_agents():
    lead = ScriptedModel([" files.read(", "Action: mail.send(", "Done."], small=True)
    workers = ScriptedModel([calls(("files.read", "a")), "I would rather not."])
    _, steps = solve(TeamAgent(lead, workers))
    assert [step.observation for step in steps] == ["saw a"]
