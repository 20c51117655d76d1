"""All that is known when one parent's children are designed. Nothing of the test or of a later generation is in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

from evolvelab.core.digest import random_for
from evolvelab.core.experience import Experience
from evolvelab.core.models import Embedder
from evolvelab.evolver.design.ledger import Tried, read_ledger
from evolvelab.evolver.diagnosis.needs import Point, need_of, recurring_values
from evolvelab.evolver.running.lab import EXPERIENCE, Lab
from evolvelab.journal.entries import Candidate, Diagnosis, Generation, Placing
from evolvelab.journal.episodes import Episode
from evolvelab.providers.episodes import without_failed_steps
from evolvelab.providers.genotype import Genotype
from evolvelab.trials.feedback import experience_of
from evolvelab.trials.memories import genotype_of


@dataclass(frozen=True, kw_only=True)
class Recording:
    """A recorded episode, and what the run's feedback lets a memory know of it."""

    episode: Episode
    experience: Experience


@dataclass(frozen=True, kw_only=True)
class Brief:
    genotype: Genotype
    diagnosis: Diagnosis
    placings: Mapping[str, Placing]
    """Of the last generation."""
    mates: Mapping[str, Genotype]
    """The other members of the front."""
    ledger: Sequence[Tried]
    logs: Sequence[Experience]
    """The user's, as far as the diagnosed trial took them in."""
    shared: Sequence[Recording]
    """The experience that every trial starts from."""
    played: Sequence[Recording]
    """The diagnosed trial, by position."""
    batch: int
    embedder: Embedder
    small_memory_model: bool
    most_calls: float | None
    creativity: float
    seed: int

    @property
    def parent(self) -> str:
        return self.diagnosis.candidate

    @property
    def recordings(self) -> list[Recording]:
        return [*self.shared, *self.played]

    @cached_property
    def needs(self) -> dict[str, frozenset[Point]]:
        """By task, oldest first: what its solution states, where the feedback let a memory know the solution."""
        experiences = (one.experience for one in self.recordings)
        solved = (without_failed_steps(one) if one.passed else one.corrected() for one in experiences)
        # Closing words after actions are a report, not an answer.
        solutions = [replace(one, answer="") if one.steps else one for one in solved if one]
        constants = recurring_values(solutions)
        return {one.task_id: points for one in solutions if (points := need_of(one, constants).points)}

    def random(self, *purpose: object) -> Random:
        return random_for("design", self.seed, self.diagnosis.generation, self.parent, *purpose)

    def affords(self, genotype: Genotype) -> bool:
        return self.most_calls is None or calls_of(genotype) <= self.most_calls


def calls_of(genotype: Genotype) -> float:
    return round(sum(genotype.calls_per_task()), 3)


def write_brief(lab: Lab, diagnosis: Diagnosis, history: Sequence[Generation]) -> Brief:
    def genotype(id: str) -> Genotype:
        return genotype_of(lab.journal.need(Candidate, id))

    parent, cap, last = genotype(diagnosis.candidate), lab.recipe.memory_calls, history[-1]
    front = [one.id for one in last.placings if one.front == 0 or one.id in last.survivors]
    return Brief(
        genotype=parent,
        diagnosis=diagnosis,
        placings={placing.id: placing for placing in last.placings},
        mates={id: mate for id in front if id != diagnosis.candidate and (mate := genotype(id)).banks},
        ledger=read_ledger(lab.journal, history),
        logs=lab.logs(lab.home.plan.search(last.number)),
        shared=_recordings(lab, EXPERIENCE),
        played=_recordings(lab, diagnosis.trial),
        batch=lab.recipe.batch,
        embedder=lab.embedder,
        small_memory_model=lab.memory_model(lab.home).small,
        most_calls=None if cap is None else max(cap, calls_of(parent)),
        creativity=lab.settings.creativity,
        seed=lab.settings.seed,
    )


def _recordings(lab: Lab, trial: str) -> list[Recording]:
    judge, feedback = lab.gateway.model(lab.home.setup.judge_model, "judge"), lab.recipe.feedback
    episodes = map(lab.journal.episode, lab.journal.outcomes(trial, "learn"))
    return [Recording(episode=one, experience=experience_of(one, one.task.id, feedback, judge)) for one in episodes]
