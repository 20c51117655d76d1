"""The SQLite file that is a memory: opening it, its transactions, its copies, and the index over its vectors."""

import heapq
import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import RLock
from typing import Any

import numpy as np

from evolvelab.core.errors import InputError
from evolvelab.providers.records import Hit, Record
from evolvelab.providers.vectors import Index, Vectors

FORMAT = 1
_APPLICATION = 0x45564C4D
_REBUILD_AFTER = 2000  # dead vectors passed over in one search
_LIVE = "SELECT row, records.id, data FROM json_each(?) JOIN vectors ON row = value JOIN records ON records.id = record"

# The rollback journal, not WAL: between writes the one file is the whole memory, and a read-only folder can hold it.
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE meta (name TEXT PRIMARY KEY, value NOT NULL);
CREATE TABLE records (
    id INTEGER PRIMARY KEY AUTOINCREMENT, bank INTEGER NOT NULL, kind TEXT NOT NULL, role TEXT NOT NULL,
    name TEXT NOT NULL, hidden INTEGER NOT NULL, retired INTEGER, data TEXT NOT NULL
);
CREATE INDEX live ON records (bank) WHERE retired IS NULL;
CREATE INDEX by_name ON records (bank, kind, name) WHERE retired IS NULL;
CREATE INDEX gone ON records (retired) WHERE retired IS NOT NULL;
CREATE TABLE vectors (
    row INTEGER PRIMARY KEY AUTOINCREMENT, record INTEGER NOT NULL UNIQUE, bank INTEGER NOT NULL,
    role TEXT NOT NULL, vector BLOB NOT NULL
);
CREATE VIRTUAL TABLE words USING fts5 (terms);
CREATE TABLE edges (one INTEGER, other INTEGER, weight REAL NOT NULL, PRIMARY KEY (one, other)) WITHOUT ROWID;
CREATE TABLE history (clock INTEGER PRIMARY KEY, data TEXT NOT NULL);
INSERT INTO meta VALUES ('clock', 0)
"""


def is_database(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(15) == b"SQLite format 3"
    except OSError:
        return False


class Database:
    """One connection that threads take turns on. Other processes' commits show in the next query."""

    def __init__(self, source: Path | bytes | None, *, meta: Mapping[str, str] | None = None, read_only: bool = False):
        """`source` is a file, a snapshot, or None for a memory in RAM. Given `meta`, an empty one is set up."""
        self.place = str(source) if isinstance(source, Path) else "the memory"
        self._file = source.resolve() if isinstance(source, Path) else None
        self._lock = RLock()
        self._indexes: dict[tuple[int, str], Index] = {}
        self._indexed = 0
        self._closed = False
        with self._guarded():
            self._connection = _connect(source, read_only=read_only)
        try:
            self._prepare(None if read_only and isinstance(source, Path) else meta)
        except InputError:
            self.close()
            raise

    def _prepare(self, meta: Mapping[str, str] | None) -> None:
        if meta is not None and not self.value("SELECT count(*) FROM sqlite_master"):
            with self.transaction():
                if not self.value("SELECT count(*) FROM sqlite_master"):  # another process may have been first
                    for statement in _SCHEMA.split(";"):
                        self.rows(statement)
                    for name, value in meta.items():
                        self.rows("INSERT INTO meta VALUES (?, ?)", name, value)
        if self.value("PRAGMA application_id") != _APPLICATION:
            raise InputError(f"{self.place}: this is not an EvolveLab memory. Check the path.")
        if (found := self.value("PRAGMA user_version")) > FORMAT:
            raise InputError(f"{self.place}: it has format {found}, from a newer EvolveLab. Upgrade to open it.")
        self.rows("PRAGMA secure_delete = ON")

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            if self._closed:
                raise InputError(f"{self.place}: it has been closed. Load it again to use it.")
            try:
                yield
            except sqlite3.Error as error:
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                if code not in _ADVICE:
                    raise
                raise InputError(f"{self.place}: {_ADVICE[code]} ({error})") from error

    def rows(self, statement: str, *values: object) -> list[Any]:
        with self._guarded():
            return self._connection.execute(statement, values).fetchall()

    def value(self, statement: str, *values: object) -> Any:
        rows = self.rows(statement, *values)
        return rows[0][0] if rows else None

    def meta(self, name: str) -> Any:
        return self.value("SELECT value FROM meta WHERE name = ?", name)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, with every other writer kept waiting."""
        with self._guarded():
            self._connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._connection.commit()
            finally:
                if self._connection.in_transaction:
                    self._connection.rollback()
                    self.drop_indexes()

    def nearest(self, embed: Callable[[], Vectors], k: int, bank: int, roles: Sequence[str] | None) -> list[Hit]:
        """The `k` nearest live records, or as many as there are. With nothing to search, nothing is embedded."""
        with self._guarded():
            if not self._shelves(bank, roles):
                self._index_new_vectors()
            if not self._shelves(bank, roles):
                return []
        vector = embed()  # with no lock held, since it may wait for a service
        with self._guarded():
            self._index_new_vectors()
            ranked = heapq.merge(*(one.ranked(vector, 2 * k + 8) for one in self._shelves(bank, roles)), reverse=True)
            found: list[Hit] = []
            dead = 0
            while some := list(islice(ranked, k - len(found))):
                rows = self.rows(_LIVE, json.dumps([row for _, row in some]))
                live = {row: Record.from_row(id_, data) for row, id_, data in rows}
                dead += len(some) - len(live)
                found += [Hit(live[row], score) for score, row in some if row in live]
            if dead > _REBUILD_AFTER:
                self.drop_indexes()
            return found

    def _shelves(self, bank: int, roles: Sequence[str] | None) -> list[Index]:
        return [one for (at, role), one in self._indexes.items() if at == bank and (not roles or role in roles)]

    def _index_new_vectors(self) -> None:
        query = "SELECT row, bank, role, vector FROM vectors WHERE row > ? ORDER BY row LIMIT 8192"
        while chunk := self._connection.execute(query, (self._indexed,)).fetchall():
            shelves = defaultdict(list)
            for row, bank, role, blob in chunk:
                shelves[bank, role].append((row, blob))
            for shelf, entries in shelves.items():
                rows, blobs = zip(*entries, strict=True)
                vectors = np.frombuffer(b"".join(blobs), dtype="<f4").reshape(len(rows), -1)
                if shelf not in self._indexes:
                    self._indexes[shelf] = Index(vectors.shape[1])
                self._indexes[shelf].add(rows, vectors)
            self._indexed = chunk[-1][0]

    def drop_indexes(self) -> None:
        with self._lock:
            self._indexes, self._indexed = {}, 0

    def snapshot(self) -> bytes:
        with self._guarded(), closing(sqlite3.connect(":memory:")) as copy:
            self._connection.backup(copy)
            return copy.serialize()

    def save_to(self, path: Path, *, replace: bool = True) -> None:
        """A consistent copy, which appears whole or not at all. Without `replace`, a file that is there stays."""
        if self._file and path.resolve() == self._file:  # replacing it would cut this connection off
            return
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with self._guarded(), TemporaryDirectory(dir=path.parent) as folder:
                with closing(sqlite3.connect(draft := Path(folder) / "memory")) as copy:
                    self._connection.backup(copy)
                if not replace:
                    with suppress(OSError):  # another process was first, or the file system has no links
                        path.hardlink_to(draft)
                if replace or not path.exists():
                    draft.replace(path)
        except OSError as error:
            raise InputError(f"{path}: cannot be written ({error.strerror}). Choose another path.") from error

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._connection.close()
            self.drop_indexes()


_DAMAGED = "it is damaged, or not an EvolveLab memory. It was left as it is; restore a copy or use another path."
_ADVICE = {
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened. Check the path and its permissions.",
    sqlite3.SQLITE_READONLY: "it cannot be written. Change its permissions, or load it with frozen=True.",
    sqlite3.SQLITE_BUSY: "another process has kept it locked for a minute. Try again when that has finished.",
    sqlite3.SQLITE_IOERR: "it cannot be read or written. Check the disk and its quota; what was stored is intact.",
    sqlite3.SQLITE_FULL: "the disk is full. Free some space; what was stored before is intact.",
}


def _connect(source: Path | bytes | None, *, read_only: bool) -> sqlite3.Connection:
    address = "file::memory:"
    if isinstance(source, Path):
        address = f"{source.resolve().as_uri()}?mode={'ro' if read_only else 'rwc'}"
        try:
            if not read_only:
                source.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{source}: its folder cannot be made ({error.strerror}). Check the path.") from error
    connection = sqlite3.connect(address, uri=True, timeout=60, isolation_level=None, check_same_thread=False)
    if isinstance(source, bytes) and source:
        connection.deserialize(source)
    return connection
