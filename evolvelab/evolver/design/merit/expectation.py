"""What the diagnosis and the ledger lead one to expect of a variant, as a rough gain in success."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evolvelab.evolver.design.brief import Brief
from evolvelab.evolver.design.editing.differences import Difference, differences
from evolvelab.evolver.design.editing.edits import Cross
from evolvelab.evolver.design.merit.remedies import HUNCHES, REMEDIES, fit, restores
from evolvelab.evolver.design.proposals import Variant
from evolvelab.evolver.diagnosis.causes import CAUSES
from evolvelab.trials.memories import genotype_of

_FOUND, _GLIMPSED = 0.4, 0.15
"""The share of its failures that a remedy should mend: for a finding, and for a cause too rare to be one."""
_HUNCH = 0.02
"""The worth of an edit that only common sense speaks for."""


class Reason(NamedTuple):
    gain: float
    hypothesis: str


class Expectation:
    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        self._record: defaultdict[frozenset[str], float] = defaultdict(float)
        for tried in brief.ledger:
            parent, child = genotype_of(tried.parent), genotype_of(tried.child)
            worth = max(tried.gain / 2, _HUNCH) if tried.survived else min(tried.gain / 2, 0) - _HUNCH
            changes = differences(parent, child)
            for change in changes:  # what has worked has already been had, so it earns little for going further
                self._record[change.move.kind] += min(worth, _HUNCH / 4) / len(changes)
            for change in differences(child, parent) if tried.survived else ():
                self._record[change.move.kind] -= worth + _HUNCH

    def reasons(self, variant: Variant) -> list[Reason]:
        """Strongest first."""
        return sorted((one for one in self._reasons(variant) if one.gain > 0), key=lambda reason: -reason.gain)

    def gain(self, variant: Variant) -> float:
        past = sum(self._record.get(change.move.kind, 0.0) for change in variant.changes)
        return past + sum(reason.gain for reason in self.reasons(variant))

    def _reasons(self, variant: Variant) -> Iterator[Reason]:
        diagnosis, changes = self._brief.diagnosis, variant.changes
        tasks = len(self._brief.played) or 1
        for finding in diagnosis.findings:
            mends = _mends(changes, finding.cause, finding.slot, finding.bank)
            yield Reason(_FOUND * mends * max(len(finding.episodes), 1) / tasks, finding.text)
        named = {finding.cause for finding in diagnosis.findings}
        for cause, failures in diagnosis.causes.items():
            if cause in CAUSES and cause not in named and (slot := CAUSES[cause].slot):
                mends = _mends(changes, cause, slot, None)
                yield Reason(_GLIMPSED * mends * len(failures) / tasks, CAUSES[cause].sentence)
        hunches = [Reason(_HUNCH * fit(one.move, patterns), text) for one in changes for text, patterns in HUNCHES]
        if any(restores(change.move) for change in changes):
            hunches.append(Reason(_HUNCH, "A plainer design may do as well or better."))
        for edit in variant.edits:
            if isinstance(edit, Cross):
                hunches.append(Reason(_HUNCH, f"What puts {edit.mate} on the front may help here too."))
        yield max([*hunches, Reason(_HUNCH / 10, "An edit that has not been tried.")], key=lambda reason: reason.gain)


def _mends(changes: Sequence[Difference], cause: str, slot: str, bank: int | None) -> float:
    """From 0 to 1. A move that is a known remedy and also restores the accused slot is the likeliest cure."""

    def mends(change: Difference) -> float:
        known, accused = fit(change.move, REMEDIES.get(cause, ())), slot in change.move.tags
        general = 0.8 if accused and restores(change.move) else 0.05 * accused
        elsewhere = None not in (bank, change.bank) and bank != change.bank
        return (1 - (1 - 0.7 * known) * (1 - general)) * (0.2 if elsewhere else 1)

    return max(map(mends, changes), default=0.0)
