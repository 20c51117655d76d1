"""What recalls leave behind. It belongs to the episode until its trajectory is taken in, so reads change nothing."""

from collections import OrderedDict
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from evolvelab.providers.records import Change

MAX_EPISODES = 4096


@dataclass
class Held:
    served: set[int] = field(default_factory=set)
    scratch: dict[tuple[int, str], dict[Any, Any]] = field(default_factory=dict)
    write_backs: dict[tuple[int, str, str], Change] = field(default_factory=dict)
    """By bank, role and subtask."""
    lock: Lock = field(default_factory=Lock)
    """For work that the parallel agents of one episode should do once between them."""


class Pending:
    """The episodes under way. Beyond `MAX_EPISODES`, the one that has been silent longest is let go."""

    def __init__(self) -> None:
        self._episodes: OrderedDict[str, Held] = OrderedDict()
        self._lock = Lock()

    def __len__(self) -> int:
        return len(self._episodes)

    def hold(self, episode_id: str) -> Held:
        with self._lock:
            held = self._episodes.setdefault(episode_id, Held())
            self._episodes.move_to_end(episode_id)
            if len(self._episodes) > MAX_EPISODES:
                self._episodes.popitem(last=False)
            return held

    def peek(self, episode_id: str) -> Held:
        with self._lock:
            return self._episodes.get(episode_id) or Held()

    def drop(self, episode_id: str) -> None:
        with self._lock:
            self._episodes.pop(episode_id, None)

    def clear(self) -> None:
        with self._lock:
            self._episodes.clear()
