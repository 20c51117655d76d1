"""What is kept of an episode."""

from dataclasses import dataclass
from typing import Literal

from evolvelab.core.tasks import Grade, Step, Task, Tool
from evolvelab.core.usage import Usage

Fault = Literal["", "agent", "timeout", "overflow", "tool", "judge"]
"""What went wrong besides the answer: the agent raised or hung, the prompt was too long, or a tool's service or
the judge failed."""


@dataclass(frozen=True, kw_only=True)
class Question:
    """The arguments of one `recall`."""

    query: str
    step: int = 0
    role: str = ""
    subtask: str = ""
    state: str = ""
    context: str = ""


@dataclass(frozen=True, kw_only=True)
class Recall:
    question: Question
    text: str = ""
    skills: tuple[str, ...] = ()
    skills_digest: str = ""
    records: tuple[str, ...] = ()
    """The ids of the stored records behind the text and the skills."""
    usage: Usage = Usage()

    def reads_like(self, other: "Recall") -> bool:
        """The agent could not tell the two apart."""
        return (self.text, self.skills_digest) == (other.text, other.skills_digest)


@dataclass(frozen=True, kw_only=True)
class Episode:
    """One agent's attempt at one task."""

    task: Task
    opening: str = ""
    tools: tuple[Tool, ...] = ()
    """The tools that its steps or its correction use."""
    steps: tuple[Step, ...] = ()
    recalls: tuple[Recall, ...] = ()
    answer: str = ""
    grade: Grade
    fault: Fault = ""
    error: str = ""
    usage: Usage = Usage()
    """The agent's and its tools'. Memory's own calls are in `recalls`."""
    seconds: float = 0.0

    @property
    def passed(self) -> bool:
        return self.grade.passed

    @property
    def score(self) -> float:
        return float(self.grade.passed) if self.grade.score is None else self.grade.score

    @property
    def recalled(self) -> bool:
        return any(recall.text or recall.skills for recall in self.recalls)

    @property
    def memory_usage(self) -> Usage:
        return sum((recall.usage for recall in self.recalls), Usage())
