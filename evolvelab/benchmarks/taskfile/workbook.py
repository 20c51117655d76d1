"""Excel workbooks. A cell reads as it is shown, except that dates are ISO and no digit is rounded away."""

import re
import warnings
import zipfile
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from evolvelab.benchmarks.taskfile.columns import Columns, listed
from evolvelab.benchmarks.taskfile.grid import HEADER_WITHIN, filled, find_header, to_table
from evolvelab.benchmarks.taskfile.table import MAX_BYTES, Row, Table, Unreadable, as_text, check_rows
from evolvelab.core.errors import InputError, unknown_name


def read_workbook(path: Path, columns: Columns, sheet: str | None) -> Table:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > 2 * MAX_BYTES:
                raise InputError(
                    f"{path}: unpacked, it is over the limit of {2 * MAX_BYTES // 10**6} MB. Use a sample."
                )
        with (
            warnings.catch_warnings(action="ignore"),  # about styles, which do not matter here
            path.open("rb") as file,
            closing(load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            grids = {each.title: _grid(each, path) for each in _wanted(book.worksheets, sheet, path)}
    except (zipfile.BadZipFile, KeyError, OSError, ParseError, ValueError) as error:
        raise InputError(
            f"{path}: not a workbook that can be read ({error}). Save it as .xlsx without a password, or as CSV."
        ) from error
    fits = {title: min(find_header(grid, columns)[1], 2) for title, grid in grids.items() if len(grid) > 1}
    best = [title for title, fit in fits.items() if fit == max(fits.values())] or list(grids)[:1]
    if len(best) > 1 and fits[best[0]]:
        raise InputError(f"{path}: the sheets {listed(best)} could each hold the tasks. Choose one with --sheet.")
    title = max(best, key=lambda title: len(grids[title]))
    table = to_table(grids[title], columns, f"{path}, sheet {title!r}")
    if len(fits) > 1:
        table.notices.append(f"The tasks were read from the sheet {title!r}.")
    return table


def _wanted(sheets: list[Any], name: str | None, path: Path) -> list[Any]:
    if name is None:
        return [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    named = [sheet for sheet in sheets if sheet.title.strip().casefold() == name.strip().casefold()]
    if not named:
        raise InputError(f"{path}: {unknown_name('sheet', name, [sheet.title for sheet in sheets])}")
    return named


def _grid(sheet: Any, path: Path) -> list[Row]:
    sheet.reset_dimensions()  # some programs write them wrong, which would cut rows off
    rows: dict[int, list[str]] = {}
    with sheet._get_source() as source:  # the streaming reader tells of neither merged cells nor formulas
        xml = source.read().decode(errors="replace")
    check_rows(len(re.findall(r"</(?:\w+:)?row>", xml)) - HEADER_WITHIN, path)
    uncalculated = re.findall(r'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>(?:[^<]*</f>)?(?:<v ?/>|<v></v>)?</c>', xml)
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if cells:
            rows[number] = [_shown(cell) for cell in cells]
    for cell in uncalculated:
        _fill(rows, cell, Unreadable("a formula with no saved result. Open the workbook and save it again"))
    for area in re.findall(r'mergeCell ref="([\w:]+)"', xml):
        _fill(rows, area, None)
    return [row for number, cells in rows.items() if filled(row := Row(f"row {number}", cells))]


def _fill(rows: dict[int, list[str]], area: str, value: str | None) -> None:
    """Set an area's first column to `value`, or to its top cell: a cell merged down stands for each of its rows."""
    column, top, _, bottom = (bound or 1 for bound in range_boundaries(area))
    for cells in (rows[number] for number in range(top, bottom + 1) if number in rows):
        cells += [""] * (column - len(cells))
        cells[column - 1] = value = cells[column - 1] if value is None else value


def _shown(cell: Any) -> str:
    value = cell.value
    if cell.data_type == "e":
        return Unreadable(f"the error {value}. Correct it, or type it as text")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, cell.number_format or "")
    return unescape(as_text(value)).replace("\r\n", "\n")


def _number(value: float, number_format: str) -> str:
    pattern = re.sub(r'"[^"]*"|\[[^]]*]|[\\_*].', "", number_format.split(";")[0])
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")  # all the digits that Excel keeps
    percent = "%" if "%" in pattern else ""
    whole, _, fraction = f"{abs(number * (100 if percent else 1)).normalize():f}".partition(".")
    if (zeros := re.search(r"(0+)(?:\.(0*))?", pattern)) and "E" not in pattern.upper():
        whole, fraction = whole.zfill(len(zeros[1])), fraction.ljust(len(zeros[2] or ""), "0")
    return f"{'-' if number < 0 else ''}{whole}{'.' if fraction else ''}{fraction}{percent}"
