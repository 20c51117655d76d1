"""The state behind the apps. It models the data frames of WorkBench as far as they decide a verdict."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Annotated, Self

from dateutil import parser

from evolvelab.core.errors import Refused

NOW = datetime(2023, 11, 30)
SEARCH_LIMIT = 5
_CASE_MATTERS = {"status", "list_name", "board"}

Row = Mapping[str, str | None]
Id = Annotated[str, {"description": "8 digits, leading zeros included"}]
Date = Annotated[str, {"description": "YYYY-MM-DD"}]
DateBound = Annotated[str | None, {"description": "YYYY-MM-DD, inclusive"}]


class Crash(Refused):
    """Where WorkBench's own tool raises, which ends a live run as a failure."""


@dataclass(frozen=True)
class Table:
    """Immutable, so that episodes share the starting data. The first column holds the ids."""

    columns: tuple[str, ...]
    rows: tuple[Row, ...] = ()
    labels: tuple[int, ...] = ()
    """The frame's index. No tool shows it, but two tables are equal only if their labels are."""

    def find(self, row_id: str) -> Row:
        for row in self.rows:
            if row[self.columns[0]] == row_id:
                return row
        raise Refused(f"Nothing has the {self.columns[0]} {row_id}.")

    def field(self, row_id: str, name: str) -> Row:
        row = self.find(row_id)
        check_choice("field", name, self.columns)
        return {name: row[name]}

    def next_id(self) -> int:
        try:
            return int(max(row[self.columns[0]] or "" for row in self.rows)) + 1
        except ValueError as error:
            raise Crash("The table has no numeric id to count on from.") from error

    def deleted(self, row_id: str) -> "Table":
        self.find(row_id)
        kept = [place for place, row in enumerate(self.rows) if row[self.columns[0]] != row_id]
        return Table(self.columns, tuple(self.rows[i] for i in kept), tuple(self.labels[i] for i in kept))

    def updated(self, row_id: str, name: str, value: str) -> "Table":
        """A name that is no column becomes one."""
        self.find(row_id)
        columns, rows = self.columns, self.rows
        if name not in columns:
            columns, rows = (*columns, name), tuple({**row, name: None} for row in rows)
        rows = tuple({**row, name: value} if row[columns[0]] == row_id else row for row in rows)
        return Table(columns, rows, self.labels)

    def appended(self, cells: Sequence[str | None], *, label: int) -> "Table":
        row = dict.fromkeys(self.columns) | dict(zip(self.columns, cells, strict=False))
        return Table(self.columns, (*self.rows, row), (*self.labels, label))

    def renumbered(self) -> Self:
        return replace(self, labels=tuple(range(len(self.rows))))

    def stored_at_length(self, cells: Sequence[str]) -> "Table":
        """Like `frame.loc[len(frame)] = cells`, which after a delete overwrites the row that has this label."""
        label = len(self.rows)
        if label not in self.labels:
            return self.appended(cells, label=label)
        rows = list(self.rows)
        rows[self.labels.index(label)] = dict(zip(self.columns, cells, strict=True))
        return replace(self, rows=tuple(rows))

    def matches(self, other: "Table") -> bool:
        """Equal but for case."""
        if (self.columns, self.labels) != (other.columns, other.labels):
            return False
        return all(a is b or _folded(a) == _folded(b) for a, b in zip(self.rows, other.rows, strict=True))


@dataclass
class Office:
    """Tools change it by putting a new table in the place of an old one."""

    events: Table
    emails: Table
    plots: Table
    tasks: Table
    customers: Table
    visits: Table
    addresses: tuple[str, ...]

    def graded(self) -> tuple[Table, ...]:
        return self.events, self.emails, self.plots, self.tasks, self.customers


def _folded(row: Row) -> Row:
    return {name: cell if cell is None or name in _CASE_MATTERS else cell.lower() for name, cell in row.items()}


def check_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise Refused(f"{name} must be one of: {', '.join(choices)}.")


def pattern(text: str | None) -> re.Pattern[str]:
    if text is None:
        raise Crash("The text to search for is null.")
    try:
        return re.compile(text, re.IGNORECASE)
    except (re.error, OverflowError) as error:
        raise Crash(f"{text} is not a valid regular expression.") from error


def matching(rows: Iterable[Row], patterns: Mapping[str, str | None]) -> list[Row]:
    """The rows in which each column's pattern is found. An empty pattern is no condition."""
    found = list(rows)
    for column, text in patterns.items():
        if text:
            search = pattern(text).search
            if any(row[column] is None for row in found):
                raise Crash(f"A record has no {column}, so it cannot be searched.")
            found = [row for row in found if search(row[column] or "")]
    return found


def between(rows: Iterable[Row], column: str, low: str | None, high: str | None) -> list[Row]:
    """Inclusive bounds, compared as text. A missing cell is within no bound."""
    if not (low or high):
        return list(rows)
    return [row for row in rows if (cell := row[column]) and (low or cell) <= cell <= (high or cell)]


def moment(text: str | None) -> datetime:
    try:
        return datetime.fromisoformat(text or "")
    except ValueError:
        try:
            return parser.parse(text or "", default=NOW)
        except (ValueError, OverflowError) as error:
            raise Crash(f"{text} is not a date or time.") from error
