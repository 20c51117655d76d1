from collections.abc import Sequence, Set

from evolvelab.core.experience import Experience
from evolvelab.providers.context import Context
from evolvelab.providers.records import Change
from evolvelab.providers.slots import Encoder


class Nothing(Encoder):
    """Learns nothing, for a bank whose retrieval works from the request alone."""

    def needs(self) -> Set[str]:
        return {"guidance"}

    def offers(self) -> Set[str]:
        return {"blank"}

    def encode_batch(self, batch: Sequence[Experience], context: Context) -> list[list[Change]]:
        return [[] for _ in batch]
