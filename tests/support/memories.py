"""Small memories and episodes for tests."""

import json

from evolvelab.core.experience import Experience
from evolvelab.core.memory import make_request
from evolvelab.core.tasks import Action, Step, Tool
from evolvelab.models.embedders import WordEmbedder
from evolvelab.providers.genotype import parse_genotype, read_genotype
from evolvelab.providers.memory import GenotypeMemory
from tests.support.memory_model import memory_model, reply_to
from tests.support.scripted import ScriptedModel


def design(encode="trace", store="table", retrieve="rank", manage=()):
    bank = {"encode": encode, "store": store, "retrieve": retrieve, "manage": manage}
    return parse_genotype({"name": "test", "banks": [bank]}, "test")


def memory_of(genotype, path=None, *, model=None, embedder=None, frozen=False):
    genotype = read_genotype(genotype) if isinstance(genotype, str) else genotype
    model, embedder = model or memory_model(), embedder or WordEmbedder()
    return GenotypeMemory(genotype, path, model=model, embedder=embedder, frozen=frozen)


def step(tool, observation="ok", *, failed=False, thought="", role="", subtask="", **arguments):
    return Step(Action(tool, arguments), observation, failed, thought, role, subtask)


def episode(query, *steps, passed=True, correction=(), **rest):
    steps = steps or (step("desk.file"),)
    actions = [one.action for one in (*steps, *correction)]
    tools = {a.tool: Tool(a.tool, "", {name: {"type": "string"} for name in a.arguments}) for a in actions}
    rest = {"task_id": query, "tools": tuple(tools.values()), **rest}
    return Experience(query=query, steps=steps, passed=passed, correction=tuple(correction), **rest).to_trajectory()


def items(memory, query, **request):
    return memory.provide_memory(make_request(query, **request)).memories


def bodies(memory):
    return [record.body for record in memory.records()]


def replying(**replies):
    """A model that gives these values, in turn and then the last for ever, to prompts that ask for their fields."""
    queues = {name: list(values) for name, values in replies.items()}

    def script(prompt):
        reply = json.loads(reply_to(prompt))
        for name in reply.keys() & queues.keys():
            reply[name] = queues[name].pop(0) if len(queues[name]) > 1 else queues[name][0]
        return json.dumps(reply)

    return ScriptedModel(script)
