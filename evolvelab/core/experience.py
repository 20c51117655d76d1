"""The typed reading of `TrajectoryData`, whose fields are loose so that any agent's logs fit."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from evolvelab.core.memory import TrajectoryData
from evolvelab.core.tasks import Action, Step, Tool
from evolvelab.core.transcript import write_step, write_transcript


@dataclass(frozen=True, kw_only=True)
class Experience:
    """One attempt at a task, with as much of its grade as the feedback lets a memory know."""

    query: str
    steps: tuple[Step, ...] = ()
    answer: str = ""
    passed: bool | None = None
    """None when nobody judged it."""
    opening: str = ""
    """The observation before the first action."""
    correction: tuple[Step, ...] = ()
    right_answer: str = ""
    note: str = ""
    reflection: str = ""
    """What the agent was told before this retry. The failed attempt at the same query comes just before it."""
    tools: tuple[Tool, ...] = ()
    task_id: str = ""
    episode_id: str = ""

    def corrected(self) -> Self | None:
        """The success that the correction describes, if this failure came with one."""
        if self.passed or not (self.correction or self.right_answer):
            return None
        return replace(self, steps=self.correction, answer=self.right_answer, passed=True)

    def states(self) -> list[str]:
        """What the agent had last observed before each step."""
        return [self.opening, *(step.observation for step in self.steps)][: len(self.steps)]

    def transcript(self, *, observation_limit: int = 400) -> str:
        return write_transcript(
            self.query, self.steps, self.answer, opening=self.opening, observation_limit=observation_limit
        )

    def to_trajectory(self) -> TrajectoryData:
        metadata = {
            "is_correct": self.passed,
            "correction": [_entry(step) for step in self.correction],
            "tools": [asdict(tool) for tool in self.tools],
            **{name: getattr(self, name) for name in _TEXT_METADATA},
        }
        return TrajectoryData(self.query, [_entry(step) for step in self.steps], self.answer, metadata)

    @classmethod
    def from_trajectory(cls, data: TrajectoryData) -> Self:
        metadata = data.metadata or {}
        passed = metadata.get("is_correct")
        texts: dict[str, Any] = {name: field_text(metadata.get(name)) for name in _TEXT_METADATA}
        texts["episode_id"] = texts["episode_id"] or data.query
        return cls(
            query=data.query,
            steps=read_steps(data.trajectory),
            answer=field_text(data.result),
            passed=None if passed is None else bool(passed),
            correction=read_steps(metadata.get("correction")),
            tools=tuple(Tool(**tool) for tool in metadata.get("tools", ())),
            **texts,
        )


_TEXT_METADATA = ("opening", "right_answer", "note", "reflection", "task_id", "episode_id")


def read_steps(entries: Any) -> tuple[Step, ...]:
    """Steps from `Step`s, strings, chat messages, or mappings with `tool` and `arguments`."""
    return tuple(_step(entry) for entry in ([entries] if isinstance(entries, str) else entries or ()))


def _step(entry: Any) -> Step:
    if isinstance(entry, Step):
        return entry
    if not isinstance(entry, Mapping):
        return Step(thought=field_text(entry))
    if "tool" not in entry:
        return Step(thought=field_text(entry.get("content") or entry))
    arguments = entry.get("arguments") or entry.get("args") or {}
    action = Action(str(entry["tool"]), arguments if isinstance(arguments, Mapping) else {"input": arguments})
    return Step(
        action=action if entry["tool"] else None,
        observation=field_text(entry.get("observation")),
        failed=bool(entry.get("failed")),
        thought=field_text(entry.get("thought")),
        role=field_text(entry.get("agent")),
        subtask=field_text(entry.get("subtask")),
        skill=field_text(entry.get("skill")),
    )


def _entry(step: Step) -> dict[str, Any]:
    # `role`, `type` and `content` make it a chat message too, which is what MemEvolve's providers read.
    return {
        "role": "assistant",
        "type": "action",
        "content": write_step(step),
        "tool": step.action.tool if step.action else "",
        "arguments": dict(step.action.arguments) if step.action else {},
        "observation": step.observation,
        "failed": step.failed,
        "thought": step.thought,
        "agent": step.role,
        "subtask": step.subtask,
        "skill": step.skill,
    }


def field_text(value: Any) -> str:
    """A loose field as text: JSON if it has structure, and "" if it is missing."""
    if isinstance(value, Mapping | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)
