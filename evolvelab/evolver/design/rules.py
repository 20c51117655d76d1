"""Designs from the evidence, with no model."""

from evolvelab.evolver.design.designer import Designer
from evolvelab.evolver.design.draft import parts
from evolvelab.evolver.design.edits import DropStage, SetGene
from evolvelab.evolver.design.genes import genes_of
from evolvelab.evolver.design.proposals import Place, Proposal, Variant, single_variants


class RuleDesigner(Designer):
    kind = "rules"

    def propose(self, place: Place) -> Proposal | None:
        accused = {finding.slot for finding in self.brief.diagnosis.findings}

        def merit(variant: Variant) -> int:
            edit = variant.edits[0]
            back = isinstance(edit, DropStage)
            if isinstance(edit, SetGene):
                part = parts(self.brief.genotype.banks[edit.bank - 1], edit.slot)[edit.stage - 1]
                back = genes_of(type(part))[edit.gene].default == edit.value
            return 2 * back + (getattr(edit, "slot", "") in accused)

        best = max(single_variants(self.brief, self.seen.keys()), key=merit, default=None)
        return best and Proposal("The evidence points to this slot.", best.edits)
