"""How recall and writing scale with the size of a memory.

Every timed request is new text for the real embedder. The records that fill the memory beforehand go through the
product's own write path, but with synthetic vectors: embedding 100,000 texts would take a quarter of an hour.
"""

import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from targets import Target, finish

from evolvelab import TrajectoryData, load
from evolvelab.core.digest import random_for
from evolvelab.models.gateway import Gateway
from evolvelab.models.names import DEFAULT_EMBEDDER
from evolvelab.providers.memory import GenotypeMemory

ROUNDS = 100
VERBS = ["Book", "Cancel", "Move", "Archive", "Share", "Approve", "Escalate", "Renew"]
THINGS = ["review", "invoice", "contract", "laptop order", "badge", "workshop", "budget", "report"]


class SyntheticEmbedder:
    name = DEFAULT_EMBEDDER

    def __init__(self) -> None:
        self.random = np.random.default_rng(0)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = self.random.standard_normal((len(texts), 384), dtype=np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def episode(number: int) -> TrajectoryData:
    random = random_for("speed", number)
    thing = f"{random.choice(THINGS)} {number}"
    query = (
        f"{random.choice(VERBS)} the {thing} for the team in room {random.randrange(900)}, and tell its owner by mail"
    )
    steps = [
        {"tool": tool, "arguments": {"item": thing}, "observation": f"Done with {thing}."}
        for tool in ("files.find", "desk.update", "mail.send")
    ]
    return TrajectoryData(query, steps, "", {"is_correct": True, "task_id": str(number)})


def filled(path: Path, size: int) -> Path:
    print(f"Filling a memory of {size:,} records (synthetic vectors)", flush=True)
    with load("trace", path, embedder=SyntheticEmbedder()) as memory:
        for start in range(0, size, 1000):
            memory.take_in_batch([episode(number) for number in range(start, start + 1000)])
        assert memory.count() == size
    return path


def milliseconds(clock: Callable[[], float], work: Callable[..., object], *arguments: object) -> float:
    start = clock()
    work(*arguments)
    return 1000 * (clock() - start)


def recall(memory: GenotypeMemory, number: int) -> None:
    assert memory.recall(episode(number).query)


def recall_and_write(memory: GenotypeMemory, number: int) -> None:
    recall(memory, number)
    memory.take_in_memory(episode(number))


def main() -> None:
    Gateway().embedder(DEFAULT_EMBEDDER).embed(["Loading the embedder is not timed."])
    numbers = iter(range(10**6, 10**7))
    with TemporaryDirectory() as folder:
        small, medium, large = (filled(Path(folder) / f"{size}.db", size) for size in (1000, 10_000, 100_000))
        with load(small) as first, load(medium) as second:
            recall(first, next(numbers))
            recall(second, next(numbers))
            # In turns, so that a change in the machine's load falls on both alike.
            rounds = [
                [milliseconds(time.process_time, recall_and_write, memory, next(numbers)) for memory in (first, second)]
                for _ in range(ROUNDS)
            ]
        at_small, at_medium = (statistics.mean(times) for times in zip(*rounds, strict=True))
        start = time.perf_counter()
        with load(large) as memory:
            recall(memory, next(numbers))  # the first recall builds the index
            opening = time.perf_counter() - start
            at_large = statistics.median(
                milliseconds(time.perf_counter, recall, memory, next(numbers)) for _ in range(ROUNDS)
            )
    ratio = at_medium / at_small
    finish(
        Target("recall and write at 1,000 records", f"{at_small:.1f} ms of CPU", "at most 50 ms", at_small <= 50),
        Target("the same at 10,000", f"{at_medium:.1f} ms, {ratio:.2f} times", "at most 1.5 times", ratio <= 1.5),
        Target("opening 100,000, with the first recall", f"{opening:.2f} s", "under 2 s", opening < 2),
        Target("recall at 100,000 (median)", f"{at_large:.1f} ms", "under 50 ms", at_large < 50),
    )


if __name__ == "__main__":
    main()
