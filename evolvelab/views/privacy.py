"""What may be shared of a run whose benchmark forbids sharing its tasks' text.

Anything that a model wrote after reading a task can quote it, and so can any error.
"""

import re
from dataclasses import dataclass
from typing import Any, Self

from evolvelab.journal.entries import Candidate, Diagnosis, Placing, Run
from evolvelab.journal.journal import Journal
from evolvelab.journal.results import Ablation

LEFT_OUT = "[left out]"

_DETAIL = re.compile(r":\s.*|\n.*", re.DOTALL)
_NAMED = re.compile(r'".*|(?<=bank: ).*', re.DOTALL)
_KEYWORD = re.compile(r"[\w.-]{0,24}")


@dataclass(frozen=True, kw_only=True)
class Privacy:
    hidden: bool

    @classmethod
    def of(cls, journal: Journal, *, include_private: bool = False) -> Self:
        return cls(hidden=journal.need(Run).private and not include_private)

    def text(self, text: str) -> str:
        return LEFT_OUT if self.hidden and text else text

    def message(self, message: str) -> str:
        """Our own words, without the error or reply that follows their colon."""
        return _DETAIL.sub(f": {LEFT_OUT}", message) if self.hidden else message

    def edit(self, edit: str) -> str:
        """What was changed, without what a model called or said of a component that it wrote."""
        return _NAMED.sub(LEFT_OUT, edit) if self.hidden else edit

    def candidate(self, candidate: Candidate) -> Candidate:
        if not self.hidden or candidate.designed_by == "seed":
            return candidate
        shared = {
            "hypothesis": self.text(candidate.hypothesis),
            "edits": tuple(map(self.edit, candidate.edits)),
            "changes": (),
            "fallback": self.text(candidate.fallback),
            "genotype": _outline(candidate.genotype),
            "slots": (),
        }
        return candidate.model_copy(update=shared)

    def diagnosis(self, diagnosis: Diagnosis) -> Diagnosis:
        """The slots at fault and the counts by cause remain."""
        shared = {
            "summary": self.text(diagnosis.summary),
            "findings": tuple(one.model_copy(update={"text": self.text(one.text)}) for one in diagnosis.findings),
            "facts": () if self.hidden else diagnosis.facts,
            "fallback": self.text(diagnosis.fallback),
        }
        return diagnosis.model_copy(update=shared)

    def placing(self, placing: Placing) -> Placing:
        return placing.model_copy(update={"dropped": self.message(placing.dropped)})

    def ablation(self, ablation: Ablation) -> Ablation:
        return ablation.model_copy(
            update={"undone": self.edit(ablation.undone), "skipped": self.text(ablation.skipped)}
        )


def _outline(genes: Any) -> Any:
    """A genotype with its components, choices and numbers, and without its prompts and code."""
    if isinstance(genes, dict):
        return {
            name: LEFT_OUT if name in ("name", "description") or "prompt" in name else _outline(value)
            for name, value in genes.items()
        }
    if isinstance(genes, list):
        return list(map(_outline, genes))
    return LEFT_OUT if isinstance(genes, str) and not _KEYWORD.fullmatch(genes) else genes
