"""Any litellm embedding model, with each text paid for once."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from evolvelab.core.digest import digest
from evolvelab.core.models import Call
from evolvelab.core.usage import Usage, charge, estimate_tokens
from evolvelab.models.calls import Calls, pack, unpack
from evolvelab.models.embedders import Vectors, unit_rows
from evolvelab.models.endpoint import Endpoint
from evolvelab.models.faults import Transient
from evolvelab.models.sender import Sender

BATCH = 64
LONGEST_BYTES = 8000
"""A token is at least a byte, so this fits the usual limit of 8192."""


@dataclass(frozen=True)
class HostedEmbedder:
    name: str
    calls: Calls
    sender: Sender
    endpoint: Callable[[], Endpoint]

    def embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.zeros((0, 0), dtype=np.float32)
        # Services refuse empty texts and lone surrogates.
        texts = [text.encode(errors="replace")[:LONGEST_BYTES].decode(errors="ignore") or " " for text in texts]
        keys = [digest("vector", self.name, text) for text in texts]
        fetch = partial(self._fetch, dict(zip(keys, texts, strict=True)))
        values = [unpack(call) for call in self.calls.once_each(keys, fetch)]
        # Estimated, because a share of the real bill would depend on which texts happened to go together.
        prices = [value["usd"] for value in values]
        charge(Usage.of(sum(map(estimate_tokens, texts)), 0, None if None in prices else sum(prices)))
        return np.stack([np.frombuffer(b64decode(value["vector"]), dtype="<f4") for value in values])

    def _fetch(self, texts: Mapping[str, str], keys: list[str]) -> Iterator[Call]:
        endpoint = self.endpoint()
        for start in range(0, len(keys), BATCH):
            batch = keys[start : start + BATCH]
            inputs = [texts[key] for key in batch]
            most_tokens = sum(len(text.encode()) + 2 for text in inputs), 0
            read = partial(_read, endpoint, inputs)
            vectors, usage = self.sender.send(endpoint, "embedding", {"input": inputs}, read, most_tokens=most_tokens)
            for key, vector in zip(batch, vectors, strict=True):
                written = b64encode(vector.astype("<f4").tobytes()).decode()
                value = pack(vector=written, usd=endpoint.cost(estimate_tokens(texts[key]), 0))
                yield Call(key, "embedder", value, usage if key == batch[0] else Usage())


def _read(endpoint: Endpoint, texts: list[str], response: Any) -> tuple[Vectors, Usage]:
    try:
        rows = [item["embedding"] for item in sorted(response.data, key=lambda item: item["index"] or 0)]
        vectors = np.array(rows, dtype=np.float32)
    except (KeyError, TypeError, ValueError):
        raise Transient("the response held malformed vectors") from None
    if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
        raise Transient("the response did not hold a vector for each text")
    tokens = getattr(response.usage, "prompt_tokens", 0) or sum(map(estimate_tokens, texts))
    return unit_rows(vectors), Usage.of(tokens, 0, endpoint.cost(tokens, 0))
