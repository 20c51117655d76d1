"""What a design would have recalled, had it lived through the recorded episodes. It costs no episode and no call."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import fmean

from evolvelab.core.digest import digest
from evolvelab.core.errors import ComponentFailed
from evolvelab.core.memory import MemoryItem, make_request
from evolvelab.core.models import Prompt, Reply
from evolvelab.core.usage import estimate_tokens
from evolvelab.evolver.design.brief import Brief, Recording
from evolvelab.evolver.diagnosis.needs import Point, stated
from evolvelab.providers.genotype import Genotype
from evolvelab.providers.memory import GenotypeMemory
from evolvelab.trials.trial import batches

_MOST_TASKS = 48
_LONGEST_LIFE = 1000
_MOST_REQUESTS = 6
_LAST_WORD = 0.7
"""Agents lean on the record next to the task, so it counts for this share and the whole recall for the rest."""


@dataclass(frozen=True)
class Showing:
    held: float
    """From 0 to 1: how well the recalls stated the solutions of the tasks that they were for."""
    tokens: float
    recalls: str
    """A digest of all that was recalled. Two designs that share it would have played the same episodes."""


class _Asked(Exception):
    """The design does call its model, and a rehearsal pays for no call."""


class _Understudy:
    """Stands in for a small model, which some components never ask: they use rules in its place."""

    name = "understudy"
    small = True

    def complete(self, prompt: Prompt) -> Reply:
        raise _Asked


class Rehearsal:
    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        self._shown: dict[str, Showing | None] = {}
        shared = [[(one, False) for one in batch] for batch in batches(brief.shared, brief.batch)]
        self._batches = shared + [[(one, True) for one in batch] for batch in batches(brief.played, brief.batch)]
        experiences = [one.experience for one in brief.recordings]
        self._needs = dict(list(brief.needs.items())[-_MOST_TASKS:])
        self._asked = {one.task_id for one in experiences[-_MOST_TASKS:]} | self._needs.keys()
        self._trajectories = {one.task_id: one.to_trajectory() for one in experiences}

    def show(self, genotype: Genotype) -> Showing | None:
        """None with no solution to look for, too much to relive, or a design that calls a model."""
        if not self._needs or len(self._brief.logs) + len(self._trajectories) > _LONGEST_LIFE:
            return None
        if genotype.needs_model and not self._brief.small_memory_model:
            return None
        if (fingerprint := genotype.fingerprint()) not in self._shown:
            self._shown[fingerprint] = self._perform(genotype)
        return self._shown[fingerprint]

    def _perform(self, genotype: Genotype) -> Showing | None:
        try:
            with GenotypeMemory(genotype, model=_Understudy(), embedder=self._brief.embedder) as memory:
                recalled = self._relive(memory)
        except _Asked:
            return None
        except ComponentFailed:
            return Showing(0.0, 0.0, "")
        read = {task: [[item.content for item in items] for items in answers] for task, answers in recalled.items()}
        return Showing(
            held=fmean(_held(need, recalled[task]) for task, need in self._needs.items()),
            tokens=fmean(sum(estimate_tokens("\n".join(texts)) for texts in answers) for answers in read.values()),
            recalls=digest(read),
        )

    def _relive(self, memory: GenotypeMemory) -> dict[str, list[list[MemoryItem]]]:
        recalled = {}
        for logs in batches(self._brief.logs, self._brief.batch):
            memory.take_in_batch([log.to_trajectory() for log in logs])
        for batch in self._batches:
            for recording, with_memory in batch:
                if (task := recording.experience.task_id) in self._asked:
                    recalled[task] = _recall(memory, recording)
                if not with_memory:  # its outcome says nothing of the records
                    memory.abandon_episode(task)
            memory.take_in_batch([self._trajectories[one.experience.task_id] for one, _ in batch])
        return recalled


def _recall(memory: GenotypeMemory, recording: Recording) -> list[list[MemoryItem]]:
    """Each answer to the agent's own requests."""
    questions = [recall.question for recall in recording.episode.recalls[:_MOST_REQUESTS]]
    requests = (make_request(**vars(question), episode_id=recording.experience.episode_id) for question in questions)
    return [items for one in requests if (items := memory.provide_memory(one).memories)]


def _held(need: frozenset[Point], answers: Sequence[Sequence[MemoryItem]]) -> float:
    def share(items: Iterable[MemoryItem]) -> float:
        text = "\n".join(map(_given, items))
        return (len(stated(need, text)) / len(need)) ** 3  # most of a solution is worth little

    return _LAST_WORD * share(items[-1] for items in answers) + (1 - _LAST_WORD) * share(chain(*answers))


def _given(item: MemoryItem) -> str:
    """A skill gives the agent its code."""
    return str(item.metadata["skill"].source) if "skill" in item.metadata else item.content
