from collections.abc import Set

from pydantic import Field

from evolvelab.core.transcript import TASK, clip
from evolvelab.providers.component import PromptGene
from evolvelab.providers.context import Search
from evolvelab.providers.records import DOCUMENT, SKILL, Hit, Record
from evolvelab.providers.shapes import numbered, shape, some, text
from evolvelab.providers.slots import Retriever
from evolvelab.providers.words import overlap

_NEAR_COPY = 0.9


class Compose(Retriever):
    """Has the model write advice for this request from the records found. If it cannot, they are served as they are."""

    parts: int = Field(1, ge=1, le=5)
    """How many pieces of advice it writes. Near-copies are dropped, and the rest are served as one item."""
    words: int = Field(80, ge=10, le=2500)
    """The most words in each."""
    abstain: bool = False
    """Whether it may say nothing."""
    unaided: bool = False
    """Whether it also writes when no record was found."""
    sources: bool = False
    """Whether the records are served as well as the advice."""
    write_back: bool = False
    """Whether the advice is stored once the episode is taken in, to be revised for the next request."""
    prompt: PromptGene = (
        "Write short advice for doing this task.\n\nUse the memories where they fit this task, and ignore the rest. Be "
        "concrete about tools, their order and any rule that the request does not state."
    )
    """The instruction."""

    def needs(self) -> Set[str]:
        return {"records"} if self.write_back else set()

    def offers(self) -> Set[str]:
        return {"guidance"} if self.unaided else set()

    def calls(self, steps: int) -> float:
        return 1

    def retrieve(self, hits: list[Hit], search: Search) -> list[Hit]:
        skills = [hit for hit in hits if hit.record.kind == SKILL]  # prose about a skill could not be called
        sheets = search.bank.records(kind=DOCUMENT) if self.write_back else []
        texts = [hit for hit in hits if hit.record.kind != SKILL and hit.record not in sheets]
        if not (texts or sheets or self.unaided):
            return skills
        piece = text(search.length(self.words, small=160 // self.parts + 40))
        least = 0 if self.abstain else search.at_most(self.parts)
        form = shape(advice=some(piece, search.at_most(self.parts), least=least))
        material = self._material(texts, sheets, search)
        reply = search.ask(self.prompt, material, form, max_tokens=3 * self.words * self.parts + 100)
        if reply is None or not reply.advice:
            return skills if reply and self.abstain else hits
        body = "\n".join(f"Advice: {advice}" for advice in _distinct(reply.advice))
        if self.write_back:
            search.write_back(Record(kind=DOCUMENT, body=body))
        ids = (*(sheet.id for sheet in sheets), *(id_ for hit in texts for id_ in hit.ids))
        advice = Hit(Record(kind="advice", body=body), sources=tuple(dict.fromkeys(ids)))
        return [*skills, *(texts if self.sources else ()), advice]

    def _material(self, hits: list[Hit], sheets: list[Record], search: Search) -> str:
        request, share = search.request, search.room // (3 if sheets else 2)
        sections = {
            "Your earlier advice, to revise": clip(sheets[-1].body, share) if sheets else "",
            "Memories": numbered([hit.record.body for hit in hits], share),
            "The episode so far": request.context[-search.room // 8 :] if request.step else "",
            "The agent to advise": request.role,
            "Form": f"Write {self.parts} pieces of advice." if self.parts > 1 else "",
            "Silence": "Give an empty list if nothing here would help." if self.abstain else "",
        }
        shown = [f"{title}:\n{content}" for title, content in sections.items() if content]
        return "\n\n".join([*shown, f"{TASK} {search.query}"])


def _distinct(texts: list[str]) -> list[str]:
    return [one for place, one in enumerate(texts) if all(overlap(one, other) < _NEAR_COPY for other in texts[:place])]
