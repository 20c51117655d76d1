from collections.abc import Set
from dataclasses import replace
from typing import Literal

from pydantic import Field

from evolvelab.providers.context import Search
from evolvelab.providers.records import Hit
from evolvelab.providers.slots import Retriever


class Expand(Retriever):
    """Goes from the records found to what they hold or are joined to."""

    follow: Literal["parts", "examples", "edges"] = "parts"
    """A record's lessons, or a task agent's own subtasks; its newest success and failure; or its neighbours."""
    keep: int = Field(10, ge=1, le=30)
    """The most parts, or records with their neighbours, that go on."""
    hops: int = Field(1, ge=1, le=3)
    """How far edges are followed."""
    fan_out: int = Field(3, ge=1, le=10)
    """How many neighbours each record may bring in."""
    decay: float = Field(0.7, ge=0.1, le=1)
    """A neighbour scores its finder's score, times the edge's weight, times this."""
    floor: float = Field(0.0, ge=0, le=1)
    """With edges, nothing that scores less goes on."""

    def needs(self) -> Set[str]:
        return {self.follow}

    def idle(self) -> Set[str]:
        if self.follow == "edges":
            return set()
        return {"hops", "fan_out", "decay", "floor"} | ({"keep"} if self.follow == "examples" else set())

    def label(self) -> str:
        return f"+{self.follow}"

    def retrieve(self, hits: list[Hit], search: Search) -> list[Hit]:
        if self.follow == "edges":
            return self._neighbourhood(hits, search)
        if self.follow == "examples":
            return [_with_examples(hit) for hit in hits]
        role = search.bank.role
        if not role and any(hit.record.kind == "plan" for hit in hits):
            return hits  # whoever plans needs the whole task
        pieces = [
            replace(hit, record=replace(hit.record, body=body, parts=()))
            for hit in hits
            for body in [part.body for part in hit.record.parts if part.role in ("", role)]
            or ([] if hit.record.parts else [hit.record.body])
        ]
        return pieces[: self.keep]

    def _neighbourhood(self, hits: list[Hit], search: Search) -> list[Hit]:
        found, frontier = {hit.record.id: hit for hit in hits}, hits
        for _ in range(self.hops):
            reached = [
                Hit(edge.record, hit.score * edge.score * self.decay)
                for hit in frontier
                for edge in search.bank.neighbours(hit.record)[: self.fan_out]
            ]
            frontier = []
            for hit in sorted(reached, key=lambda hit: -hit.score):
                if hit.record.id not in found:
                    found[hit.record.id] = hit
                    frontier.append(hit)
        ranked = sorted(found.values(), key=lambda hit: -hit.score)
        return [hit for hit in ranked if hit.score >= self.floor or not self.floor][: self.keep]


def _with_examples(hit: Hit) -> Hit:
    newest = {part.passed is not False: part.body for part in hit.record.parts}
    examples = [
        newest[passed] for passed in (False, True) if passed in newest and newest[passed] not in hit.record.body
    ]
    return replace(hit, record=replace(hit.record, body="\n".join([hit.record.body, *examples])))
