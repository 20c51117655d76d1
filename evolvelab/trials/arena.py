"""A benchmark and an agent, between which no episode is paid for twice."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import Lock
from uuid import uuid4

from evolvelab.core.agents import Agent
from evolvelab.core.digest import digest
from evolvelab.core.models import Call
from evolvelab.core.parallel import side_by_side
from evolvelab.core.tasks import Benchmark, Task
from evolvelab.journal.episodes import Episode
from evolvelab.journal.journal import Journal
from evolvelab.models.gateway import Gateway
from evolvelab.trials.allowance import Allowance
from evolvelab.trials.health import FIRST_TRIES, Health
from evolvelab.trials.memories import NoMemory
from evolvelab.trials.pool import Job, Pool
from evolvelab.trials.reuse import episode_key, find_reusable
from evolvelab.trials.setup import Setup

Played = tuple[str, Episode]
"""An episode under its key in the journal."""


@dataclass(kw_only=True)
class Arena:
    setup: Setup
    benchmark: Benchmark
    own_agent: Agent | None
    """The user's agent. Ours are made for each repeat."""
    gateway: Gateway
    journal: Journal
    pool: Pool
    allowance: Allowance
    reuse: bool = True
    _turns: defaultdict[str, Lock] = field(default_factory=lambda: defaultdict(Lock))

    def __post_init__(self) -> None:
        self._health = Health(self.journal)

    def play_all(self, jobs: Sequence[Job], after_each: Callable[[Job, Played], None]) -> list[Played]:
        """Side by side where the memory allows it. Raises if the user's agent turns out to be broken or cut off."""
        if self.own_agent and not self._health.answered and len(jobs) > FIRST_TRIES:
            first = self.play_all(jobs[:FIRST_TRIES], after_each)
            return first + self.play_all(jobs[FIRST_TRIES:], after_each)

        def play(job: Job) -> Played:
            played = self.play(job)
            after_each(job, played)
            return played

        played = side_by_side(play, jobs, threads=1 if any(job.memory.reads_write for job in jobs) else self.pool.size)
        if self.own_agent:
            self._health.check(self._play_afresh)
        return played

    def play(self, job: Job) -> Played:
        agent = self.own_agent or self.setup.built_in_agent(self.gateway, job.repeat)
        # A memory whose reads write may meet only its own episode again, which happens when a run is resumed.
        private = job.episode_id if job.memory.reads_write or not self.reuse else ""
        situation = digest(self._identity, agent.identity, job.task, job.repeat, private)
        # Our agents share identical calls in flight. A black box cannot, so its episodes on one task take turns.
        with self._turns[situation] if agent.black_box else nullcontext():
            reused = find_reusable(job, self.journal.episodes_in(situation))
            if reused:
                self._health.observe(*reused, fresh=False)
            return reused or self._pay(job, agent, situation)

    @cached_property
    def _identity(self) -> str:
        judge = self.setup.judge_model if self.benchmark.uses_judge else ""
        return digest(self.setup.manifest, self.benchmark.identity, judge)

    def _pay(self, job: Job, agent: Agent, situation: str) -> Played:
        with self.allowance.reserve(black_box=agent.black_box):
            episode = self.pool.play(job, self.setup, agent, self.benchmark.environment(job.task))
            key = episode_key(situation, episode)
            if not self.journal.add_episode(key, situation, episode):
                return key, replace(self.journal.episodes_in(situation)[key], recalls=episode.recalls)
            self._health.observe(key, episode, fresh=True)
            if agent.black_box:
                self.journal.add_call(Call(key, "agent", "", episode.usage))
            self.allowance.spend((episode.usage.usd or 0.0) if agent.black_box else 0.0)
        return key, episode

    def _play_afresh(self, task: Task) -> Episode:
        assert self.own_agent
        return self._pay(Job(task=task, memory=NoMemory(), episode_id=""), self.own_agent, situation=uuid4().hex)[1]
