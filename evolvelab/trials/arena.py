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
from evolvelab.core.errors import InputError, Outage
from evolvelab.core.models import Call
from evolvelab.core.parallel import side_by_side
from evolvelab.core.tasks import Benchmark
from evolvelab.journal.episodes import Episode
from evolvelab.journal.journal import Journal
from evolvelab.models.gateway import Gateway
from evolvelab.trials.allowance import Allowance
from evolvelab.trials.memories import NoMemory
from evolvelab.trials.pool import Job, Pool
from evolvelab.trials.reuse import episode_key, find_reusable
from evolvelab.trials.setup import Setup

Played = tuple[str, Episode]
"""An episode under its key in the journal."""

_BREAKDOWNS = ("agent", "timeout")
_FIRST_TRIES = 8
"""An agent that breaks down on this many tasks, and has never answered, is taken to be broken."""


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
    _sound: Episode | None = None
    """An episode in which the user's agent answered."""

    def play_all(self, jobs: Sequence[Job], *, after_each: Callable[[], None] | None = None) -> list[Played]:
        """Side by side where the memory allows it. Raises if the user's agent turns out to be broken or cut off."""
        if self.own_agent and not self._sound and len(jobs) > _FIRST_TRIES:
            first = self.play_all(jobs[:_FIRST_TRIES], after_each=after_each)
            return first + self.play_all(jobs[_FIRST_TRIES:], after_each=after_each)

        def play(job: Job) -> Played:
            played = self.play(job)
            if after_each:
                after_each()
            return played

        played = side_by_side(play, jobs, threads=1 if any(job.memory.reads_write for job in jobs) else self.pool.size)
        if self.own_agent:
            self._check_agent(self.own_agent, played)
        return played

    def play(self, job: Job) -> Played:
        agent = self.own_agent or self.setup.built_in_agent(self.gateway, job.repeat)
        # A memory whose reads write may meet only its own episode again, which happens when a run is resumed.
        private = job.episode_id if job.memory.reads_write or not self.reuse else ""
        situation = digest(self._identity, agent.identity, job.task, job.repeat, private)
        # Our agents share identical calls in flight. A black box cannot, so its episodes on one task take turns.
        with self._turns[situation] if agent.black_box else nullcontext():
            return find_reusable(job, self.journal.episodes_in(situation)) or self._pay(job, agent, situation)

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
            if agent.black_box:
                self.journal.add_call(Call(key, "agent", "", episode.usage))
            self.allowance.spend((episode.usage.usd or 0.0) if agent.black_box else 0.0)
        return key, episode

    def _check_agent(self, agent: Agent, played: Sequence[Played]) -> None:
        """Tell an agent that fails some tasks from one that cannot work at all, for which no memory is to blame."""
        broken = {key: episode for key, episode in played if episode.fault in _BREAKDOWNS}
        self._sound = self._sound or next((episode for key, episode in played if key not in broken), None)
        if 2 * len(broken) <= len(played) or (self._sound and self._still_works(agent, self._sound)):
            return
        self.journal.forbid_reuse(broken)
        first = next(iter(broken.values()))
        fix = " Raise --timeout if it needs longer." if first.fault == "timeout" else ""
        if self._sound:
            raise Outage(f"The agent now fails even on a task that it answered before:\n{first.error}{fix}")
        raise InputError(f"The agent failed on each of its first {len(broken)} tasks:\n{first.error}{fix}")

    def _still_works(self, agent: Agent, sound: Episode) -> bool:
        job = Job(task=sound.task, memory=NoMemory(), episode_id="")
        _, episode = self._pay(job, agent, situation=uuid4().hex)  # only a fresh attempt can tell
        return episode.fault not in _BREAKDOWNS
