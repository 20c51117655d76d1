"""A team's task agents: each has one app's tools and works on the subtask that it is given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from evolvelab.agents.actor import Actor
from evolvelab.agents.situation import Move, Situation, Turn
from evolvelab.core.agents import Assignment, Memory
from evolvelab.core.models import LanguageModel
from evolvelab.core.parallel import side_by_side
from evolvelab.core.tasks import Tool
from evolvelab.core.transcript import ANSWER, write_step

GENERAL = "general"
"""The task agent for tools that belong to no app."""

_MOST_TURNS = 8
_BRIEF = (
    "You are the {app} agent of a team. Do only the task below, then report what you did and found. "
    "It is part of this request: {query}"
)


def app_of(tool: Tool) -> str:
    return tool.app or GENERAL


@dataclass(frozen=True)
class Delegation:
    app: str
    subtask: str
    tool: str = ""
    """Set by an orchestrator too small to write subtasks. The subtask is then one call of this tool."""


class TaskAgent:
    def __init__(self, model: LanguageModel, task: Assignment, memory: Memory, delegation: Delegation) -> None:
        self.actor = Actor(model, task, memory, delegation.app, delegation.subtask)
        self.finished = False
        self._delegation = delegation
        self._opening = task.state
        self._answer = ""

    def situation(self) -> Situation:
        task, delegation = self.actor.task, self._delegation
        if delegation.tool:
            # Nobody has put earlier findings into the subtask, so it reads them in the team's steps.
            situation = self.actor.situation([tool for tool in task.tools if tool.name == delegation.tool])
            return replace(situation, query=delegation.subtask, turns=[Turn((step,)) for step in task.steps])
        tools = [tool for tool in task.tools if app_of(tool) == delegation.app or tool.name in task.skills]
        instructions = f"{task.instructions}\n{_BRIEF.format(app=delegation.app, query=task.query)}".strip()
        situation = self.actor.situation(tools)
        return replace(situation, query=delegation.subtask, instructions=instructions, opening=self._opening)

    def take(self, move: Move) -> None:
        if move.actions:
            self.actor.act(move)
        else:
            self._answer = move.text
        self.finished = not move.actions or bool(self._delegation.tool) or len(self.actor.turns) >= _MOST_TURNS

    def report(self) -> str:
        lines = [write_step(replace(step, thought="")) for turn in self.actor.turns for step in turn.steps]
        if self._answer:
            lines.append(f"{ANSWER} {self._answer}")
        return "\n".join(lines) or "It did nothing."


def work_in_lockstep(agents: Sequence[TaskAgent], task: Assignment) -> None:
    """Only the model calls of a round run side by side, so the order of recalls and actions never varies."""
    while not task.done and (busy := [agent for agent in agents if not agent.finished]):
        for agent in busy:
            agent.actor.prepare()
        pending = [(agent.actor, agent.situation()) for agent in busy]
        moves = side_by_side(lambda pair: pair[0].decide(pair[1]), pending)
        for agent, move in zip(busy, moves, strict=True):
            agent.take(move)
