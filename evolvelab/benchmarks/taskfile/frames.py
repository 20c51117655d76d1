"""Rows that are typed already: Parquet files, pandas frames and lists of dicts."""

from pathlib import Path
from typing import Any

from evolvelab.benchmarks.taskfile.records import items
from evolvelab.benchmarks.taskfile.table import MAX_BYTES, Table, as_json, check_rows
from evolvelab.core.errors import InputError
from evolvelab.core.plugins import require

_SOURCE = "The tasks"


def read_parquet(path: Path) -> Table:
    require("parquet")
    from pyarrow import ArrowException, parquet

    try:
        with parquet.ParquetFile(path) as file:
            check_rows(file.metadata.num_rows, path)
            groups = (file.metadata.row_group(number) for number in range(file.num_row_groups))
            if sum(group.total_byte_size for group in groups) > 2 * MAX_BYTES:
                raise InputError(
                    f"{path}: unpacked, it is over the limit of {2 * MAX_BYTES // 10**6} MB. Use a sample."
                )
            return Table(str(path), items(file.read().to_pylist(), str(path)))
    except (ArrowException, OSError) as error:
        raise InputError(f"{path}: not a Parquet file that can be read ({error}). Export it again.") from error


def read_rows(rows: Any) -> Table:
    if hasattr(rows, "columns") and hasattr(rows, "index"):
        if not rows.columns.is_unique:
            raise InputError(f"{_SOURCE}: two columns are named {rows.columns[rows.columns.duplicated()][0]!r}.")
        named_index = all(name and name not in rows.columns for name in rows.index.names)
        rows = (rows.reset_index() if named_index else rows).to_dict("records")
    if isinstance(rows, str | dict) or not hasattr(rows, "__iter__"):
        raise InputError(f"{_SOURCE} are a {type(rows).__name__}. Give a pandas frame or a list of dicts.")
    return Table(_SOURCE, items([as_json(row) for row in rows], _SOURCE))
