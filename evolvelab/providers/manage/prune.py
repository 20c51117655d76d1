from collections import Counter
from collections.abc import Set
from typing import Literal

from pydantic import Field

from evolvelab.providers.context import Review
from evolvelab.providers.records import Amend, Change, Link, Record, Retire
from evolvelab.providers.slots import Manager

_GENES = {
    "votes": {"reward", "penalty"},
    "rate": {"floor", "uses", "target"},
    "quality": {"floor", "target"},
    "streak": {"uses", "target"},
    "age": {"tasks"},
    "disuse": {"tasks"},
    "size": {"cap", "buffer"},
}


class Prune(Manager):
    """Drops records that have stopped earning their place. It calls no model."""

    by: Literal["votes", "rate", "quality", "streak", "age", "disuse", "size"] = "streak"
    """No votes left; a low success rate when served, raw or smoothed; failures in a row; age; disuse; or the cap."""
    floor: float = Field(0.3, ge=0.05, le=0.95)
    """With `rate` or `quality`, the least that stays."""
    uses: int = Field(3, ge=1, le=20)
    """With `rate`, the uses before a record is judged; with `streak`, the failures in a row that drop it."""
    tasks: int = Field(100, ge=4, le=10_000)
    """With `age` or `disuse`, the tasks that a record lasts after it was made, or last served."""
    cap: int = Field(30, ge=1, le=10_000)
    """With `size`, how many records are left. Those with the best success record stay."""
    buffer: int = Field(20, ge=0, le=1000)
    """With `size`, how far the bank may pass the cap before it is cut."""
    reward: int = Field(0, ge=0, le=3)
    """With `votes`, those gained by a record that was served to a task that passed."""
    penalty: int = Field(0, ge=0, le=3)
    """With `votes`, those lost by one that was served to a task that failed."""
    target: Literal["records", "edges"] = "records"
    """Whether a failing record is dropped, or only cut off from its neighbours."""

    def needs(self) -> Set[str]:
        edges = self.target == "edges" and "target" in _GENES[self.by]
        return {"records", "votes" if self.by == "votes" else "edges" if edges else "records"}

    def idle(self) -> Set[str]:
        return set(type(self).model_fields) - {"by"} - _GENES[self.by]

    def label(self) -> str:
        return f"prune {self.by}"

    def manage(self, review: Review) -> list[Change]:
        bank = review.bank
        if self.by == "votes":
            return self._by_votes(review)
        if self.by == "size":
            over = bank.count() - self.cap
            return [Retire(record.id) for record in bank.worst("quality", over)] if over > self.buffer else []
        if self.by in ("age", "disuse"):
            return [Retire(record.id) for record in bank.before(review.clock - self.tasks, used=self.by == "disuse")]
        served = {record.id: record for outcome in review.outcomes for record in outcome.served}
        failing = [record for record in served.values() if self._failing(record)]
        if self.target == "edges":
            return [Link(record.id, edge.record.id, 0) for record in failing for edge in bank.neighbours(record)]
        return [Retire(record.id) for record in failing]

    def _failing(self, record: Record) -> bool:
        if self.by == "rate":
            return record.uses >= self.uses and record.wins / record.uses < self.floor
        return record.quality < self.floor if self.by == "quality" else record.streak >= self.uses

    def _by_votes(self, review: Review) -> list[Change]:
        gained: Counter[int] = Counter()
        for outcome in review.outcomes:
            votes = {True: self.reward, False: -self.penalty, None: 0}[outcome.experience.passed]
            gained.update({record.id: votes for record in outcome.served})
        rules = review.bank.records(kind="rule")
        amended = [Amend(id_, votes=votes) for id_, votes in gained.items() if votes]
        return [*amended, *(Retire(rule.id) for rule in rules if rule.votes + gained[rule.id] <= 0)]
