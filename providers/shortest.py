"""A custom retriever. Copy it into `evolvelab_components/`, and `{use: shortest}` names it."""

from pydantic import Field

from evolvelab.components import Hit, Search, Selector


class Shortest(Selector):
    """Serves the shortest of the nearest records."""

    k: int = Field(2, ge=1, le=8)
    """How many records are served."""
    pool: int = Field(8, ge=2, le=32)
    """How many of the nearest are considered."""

    def needs(self) -> set[str]:
        return {"records"}

    def select(self, search: Search) -> list[Hit]:
        nearest = search.bank.nearest(search.query, self.pool)
        return sorted(nearest, key=lambda hit: len(hit.record.body))[: self.k]
