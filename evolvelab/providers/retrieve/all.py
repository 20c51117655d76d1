from collections.abc import Set
from typing import Literal

from pydantic import Field

from evolvelab.providers.bank import Priority
from evolvelab.providers.context import Search
from evolvelab.providers.records import Hit
from evolvelab.providers.slots import Selector


class All(Selector):
    """Serves everything that fits the budget, whatever the task."""

    order: Literal["best_last", "best_first"] = "best_first"
    """Where the records with the highest priority go."""
    by: Priority = "newest"
    """Which have priority: the newest, the latest used, those with the best success record, or most votes."""
    limit: int = Field(100, ge=1, le=500)
    """The most records served."""

    def needs(self) -> Set[str]:
        return {"votes"} if self.by == "votes" else set()

    def select(self, search: Search) -> list[Hit]:
        return [Hit(record) for record in search.bank.best(self.by, self.limit)]
