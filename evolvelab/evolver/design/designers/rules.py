"""Designs from the evidence, with no model."""

from collections.abc import Mapping
from dataclasses import replace

from evolvelab.evolver.design.brief import Brief
from evolvelab.evolver.design.designers.base import Designer
from evolvelab.evolver.design.merit.shortlist import Option, Shortlist
from evolvelab.evolver.design.proposals import Place, Proposal

_DECISIVE = 0.3
"""A gain in rehearsal that only the cure of a plain defect brings. Finer changes can wait for the cured design."""
_ECHO = 0.4
"""The share of its merit that an option keeps for each sibling that already makes one of its moves."""


class RuleDesigner(Designer):
    kind = "rules"

    def __init__(self, brief: Brief, seen: Mapping[str, str]) -> None:
        super().__init__(brief, seen)
        self.shortlist = Shortlist(brief)
        self._taken: list[Option] = []

    def propose(self, place: Place) -> Proposal | None:
        best, parent = next(iter(self.open_options()), None), self.shortlist.parent
        if best is None:
            return None
        gain = best.showing.held - parent.held if best.showing and parent else 0.0
        return replace(self.take(best), decisive=gain >= _DECISIVE)

    def open_options(self) -> list[Option]:
        """The new designs, best first, given what the siblings already pursue."""
        fresh = (option for option in self.shortlist.options if option.variant.fingerprint not in self.seen)
        return sorted(map(self._beside_siblings, fresh), key=lambda option: -option.merit)

    def take(self, option: Option) -> Proposal:
        self._taken.append(option)
        return Proposal(option.hypothesis, option.variant.edits)

    def _beside_siblings(self, option: Option) -> Option:
        merit, kinds = option.merit, {change.move.kind for change in option.variant.changes}
        for sibling in self._taken:
            if option.showing and sibling.showing and option.showing.recalls == sibling.showing.recalls:
                merit = min(merit, 0.0)
            if kinds & {change.move.kind for change in sibling.variant.changes}:
                merit = min(merit, merit * _ECHO)
        return replace(option, merit=merit)
