"""All that is checked before a run spends or writes anything."""

from collections.abc import Sequence
from dataclasses import dataclass

from evolvelab.core.agents import Agent
from evolvelab.core.models import OnProgress
from evolvelab.core.parallel import in_background
from evolvelab.core.tasks import Benchmark
from evolvelab.evolver.planning.logs import Logs, load_logs
from evolvelab.evolver.planning.plan import Plan
from evolvelab.evolver.planning.settings import MODEL_FREE_DESIGNERS, Settings
from evolvelab.models.budget import Budget
from evolvelab.models.gateway import Gateway
from evolvelab.models.names import api_bases
from evolvelab.trials.memories import genotype_of
from evolvelab.trials.setup import Objects, Setup


@dataclass(frozen=True)
class Ground:
    """One set-up, opened."""

    setup: Setup
    benchmark: Benchmark
    own_agent: Agent | None
    plan: Plan


@dataclass(frozen=True)
class Preparation:
    settings: Settings
    grounds: Sequence[Ground]
    logs: Logs
    gateway: Gateway

    def check_models(self, progress: OnProgress | None) -> None:
        """Download and load the local ones, and check the others, with no paid call."""
        in_background(lambda: self._check_models(progress)).result()  # native code would not hear Ctrl-C

    def _check_models(self, progress: OnProgress | None) -> None:
        for name in self.models():
            self.gateway.check(name, progress)
        for name in dict.fromkeys(ground.setup.embedder for ground in self.grounds):
            self.gateway.check_embedder(name, progress)

    def models(self) -> list[str]:
        """The language models that the run may call."""
        settings, recipe = self.settings, self.settings.recipe
        designing = settings.command == "evolve" and recipe.generations > 0
        memories_call = (designing and recipe.memory_calls != 0) or any(
            provider.code or genotype_of(provider).needs_model for provider in settings.providers
        )
        wanted = [(settings.designer, designing and settings.designer not in MODEL_FREE_DESIGNERS)]
        for ground in self.grounds:
            wanted += [
                (ground.setup.model, not ground.own_agent),
                (ground.setup.worker_model, ground.setup.agent == "team"),
                (ground.setup.memory_model, memories_call),
                (ground.setup.judge_model, ground.benchmark.uses_judge or recipe.feedback == "judge"),
            ]
        return list(dict.fromkeys(name for name, used in wanted if used))


def prepare(settings: Settings, objects: Objects) -> Preparation:
    grounds = []
    for setup in settings.setups:
        benchmark = setup.open_benchmark(objects)
        benchmark.check_ready()
        grounds.append(Ground(setup, benchmark, setup.load_own_agent(objects), Plan(settings, benchmark)))
    names = [name for setup in settings.setups for name in setup.models]
    names += [] if settings.designer in MODEL_FREE_DESIGNERS else [settings.designer]
    limits = settings.limits
    gateway = Gateway(
        budget=Budget(limits.max_usd),
        concurrency=limits.concurrency,
        timeout=limits.timeout,
        api_bases=api_bases(settings.api_base, names),
    )
    return Preparation(
        settings, grounds, load_logs(settings.experience, grounds[0].benchmark, grounds[0].plan), gateway
    )
