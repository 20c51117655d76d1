"""Embeddings: a small cache in front of the embedder, and the FAISS index over a memory's stored vectors."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from evolvelab.core.models import Embedder
from evolvelab.providers.records import storable

Vectors = NDArray[np.float32]

_REMEMBERED = 2048


class Embeddings:
    """Remembers the latest texts, since a task is embedded once to recall and again to be stored."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._known: OrderedDict[str, Vectors] = OrderedDict()
        self._lock = Lock()

    def __call__(self, texts: Sequence[str]) -> Vectors:
        with self._lock:
            found = {text: self._known[text] for text in texts if text in self._known}
        if missing := [text for text in dict.fromkeys(texts) if text not in found]:
            found |= zip(missing, self._embedder.embed([storable(text) or " " for text in missing]), strict=True)
            with self._lock:
                self._known.update(found)
                while len(self._known) > _REMEMBERED:
                    self._known.popitem(last=False)
        return np.array([found[text] for text in texts], dtype=np.float32)


class Index:
    """Exact search over vectors that are only ever appended. Which are still live is the database's to say."""

    def __init__(self, dimensions: int) -> None:
        import faiss

        self._faiss = faiss
        self._flat = faiss.IndexFlatIP(dimensions)
        self._rows: list[int] = []

    def add(self, rows: Sequence[int], vectors: Vectors) -> None:
        self._flat.add(vectors)
        self._rows += rows

    def ranked(self, vector: Vectors, first: int) -> Iterator[tuple[float, int]]:
        """Every (similarity, row), best first and newest first among equals, searching deeper only on demand."""
        self._faiss.omp_set_num_threads(1)  # it holds for the calling thread alone
        given, depth, total = 0, first, len(self._rows)
        while given < total:
            depth = min(depth, total)
            scores, places = self._flat.search(vector[None], depth)
            rounded = scores[0].astype(float).round(5).tolist()
            found = sorted(zip(rounded, (self._rows[place] for place in places[0].tolist()), strict=True), reverse=True)
            if depth < total:  # those tied with the last may have newer equals deeper down
                found = [pair for pair in found if pair[0] > rounded[-1]]
            yield from found[given:]
            given, depth = len(found), depth * 8
