"""The `solo` agent: one model with every tool."""

from dataclasses import dataclass

from evolvelab.agents.actor import PROMPTS_VERSION, Actor
from evolvelab.core.agents import Answer, Assignment, Memory
from evolvelab.core.models import LanguageModel


@dataclass(frozen=True)
class SoloAgent:
    model: LanguageModel
    black_box = False

    @property
    def identity(self) -> str:
        return f"solo {PROMPTS_VERSION} {self.model.name}"

    def solve(self, task: Assignment, memory: Memory) -> Answer:
        return Answer(work_alone(Actor(self.model, task, memory)))


def work_alone(actor: Actor) -> str:
    task = actor.task
    while not task.done:
        actor.prepare()
        move = actor.decide(actor.situation(task.tools))
        if not move.actions:
            return move.text
        actor.act(move)
    return actor.last_word(actor.situation(task.tools))
