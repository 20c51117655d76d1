from collections.abc import Set
from typing import Literal

from pydantic import Field

from evolvelab.providers.context import Search
from evolvelab.providers.records import Hit
from evolvelab.providers.slots import Selector
from evolvelab.providers.words import words

_POOL = 64


class StateMatch(Selector):
    """Takes the steps whose state was most like the present one, and orders them by how alike their goals were."""

    when: Literal["steps", "always"] = "steps"
    """Before each action, or also when a task begins."""
    k: int = Field(5, ge=1, le=20)
    """How many steps are served."""
    floor: float = Field(0.3, ge=0, le=1)
    """Steps whose state matches less than this are never served."""

    def needs(self) -> Set[str]:
        return {"steps"}

    def label(self) -> str:
        return f"state k={self.k}"

    def select(self, search: Search) -> list[Hit]:
        bank, state = search.bank, search.request.state
        found = {hit.record.id: hit for hit in bank.nearest(search.query, _POOL)}
        for record in bank.matching(state, _POOL):
            if record.id not in found:
                found[record.id] = Hit(record, round(float(bank.vector(record) @ search.embed([search.query])[0]), 5))
        now = set(words(state[:2000]))
        match = {id_: _match(now, set(words(hit.record.fields.get("state", "")))) for id_, hit in found.items()}
        best = sorted(found.values(), key=lambda hit: (-match[hit.record.id], -hit.score, -hit.record.id))[: self.k]
        return sorted((hit for hit in best if match[hit.record.id] >= self.floor), key=lambda hit: -hit.score)


def _match(one: set[str], other: set[str]) -> float:
    """Overlap, discounted by the difference in size. Two empty states, as before a first action, are the same."""
    if not (one or other):
        return 1.0
    return len(one & other) / len(one | other) * min(len(one), len(other)) / max(len(one), len(other))
