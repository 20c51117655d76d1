"""The rows of a published JSONL, CSV or Parquet file."""

import csv
import json
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from typing import Any

from evolvelab.benchmarks.published import read_published
from evolvelab.benchmarks.web.layouts import Row
from evolvelab.core.errors import InputError
from evolvelab.core.plugins import require

_AGAIN = "Use the file as it was published."


def read_rows(path: Path) -> list[Row]:
    reader = {".csv": _csv, ".parquet": _parquet}.get(path.suffix.lower(), _jsonl)
    rows = [Row(fields, number, f"{path}, {place}") for number, (place, fields) in enumerate(reader(path), 1)]
    if not rows:
        raise InputError(f"{path}: it holds no tasks. {_AGAIN}")
    return rows


def _jsonl(path: Path) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(StringIO(read_published(path), newline=None), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {number}: not valid JSON ({error.msg}). {_AGAIN}") from error
        if not isinstance(fields, dict):
            raise InputError(f"{path}, line {number}: expected one JSON object on each line. {_AGAIN}")
        yield f"line {number}", fields


def _csv(path: Path) -> Iterator[tuple[str, Any]]:
    reader = csv.DictReader(StringIO(read_published(path), newline=""))
    try:
        yield from ((f"line {reader.line_num}", fields) for fields in reader if any(fields.values()))
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: not valid CSV ({error}). {_AGAIN}") from error


def _parquet(path: Path) -> Iterator[tuple[str, Any]]:
    require("parquet")
    from pyarrow import ArrowException, parquet

    try:
        rows = parquet.ParquetFile(path).read().to_pylist()
    except (ArrowException, OSError) as error:
        raise InputError(f"{path}: cannot be read as Parquet ({error}). {_AGAIN}") from error
    yield from ((f"row {number}", fields) for number, fields in enumerate(rows, 1))
