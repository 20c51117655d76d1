"""What every format is read into: rows of named values, each with its place in the file."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Any, NamedTuple, Self

from evolvelab.core.errors import InputError

MAX_BYTES = 50_000_000
MAX_ROWS = 100_000


class Row(NamedTuple):
    place: str
    """Such as `line 7`."""
    values: Any


@dataclass
class Table:
    source: str
    rows: list[Row]
    notices: list[str] = field(default_factory=list)

    def error(self, row: Row, problem: str) -> InputError:
        return InputError(f"{self.source}, {row.place}: {problem}")


class Numeral(float):
    """A number that remembers how it was written, so that an answer of `1.10` does not become `1.1`."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number


class Unreadable(str):
    """Stands for a cell that holds an error, or a formula that was never calculated. The text says which."""


def check_rows(count: int, source: object) -> None:
    if count > MAX_ROWS:
        raise InputError(f"{source}: it has more than {MAX_ROWS:,} rows, which is the limit. Use a sample of them.")


def as_json(value: Any) -> Any:
    """The value as strict JSON, with None for every form of a missing one."""
    if isinstance(value, Unreadable):
        return None
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    return _from_library(value)


def _from_library(value: Any) -> Any:
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if hasattr(value, "tolist"):
        return as_json(value.tolist())
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, set | frozenset):
        return sorted(map(as_json, value), key=str)
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def as_text(value: Any) -> str:
    if isinstance(value, Numeral):
        return value.text
    value = as_json(value)
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
