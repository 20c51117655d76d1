"""Ways of cutting up and abstracting an episode that need no model."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from evolvelab.core.experience import Experience
from evolvelab.core.memory import ORCHESTRATOR
from evolvelab.core.tasks import Step, Tool
from evolvelab.core.transcript import write_transcript

FAILED = "This attempt failed:"


@dataclass(frozen=True)
class Subtask:
    role: str
    description: str
    steps: tuple[Step, ...]

    def transcript(self, observation_limit: int = 200) -> str:
        return write_transcript(self.description, self.steps, "", observation_limit=observation_limit)


def subtasks(experience: Experience) -> list[Subtask]:
    """The actions by delegation or, where nobody delegated, by their tools' apps."""
    groups: dict[tuple[str, str], list[Step]] = {}
    for step in experience.steps:
        if step.action and step.role != ORCHESTRATOR:
            groups.setdefault((step.role or Tool(step.action.tool).app, step.subtask), []).append(step)
    return [Subtask(role, subtask or experience.query, tuple(steps)) for (role, subtask), steps in groups.items()]


def without_failed_steps(experience: Experience) -> Experience:
    return replace(experience, steps=tuple(step for step in experience.steps if not step.failed))


def example(experience: Experience, observation_limit: int = 200) -> str:
    """The episode as a worked example, marked if it is not one to follow."""
    transcript = experience.transcript(observation_limit=observation_limit)
    return f"{FAILED}\n{transcript}" if experience.passed is False else transcript


def account(experience: Experience, room: int) -> str:
    """The episode for a model to study. A long one loses its middle, so that its end and outcome remain."""
    text = experience.transcript()
    if len(text) > room:
        text = f"{text[: room // 2]}\n…\n{text[-room // 2 :]}"
    outcome = {True: "success", False: "failure", None: "unknown"}[experience.passed]
    return f"{text}\nOutcome: {outcome}" + (f"\nReviewer: {experience.note}" if experience.note else "")


def pattern(text: str, steps: Iterable[Step]) -> str:
    """A request without the values that its actions took from it, so that requests of one kind look alike."""
    values = {value for step in steps if step.action for value in _values(list(step.action.arguments.values()))}
    for value in sorted(values, key=lambda value: (-len(value), value)):
        text = _whole(value).sub("…", text)
    return text


def procedure(query: str, steps: Iterable[Step]) -> list[str]:
    """The actions that worked, without the values that the request gave. Equal for tasks that were done alike."""
    return [
        " ".join(
            [
                step.action.tool,
                *(v for v in _values(list(step.action.arguments.values())) if not _whole(v).search(query)),
            ]
        )
        for step in steps
        if step.action and not step.failed
    ]


def _whole(value: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(value)}(?!\w)", re.IGNORECASE)


def _values(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _values(item)
    elif text := str(value).strip()[:200]:
        yield text
