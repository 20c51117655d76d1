"""How many episodes a run plans, before racing and reuse take some away."""

from collections.abc import Sequence
from dataclasses import dataclass

from evolvelab.evolver.candidates import NONE, TRACE
from evolvelab.evolver.lab import Lab
from evolvelab.evolver.plan import Plan
from evolvelab.evolver.settings import Settings
from evolvelab.journal.entries import Generation
from evolvelab.journal.results import Result

_MARGIN = 1.5
"""A memory grows during the test, and its prompts with it."""
_MEMORY_SURCHARGE = 2
"""A guess at an episode with memory over one without, until a generation has been priced."""


@dataclass(frozen=True, kw_only=True)
class Workload:
    experience: int
    seeds: int
    generation: int
    generations: int
    per_arm: int
    """Learning and test episodes of one arm with memory."""
    arms: int
    bare_test: int
    """Those of `none`."""
    later_experience: int
    """Shared experience that only the test needs."""

    @property
    def test(self) -> int:
        return self.later_experience + self.arms * self.per_arm + self.bare_test

    @property
    def total(self) -> int:
        return self.experience + self.seeds + self.generations * self.generation + self.test

    @property
    def least(self) -> int:
        """What a search needs for one generation and its test."""
        return self.total - max(0, self.generations - 1) * self.generation

    def remaining(self, generation: int) -> int:
        """From the start of a generation to the end of the test."""
        return self.test + max(0, self.generations - generation + 1) * self.generation if generation else self.total


def workload(settings: Settings, plans: Sequence[Plan]) -> Workload:
    recipe, streams = settings.recipe, [stream for plan in plans for stream in plan.streams]
    evolving = settings.command == "evolve"
    search = plans[0].search_tasks if evolving else 0
    first = len(streams[0].shared) if evolving else 0
    names = {provider.id for provider in settings.providers} - {NONE}
    return Workload(
        experience=first,
        seeds=len(settings.providers) * search,
        generation=recipe.survivors * (1 + recipe.children) * search,
        generations=recipe.generations if evolving else 0,
        per_arm=sum(len(stream.own) + len(stream.test) for stream in streams),
        arms=1 + bool(names - {TRACE}) + bool(recipe.generations) if evolving else len(names),
        bare_test=sum(len(stream.test) for stream in streams),
        later_experience=sum(len(stream.shared) for stream in streams) - first,
    )


def remaining_episodes(lab: Lab, generation: int) -> int:
    return _workload(lab).remaining(generation)


def hold_back_for_the_test(lab: Lab) -> None:
    """Keep enough of both caps for the test, at the prices seen so far. The champion may be the dearest design."""
    work, journal, budget = _workload(lab), lab.journal, lab.gateway.budget
    tested = journal.get(Result) is not None  # the controls need not take it twice
    lab.allowance.held_back = work.per_arm if tested else work.test
    if budget.max_usd is None:
        return
    bare = journal.outcomes("experience", "learn")
    guess = _MEMORY_SURCHARGE * sum(outcome.usd or 0.0 for outcome in bare) / max(len(bare), 1)
    prices = [
        (generation.number, placing.usd or 0.0)
        for generation in journal.all(Generation)
        for placing in generation.placings
        if not placing.dropped
    ]
    champion = max((usd for _, usd in prices), default=guess)
    control = 0.0 if tested else max((usd for number, usd in prices if not number), default=guess)
    usd = champion * (work.per_arm + work.later_experience) + control * (work.test - work.per_arm)
    budget.held_back = _MARGIN * usd + budget.dearest_call


def release_held_back(lab: Lab) -> None:
    lab.allowance.held_back, lab.gateway.budget.held_back = 0, 0.0


def _workload(lab: Lab) -> Workload:
    return workload(lab.settings, [site.plan for site in lab.sites])
