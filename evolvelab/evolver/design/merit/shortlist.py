"""The variants of a parent in order of merit: by the evidence, and for the likeliest by rehearsal."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, zip_longest
from math import log2

from evolvelab.evolver.design.brief import Brief, calls_of
from evolvelab.evolver.design.merit.expectation import Expectation
from evolvelab.evolver.design.merit.rehearsal import Rehearsal, Showing
from evolvelab.evolver.design.merit.remedies import restores
from evolvelab.evolver.design.proposals import Variant, allowed, single_variants

_REHEARSED, _FORMS = 12, 4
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
_BESIDE_REHEARSAL = 1 / 3
"""The weight of what the evidence promises, where a rehearsal can show what happens."""
_UNCHECKED = 0.015
"""What a variant loses for having been too unlikely to rehearse."""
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
        self._brief, self._expectation, self._rehearsal = brief, Expectation(brief), Rehearsal(brief)
        self._bases: set[str] = set()

    @cached_property
    def parent(self) -> Showing | None:
        return self._rehearsal.show(self._brief.genotype)

    @cached_property
    def likely(self) -> list[Option]:
        """The single edits of which most was expected, in that order, rehearsed."""
        return [self._rehearsed(option.variant) for option in islice(_varied(self._expected), _REHEARSED)]

    @cached_property
    def options(self) -> list[Option]:
        """Best first."""
        expected, likely = self._expected, self.likely
        if not likely:
            return []
        options = _best_first(likely)
        # One defect can hide another, so that neither cure shows alone, and the evidence names only the first.
        plainer = [one for one in expected if all(restores(change.move) for change in one.variant.changes)]
        partners = [one for turn in zip_longest(plainer, options, likely) for one in turn if one]
        options += self._built_on(likely[0], partners)
        for _ in range(_ROUNDS):
            options += self._built_on(_best_first(options)[0], partners)
        handicap = _UNCHECKED if self.parent else 0.0
        tried = {option.variant.fingerprint for option in likely}
        rest = (replace(one, merit=one.merit - handicap) for one in expected if one.variant.fingerprint not in tried)
        return _best_first([*options, *rest])

    @cached_property
    def _expected(self) -> list[Option]:
        return _best_first(self._option(variant, None) for variant in single_variants(self._brief))

    def _built_on(self, base: Option, partners: Sequence[Option]) -> list[Option]:
        """The base with one edit more, unless either part recalls the same without the other."""
        if base.variant.fingerprint in self._bases:
            return []
        self._bases.add(base.variant.fingerprint)
        built = []
        for partner, variant in islice(self._joined(base.variant, partners), _PARTNERS):
            both = self._rehearsed(variant)
            if not both.showing or both.showing not in (base.showing, self._rehearsed(partner).showing):
                built.append(both)
        return built

    def _joined(self, base: Variant, partners: Sequence[Option]) -> Iterator[tuple[Variant, Variant]]:
        """The base with each partner whose edit touches something else, one for each kind of move."""
        kinds = _targets(base)
        for partner in (option.variant for option in partners):
            added = _targets(partner)
            both = None if kinds & added else allowed(self._brief, [*base.edits, *partner.edits])
            if both and len(both.changes) == len(base.changes) + len(partner.changes):
                kinds |= added
                yield partner, both

    def _rehearsed(self, variant: Variant) -> Option:
        return self._option(variant, self._rehearsal.show(variant.genotype) if self.parent else None)

    def _option(self, variant: Variant, showing: Showing | None) -> Option:
        brief, parent = self._brief, self.parent
        merit = self._expectation.gain(variant) * (_BESIDE_REHEARSAL if parent else 1)
        reasons = self._expectation.reasons(variant)[: min(2, len(variant.edits))]
        hypothesis = " ".join(dict.fromkeys(reason.hypothesis for reason in reasons))
        if showing and parent and showing.recalls == parent.recalls:
            merit = _UNSEEN + merit / 3
        elif showing and parent:
            merit += showing.held - parent.held - _PER_DOUBLING * log2((showing.tokens + 100) / (parent.tokens + 100))
            hypothesis += f" In rehearsal its recall scored {showing.held:.0%}, against {parent.held:.0%}."
        merit -= _PER_BANK * _adds_a_bank(variant) + _PER_EDIT * (len(variant.edits) - 1)
        more_calls = calls_of(variant.genotype) - calls_of(brief.genotype)
        merit -= _PER_DOUBLING * (max(0, more_calls) if parent else more_calls)  # a rehearsed parent makes none to save
        merit += _WHIM * brief.creativity * brief.random(variant.fingerprint).random()
        return Option(variant, merit, hypothesis, showing)


def _varied(options: Sequence[Option]) -> Iterator[Option]:
    """Of the swaps to one component, only the plainest few, or its many forms would take every rehearsal."""
    forms: defaultdict[frozenset[str], list[Option]] = defaultdict(list)
    for option in options:
        if "swap" in (tags := _tags(option)):
            forms[frozenset(tag for tag in tags if "=" not in tag)].append(option)
    plainest_first = (sorted(some, key=lambda one: len(_tags(one))) for some in forms.values())
    surplus = {one.variant.fingerprint for some in plainest_first for one in some[_FORMS:]}
    return (option for option in options if option.variant.fingerprint not in surplus)


def _tags(option: Option) -> set[str]:
    return {tag for change in option.variant.changes for tag in change.move.kind}


def _targets(variant: Variant) -> set[frozenset[str]]:
    """Its kinds of move. To add a component is one kind, whatever its genes."""
    kinds = (change.move.kind for change in variant.changes)
    return {frozenset(tag for tag in kind if "=" not in tag or "add" not in kind) for kind in kinds}


def _adds_a_bank(variant: Variant) -> bool:
    return len(variant.genotype.banks) > max(1, len(variant.parent.banks))


def _best_first(options: Iterable[Option]) -> list[Option]:
    return sorted(options, key=lambda option: -option.merit)
