from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Discriminator, Field, Tag, TypeAdapter

from evolvelab.providers.context import Search
from evolvelab.providers.records import Hit, Record
from evolvelab.providers.slots import Selector
from evolvelab.providers.written.base import Written
from evolvelab.providers.written.data import MOST_RESULTS, RecordId, Shape, Text


class _Composed(Shape):
    text: Text
    sources: list[RecordId] = Field(default_factory=list)


def _pick_kind(value: Any) -> str:
    return "text" if isinstance(value, dict) else "id"


_Pick = Annotated[
    Annotated[RecordId, Field(strict=True), Tag("id")] | Annotated[_Composed, Tag("text")], Discriminator(_pick_kind)
]
_PICKS: TypeAdapter[Sequence[_Pick]] = TypeAdapter(Annotated[list[_Pick], Field(max_length=MOST_RESULTS)])


class WrittenSelector(Written, Selector):
    """Code that a model wrote picks the records to serve, or composes text from them."""

    def calls(self, steps: int) -> float:
        return self.model_calls

    def select(self, search: Search) -> list[Hit]:
        request = search.request
        data = {name: getattr(request, name) for name in ("query", "subtask", "role", "step", "state", "context")}
        hits = []
        for pick in self.run(data | {"clock": search.bank.clock}, search, _PICKS):
            if isinstance(pick, int):
                hits += [Hit(record) for record in search.bank.get([pick])]
            else:
                sources = tuple(record.id for record in search.bank.get(pick.sources))
                hits.append(Hit(Record(kind="advice", body=pick.text), sources=sources))
        return hits
