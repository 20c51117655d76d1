"""The one memory that runs any genotype."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from evolvelab.core.errors import InputError
from evolvelab.core.experience import Experience
from evolvelab.core.memory import ORCHESTRATOR, BaseMemoryProvider, MemoryRequest, MemoryResponse, TrajectoryData
from evolvelab.core.models import Embedder, LanguageModel
from evolvelab.providers.bank import BankReader, unindex
from evolvelab.providers.context import Search
from evolvelab.providers.database import Database
from evolvelab.providers.genotype import Genotype, parse_genotype
from evolvelab.providers.learning import Learner
from evolvelab.providers.pending import Pending
from evolvelab.providers.records import Record
from evolvelab.providers.serving import serve, show
from evolvelab.providers.vectors import Embeddings


class GenotypeMemory(BaseMemoryProvider):
    """A genotype and what it has learned, in one SQLite file that threads and processes may share."""

    reads_write = False

    def __init__(
        self,
        genotype: Genotype,
        path: Path | bytes | None = None,
        *,
        model: LanguageModel | None,
        embedder: Embedder,
        frozen: bool = False,
    ) -> None:
        """`path` is the file to open or create. With none, or with a snapshot, the memory lives in RAM."""
        super().__init__(genotype.name)
        if model is None and (genotype.calls_per_task()[1] if frozen else genotype.needs_model):
            raise InputError(
                f"The memory {genotype.name!r} calls a language model. Name one, as in model='gpt-5-mini'."
            )
        self.genotype, self.frozen = genotype, frozen
        self.learns_from_retries = any(bank.encode.wants_retries() for bank in genotype.banks)
        meta = {"genotype": json.dumps(genotype.to_data()), "embedder": embedder.name}
        self._database = Database(path, meta=meta, read_only=frozen)
        try:
            _check_contents(self._database, genotype, embedder.name)
        except InputError:
            self.close()
            raise
        self._model, self._embed, self._pending = model, Embeddings(embedder), Pending()
        self._selectors = [bank.selector for bank in genotype.banks]

    @classmethod
    def from_snapshot(
        cls, snapshot: bytes, *, model: LanguageModel | None, embedder: Embedder, frozen: bool = False
    ) -> Self:
        """A private copy in RAM of the memory that gave `snapshot`."""
        return cls(read_contents(snapshot)[0], snapshot, model=model, embedder=embedder, frozen=frozen)

    def provide_memory(self, request: MemoryRequest) -> MemoryResponse:
        numbers = [number for number, selector in enumerate(self._selectors) if selector.answers(request)]
        if not numbers:
            return MemoryResponse([], self.memory_type)
        held = self._pending.hold(request.episode_id)
        role = "" if request.role == ORCHESTRATOR else request.role
        banks = [BankReader(self._database, self._embed, n, True, role) for n in range(len(self._selectors))]
        items = []
        for number in numbers:
            search = Search(
                bank=banks[number],
                embed=self._embed,
                language_model=self._model,
                request=request,
                banks=banks,
                held=held,
            )
            items += serve(self.genotype.banks[number], search)
        held.served.update([id_ for item in items for id_ in item.metadata["records"]])
        return MemoryResponse(items, self.memory_type, len(items))

    def take_in_memory(self, trajectory_data: TrajectoryData) -> tuple[bool, str]:
        added = self._take_in([trajectory_data])
        return (False, "The memory is frozen.") if self.frozen else (True, f"Records added: {added}.")

    def take_in_batch(self, trajectories: Sequence[TrajectoryData]) -> None:
        self._take_in(trajectories)

    def _take_in(self, trajectories: Sequence[TrajectoryData]) -> int:
        batch = [Experience.from_trajectory(trajectory) for trajectory in trajectories]
        added = 0
        if batch and not self.frozen:
            held = [self._pending.peek(experience.episode_id) for experience in batch]
            added = Learner(self.genotype, self._database, self._embed, self._model).learn(batch, held)
        for experience in batch:  # only now, so that a batch that an outage stopped can be given again
            self._pending.drop(experience.episode_id)
        return added

    def abandon_episode(self, episode_id: str) -> None:
        self._pending.drop(episode_id)

    @property
    def clock(self) -> int:
        """How many trajectories it has taken in."""
        return int(self._database.meta("clock"))

    def count(self) -> int:
        """How many records are live."""
        return int(self._database.value("SELECT count(*) FROM records WHERE retired IS NULL"))

    def records(self, *, retired: bool = False) -> list[Record]:
        """The live records, oldest first. With `retired`, the latest of those that left recall are among them."""
        rows = self._database.rows("SELECT id, data FROM records WHERE ? OR retired IS NULL ORDER BY id", retired)
        return [Record.from_row(*row) for row in rows]

    def show(self, record: Record) -> str:
        """A record as an agent would read it."""
        return show(record)

    def forget(self, ids: Iterable[int | str]) -> int:
        """Erase records from the file, with their retired versions and the raw episodes kept for encoders."""
        if self.frozen:
            raise InputError(f"{self._database.place}: it is frozen. Load it with frozen=False to forget records.")
        wanted = {str(id_) for id_ in ([ids] if isinstance(ids, int | str) else ids)}
        with self._database.transaction():
            records = self.records(retired=True)
            if unknown := wanted - {str(record.id) for record in records}:
                raise InputError(
                    f"There is no record {', '.join(sorted(unknown))}, so none was forgotten. See records()."
                )
            named = [record for record in records if str(record.id) in wanted]
            lineages = {(record.bank, record.kind, record.name) for record in named}
            origins = {(record.bank, record.created) for record in named}
            versions = [
                r
                for r in records
                if r.retired and ((r.bank, r.kind, r.name) in lineages or (r.bank, r.created) in origins)
            ]
            for record in (*named, *versions):
                unindex(self._database, record.id)
                self._database.rows("DELETE FROM records WHERE id = ?", record.id)
            self._database.rows("DELETE FROM history")
            self._database.rows("INSERT INTO words (words) VALUES ('rebuild')")  # FTS5 only marks deleted words
        self._database.drop_indexes()
        return len(named)

    def claim_file(self) -> None:
        """Keep other processes out until it is closed, which spares every query the system calls of a lock."""
        self._database.rows("PRAGMA locking_mode = EXCLUSIVE")

    def freeze(self) -> None:
        """Stop learning. Recall goes on."""
        self.frozen = True
        self._pending.clear()

    def save_to(self, path: Path | str) -> None:
        """Write a copy that `load` can open, replacing any file there."""
        self._database.save_to(Path(path).expanduser())

    def snapshot(self) -> bytes:
        return self._database.snapshot()

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def read_contents(source: Path | bytes) -> tuple[Genotype, str]:
    """The genotype of a stored memory, and the name of its embedder."""
    database = Database(source, read_only=True)
    try:
        return _contents(database)
    finally:
        database.close()


def _contents(database: Database) -> tuple[Genotype, str]:
    return parse_genotype(json.loads(database.meta("genotype")), database.place), database.meta("embedder")


def _check_contents(database: Database, genotype: Genotype, embedder: str) -> None:
    stored, stored_embedder = _contents(database)
    if stored.normalised() != genotype.normalised():  # not the fingerprint: a user may mend a component's code
        raise InputError(
            f"{database.place}: it holds a memory of another design ({stored.name!r}) than {genotype.name!r}. "
            "Load the file itself to go on with that one, or choose another path."
        )
    if stored_embedder != embedder:
        raise InputError(
            f"{database.place}: its vectors were made by the embedder {stored_embedder!r}, and cannot be compared "
            f"with those of {embedder!r}. Open it with {stored_embedder!r}, or choose another path."
        )
