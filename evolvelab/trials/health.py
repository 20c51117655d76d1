"""Tells a user's agent that fails some tasks from one that cannot work at all, for which no memory is to blame."""

from collections.abc import Callable
from threading import Lock

from evolvelab.core.errors import InputError, Outage
from evolvelab.core.tasks import Task
from evolvelab.journal.episodes import Episode
from evolvelab.journal.journal import Journal

FIRST_TRIES = 8
"""How many tasks an agent gets before one that has answered none is taken to be broken."""
_SECOND_CHANCES = 3


def broke_down(episode: Episode) -> bool:
    return episode.fault in ("agent", "timeout")


def void_unchecked_breakdowns(journal: Journal) -> None:
    """What ended the run may have ended these too, such as a lost network or a Ctrl-C that reached a child process."""
    journal.forbid_reuse(key for key, episode in journal.unsettled_episodes().items() if broke_down(episode))


class Health:
    def __init__(self, journal: Journal) -> None:
        self.answered: Task | None = None
        """A task that the agent is known to get through."""
        self._journal = journal
        self._streak: dict[str, Episode] = {}
        self._lock = Lock()

    def observe(self, key: str, episode: Episode, *, fresh: bool) -> None:
        with self._lock:
            if not broke_down(episode):
                self.answered = self.answered or episode.task
                if fresh:
                    self._streak = {}
            elif fresh:
                self._streak[key] = episode

    def check(self, attempt: Callable[[Task], Episode]) -> None:
        """Raise if the latest episodes broke down and a task that worked before now does too. They are then void."""
        if len(self._streak) < (1 if self.answered else 2):
            return
        task = self.answered
        if task and any(not broke_down(attempt(task)) for _ in range(_SECOND_CHANCES)):
            return
        with self._lock:
            broken = dict(self._streak)
        if not broken:  # another thread's episode has just come through
            return
        self._journal.forbid_reuse(broken)
        first = next(iter(broken.values()))
        fix = " Raise --timeout if it needs longer." if first.fault == "timeout" else ""
        if task:
            raise Outage(f"The agent now fails even on a task that it answered before:\n{first.error}{fix}")
        raise InputError(f"The agent failed on each of its first {len(broken)} tasks:\n{first.error}{fix}")
