"""The variants of a parent in order of merit: by the evidence, and for the likeliest by rehearsal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import log2

from evolvelab.evolver.design.brief import Brief, calls_of
from evolvelab.evolver.design.promise import Promise
from evolvelab.evolver.design.proposals import Variant, allowed, single_variants
from evolvelab.evolver.design.rehearsal import Rehearsal, Showing

_REHEARSED = 12
_PARTNERS, _ROUNDS = 5, 2
"""How many other edits are tried on top of the best variant so far, and how often."""
_PER_BANK = 0.05
"""What a further bank must promise. Mending a bank beats leaving it broken beside a new one."""
_PER_EDIT = 0.015
"""What a further edit must promise, since it blurs what the ledger can say of each."""
_PER_DOUBLING = 0.02
"""What twice the recalled tokens, or one more model call a task, must promise."""
_WHIM = 0.02
"""The most that chance adds, at full creativity."""
_UNSEEN = -0.05
"""For a variant that recalls just what its parent did. Its episodes would be the parent's."""


@dataclass(frozen=True)
class Option:
    variant: Variant
    merit: float
    """A rough gain in success."""
    hypothesis: str
    showing: Showing | None = None


class Shortlist:
    def __init__(self, brief: Brief) -> None:
        self._brief, self._promise, self._rehearsal = brief, Promise(brief), Rehearsal(brief)
        self._built: set[str] = set()

    @cached_property
    def parent(self) -> Showing | None:
        return self._rehearsal.show(self._brief.genotype)

    @cached_property
    def options(self) -> list[Option]:
        """Best first."""
        expected = _best_first([self._option(variant, None) for variant in single_variants(self._brief)])
        likely = [self._rehearsed(option.variant) for option in expected[:_REHEARSED]]
        options = _best_first(likely)
        # One defect can hide another, so that neither cure shows alone. What was expected therefore counts too.
        turns = (option.variant for pair in zip(likely, options, strict=True) for option in pair)
        partners = list({variant.fingerprint: variant for variant in turns}.values())
        if likely and likely[0] is not options[0]:
            options += self._built_on(likely[0], partners)
        for _ in range(_ROUNDS if likely else 0):
            options += self._built_on(_best_first(options)[0], partners)
        return _best_first(options + expected[_REHEARSED:])

    def _built_on(self, base: Option, partners: Sequence[Variant]) -> list[Option]:
        """A further edit that changes no recall is left out."""
        joined = map(self._rehearsed, islice(self._joined(base.variant, partners), _PARTNERS))
        return [one for one in joined if not (one.showing and base.showing == one.showing)]

    def _joined(self, base: Variant, partners: Sequence[Variant]) -> Iterator[Variant]:
        """The base with each partner whose edit touches something else, one for each kind of move."""
        kinds = {change.move.kind for change in base.changes}
        for partner in partners:
            added = {change.move.kind for change in partner.changes}
            both = None if kinds & added else allowed(self._brief, [*base.edits, *partner.edits])
            if (
                both
                and len(both.changes) == len(base.changes) + len(partner.changes)
                and both.fingerprint not in self._built
            ):
                self._built.add(both.fingerprint)
                kinds |= added
                yield both

    def _rehearsed(self, variant: Variant) -> Option:
        return self._option(variant, self._rehearsal.show(variant.genotype) if self.parent else None)

    def _option(self, variant: Variant, showing: Showing | None) -> Option:
        brief, parent = self._brief, self.parent
        merit = self._promise.gain(variant)
        hypothesis = " ".join(
            dict.fromkeys(one.hypothesis for one in self._promise.reasons(variant)[: len(variant.edits)])
        )
        if showing and parent and showing.recalls == parent.recalls:
            merit = _UNSEEN + merit / 10
        elif showing and parent:
            dearer = log2((showing.tokens + 100) / (parent.tokens + 100))
            merit = merit / 3 + showing.held - parent.held - _PER_DOUBLING * dearer
            hypothesis += f" In rehearsal its recall scored {showing.held:.0%}, against {parent.held:.0%}."
        merit -= _PER_BANK * (len(variant.genotype.banks) > max(1, len(brief.genotype.banks)))
        merit -= _PER_EDIT * (len(variant.edits) - 1)
        merit -= _PER_DOUBLING * (calls_of(variant.genotype) - calls_of(brief.genotype))
        merit += _WHIM * brief.creativity * brief.random(variant.fingerprint).random()
        return Option(variant, merit, hypothesis, showing)


def _best_first(options: Sequence[Option]) -> list[Option]:
    return sorted(options, key=lambda option: -option.merit)
