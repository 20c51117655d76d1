import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evolvelab.core.errors import Refused
from evolvelab.core.experience import Experience
from evolvelab.core.memory import make_request
from evolvelab.core.tasks import Action, Step, Tool
from evolvelab.models.embedders import WordEmbedder
from evolvelab.providers.genotype import parse_genotype, read_genotype
from evolvelab.providers.memory import GenotypeMemory
from evolvelab.providers.skills.deriving import derive
from evolvelab.providers.skills.program import check_name
from evolvelab.providers.skills.running import replay
from tests.support.scripted import ScriptedModel, text_of

PEOPLE = {"type": "string", "enum": ["ada", "bo", "security"]}
TOOLS = (Tool("accounts.disable", "", {"user": PEOPLE}, ("user",)), Tool("mail.send", "", {"to": PEOPLE}, ("to",)))
OFFBOARD = "def offboard(user):\n    accounts.disable(user=user)\n    return mail.send(to='security')"


def offboarding(user):
    return [Action("accounts.disable", {"user": user}), Action("mail.send", {"to": "security"})]


def solved(query="Offboard ada", actions=None):
    steps = tuple(Step(action, "ok") for action in actions or offboarding("ada"))
    return Experience(query=query, steps=steps, passed=True, tools=TOOLS)


def draft(code=OFFBOARD, description="Closes the account of a leaver.", **arguments):
    return json.dumps({"code": code, "description": description, "arguments": arguments or {"user": "ada"}})


def memory_of(design, model=None):
    if isinstance(design, dict):
        bank = {"encode": {"use": "skill", **design}, "store": "table", "retrieve": {"use": "rank", "k": 5}}
        genotype = parse_genotype({"name": "skills", "banks": [bank]}, "test")
    else:
        genotype = read_genotype(design)
    return GenotypeMemory(genotype, model=model, embedder=WordEmbedder())


def learn(memory, *episodes):
    for episode in episodes:
        memory.take_in_memory(episode.to_trajectory())
    return memory


def skills(memory, query="Offboard bo"):
    return {skill.tool.name: skill for skill in memory.provide_memory(make_request(query)).skills}


def actions_of(skill, observation="ok", **arguments):
    taken = []
    skill.run(arguments, lambda action: taken.append(action) or observation)
    return taken


def test_voyager_finds_code_by_its_description_and_keeps_the_newer_of_one_name():
    newer = OFFBOARD.replace("return ", "")
    other = draft("def greet(user):\n    mail.send(to=user)", "Welcomes a newcomer.")
    memory = memory_of("voyager", ScriptedModel([draft(), draft(newer), other]))
    learn(memory, solved(), solved(), solved("Greet ada", [Action("mail.send", {"to": "ada"})]))
    assert [(record.name, record.fields["version"]) for record in memory.records()] == [("offboard", 2), ("greet", 1)]
    best = memory.provide_memory(make_request("leaver")).memories[-1]
    assert best.content.startswith(newer)
    assert best.metadata["skill"].tool == Tool(
        "offboard", "Closes the account of a leaver.", {"user": PEOPLE}, ("user",)
    )


def test_a_small_model_is_not_asked_and_is_shown_the_skill_as_a_transcript():
    model = ScriptedModel(small=True)
    failed = Step(Action("mail.send", {"to": "bo"}), "refused", failed=True)
    corrected = Experience(query="Offboard ada", steps=(failed,), passed=False, correction=solved().steps, tools=TOOLS)
    memory = learn(memory_of("voyager", model), corrected, solved("bo has left", offboarding("bo")), solved())
    ((name, skill),) = skills(memory).items()
    assert memory.recall("Offboard bo") == f'Task: bo has left\nAction: {name}(user="bo")\nResult: ok\nDone.'
    assert (skill.tool.description, skill.tool.parameters) == ("Offboard <user>\n<user> has left", {"user": PEOPLE})
    assert actions_of(skill, user="bo") == offboarding("bo")
    assert not model.prompts


def test_skills_call_each_other_and_a_called_one_keeps_its_parameters():
    farewell = draft("def farewell(mail):\n    offboard(mail)\n    mail.send(to=mail)", mail="ada")
    model = ScriptedModel(
        [draft(), farewell, draft(OFFBOARD.replace("user=user", "user=who").replace("(user)", "(who)"))]
    )
    extra = Action("mail.send", {"to": "ada"})
    memory = learn(memory_of({}, model), solved(), solved("Farewell to ada", [*offboarding("ada"), extra]))
    skill = skills(memory)["farewell"]
    assert actions_of(skill, mail="ada") == [*offboarding("ada"), extra]
    assert OFFBOARD in skill.source and skill.tool.parameters == {"mail": PEOPLE}

    learn(memory, solved())
    assert "farewell calls offboard(user)" in text_of(model.prompts[-1])
    memory.forget([memory.records()[0].id])
    with pytest.raises(Refused, match="offboard, which is no longer available"):
        actions_of(skills(memory)["farewell"], mail="ada")


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        (OFFBOARD.replace("'security'", "user"), 'where the episode has mail.send(to="security")'),
        (OFFBOARD.partition("\n    return")[0], "ended without calling mail.send"),
        (OFFBOARD.replace("return ", "") + "\n    mail.send(to=user)", "after the last recorded action"),
        (OFFBOARD.replace("user=user", "user='ada'"), "user is never used"),
        (OFFBOARD.replace("user=user", "user"), "by name"),
        (OFFBOARD.replace("offboard", "len"), "belongs to a tool or to Python"),
        (OFFBOARD + "\noffboard('ada')", "one function and its imports"),
        ("def offboard(user):\n    open(user)", "PermissionError"),
        ("def offboard(", "SyntaxError"),
    ],
)
def test_wrong_code_is_sent_back_for_repair(code, complaint):
    model = ScriptedModel([draft(code), draft()])
    memory = learn(memory_of({}, model), solved())
    assert complaint in text_of(model.prompts[1])
    assert [record.fields["code"] for record in memory.records()] == [OFFBOARD]


@pytest.mark.parametrize("reply", ["no idea", draft("def offboard(user):\n    return user")])
def test_rules_stand_in_when_repairs_run_out(reply):
    model = ScriptedModel(reply)
    (skill,) = skills(learn(memory_of({"repairs": 1}, model), solved())).values()
    assert len(model.prompts) == 2
    assert actions_of(skill, user="bo") == offboarding("bo")


def test_failures_and_answers_without_actions_make_no_skill():
    episodes = replace(solved(), passed=False), Experience(query="2 + 2", answer="4", passed=True)
    assert learn(memory_of({"author": "rules"}), *episodes).count() == 0


@pytest.mark.parametrize("form", ["code", "macro"])
def test_a_skill_stops_at_a_refusal_and_refuses_wrong_arguments(form):
    (skill,) = skills(learn(memory_of({"author": "rules", "form": form}), solved())).values()
    taken = []

    def refuse(action):
        taken.append(action)
        raise Refused("not today")

    with pytest.raises(Refused, match=r"^not today$"):
        skill.run({"user": "bo"}, refuse)
    with pytest.raises(Refused, match=r"It takes \(user\), and was given \(name\)"):
        skill.run({"name": "bo"}, refuse)
    assert len(taken) == 1


def test_derived_code_reads_values_from_results_and_never_keeps_a_stale_one():
    steps = (
        Step(Action("mail.search", {"from": "ada"}), '{"id": "0042", "size": 7}'),
        Step(Action("mail.reply", {"id": "0042", "body": "Thanks, ada!"}), "sent"),
    )
    episode = Experience(query="Thank ada for her mail", steps=steps, passed=True)
    (code,) = skills(learn(memory_of({"author": "rules"}), episode)).values()
    assert actions_of(code, '{"id": "0913", "size": 2}', from_="bo") == [
        Action("mail.search", {"from": "bo"}),
        Action("mail.reply", {"id": "0913", "body": "Thanks, bo!"}),
    ]
    (macro,) = skills(learn(memory_of({"author": "rules", "form": "macro"}), episode)).values()
    assert macro.tool.required == ("from_", "id", "body")


TEXT = st.text("ab 1'\"\\\n{.é", max_size=6)
VALUES = TEXT | st.integers(-1, 12) | st.booleans() | st.none() | st.lists(TEXT, max_size=2)
ACTIONS = st.builds(
    Action,
    st.sampled_from(["mail.send", "web-search", "re", "import.x", "发送"]),
    st.dictionaries(st.sampled_from(["to", "mail", "from", "re", "a b", "result1", ""]), VALUES, max_size=3),
)


@given(TEXT, st.lists(st.builds(Step, ACTIONS, TEXT), min_size=1, max_size=4), st.sampled_from(["code", "macro"]))
def test_a_derived_skill_always_repeats_its_episode(query, steps, form):
    program, arguments = derive(Experience(query=query, steps=tuple(steps)), form)
    check_name(program.name, program.tools)
    assert replay(program, arguments, steps, {}) == steps[-1].observation
