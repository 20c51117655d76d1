"""The control: any valid edit is as likely as any other."""

from functools import cached_property

from evolvelab.evolver.design.designers.base import Designer
from evolvelab.evolver.design.proposals import Place, Proposal, Variant, single_variants


class RandomDesigner(Designer):
    kind = "random"

    def propose(self, place: Place) -> Proposal | None:
        fresh = (variant for variant in self._shuffled if variant.fingerprint not in self.seen)
        return next((Proposal("A random edit, chosen without evidence.", variant.edits) for variant in fresh), None)

    @cached_property
    def _shuffled(self) -> list[Variant]:
        variants = single_variants(self.brief)
        return self.brief.random("shuffle").sample(variants, len(variants))
