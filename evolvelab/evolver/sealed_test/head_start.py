"""While the designer thinks, the model's idle slots pay for the controls' test, which the run needs in any case.

No outcome is written down, so nothing of it reaches the designer or a view before the test itself.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from threading import Event, Semaphore

from evolvelab.core.agents import Agent
from evolvelab.core.errors import Stopped
from evolvelab.core.parallel import in_background
from evolvelab.core.tasks import Environment
from evolvelab.evolver.running.lab import Lab
from evolvelab.evolver.sealed_test.trials import controls, prepay
from evolvelab.journal.entries import Candidate, Generation, TrialRecord
from evolvelab.journal.episodes import Episode
from evolvelab.models.names import is_local
from evolvelab.trials.pool import Job
from evolvelab.trials.setup import Setup

_DESIGNERS_SLOTS = 4


class HeadStart:
    """A pool whose episodes start only inside `meanwhile`, and leave the designer some slots."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self.size = _spare_slots(lab)
        self._places, self._open = Semaphore(self.size), Event()
        self._started = self._closed = False

    @contextmanager
    def meanwhile(self) -> Iterator[None]:
        if self.size and not self._started:
            self._start()
        self._open.set()
        try:
            yield
        finally:
            self._open.clear()

    def play(self, job: Job, setup: Setup, agent: Agent, environment: Environment) -> Episode:
        with self._places:
            self._open.wait()
            if self._closed:
                raise Stopped("The search has ended.")
            return self._lab.pool.play(job, setup, agent, environment)

    def close(self) -> None:
        self._closed = True
        self._open.set()

    def _start(self) -> None:
        self._started, journal = True, self._lab.journal
        arena = replace(self._lab.arenas[0], pool=self)
        for arm in controls(journal.need(Candidate, journal.need(Generation, 0).survivors[0])):
            # Nobody waits for it. The test does the same work, so it meets and reports any fault.
            in_background(partial(prepay, self._lab, arm, arena))


def _spare_slots(lab: Lab) -> int:
    """None under a cap, where the order of spending decides how far the search gets, nor where slots are not idle."""
    limits, setup = lab.settings.limits, lab.home.setup
    capped = limits.max_usd or limits.max_episodes
    hosted = not (setup.own_agent or is_local(setup.model) or is_local(setup.memory_model))
    tested = any(trial.purpose == "test" for trial in lab.journal.all(TrialRecord))
    return max(0, limits.concurrency - _DESIGNERS_SLOTS) if hosted and lab.designer and not (capped or tested) else 0
