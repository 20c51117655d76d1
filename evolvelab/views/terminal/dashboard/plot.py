"""Success against tokens, in character cells."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil, floor
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from evolvelab.views.terminal.dashboard.lines import Lines
from evolvelab.views.text import one_line
from evolvelab.views.wording import number, percent

_MARGIN = 6
_BLANK = (" ", "")

Canvas = list[list[tuple[str, str]]]


class Point(NamedTuple):
    label: str
    tokens: float
    success: float
    sign: str
    style: str


def plot(points: Sequence[Point], width: int, height: int) -> Lines:
    """Where points share a cell, or labels a place, the earlier one has it."""
    columns, rows = width - _MARGIN, height - 1
    if not points or columns < 12 or rows < 2:
        return [] if points else [Text("Nothing is scored yet.", "dim")]
    low, high = _success_range([point.success for point in points])
    least, most = min(point.tokens for point in points), max(point.tokens for point in points)
    slack = max(0.1 * (most - least), 0.03 * most, 1)
    least, most = max(0, least - slack), most + slack
    canvas: Canvas = [[_BLANK] * columns for _ in range(rows)]
    placed = []
    for point in points:
        x = round((point.tokens - least) / (most - least) * (columns - 1))
        y = round((high - point.success) / (high - low) * (rows - 1))
        if canvas[y][x] == _BLANK:
            canvas[y][x] = (point.sign, point.style)
            placed.append((x, y, point))
    for x, y, point in placed:
        _label(canvas[y], x, point)
    ticks = {0: high, rows - 1: low} | ({rows // 2: (high + low) / 2} if rows % 2 else {})
    lines = [
        Text.assemble((f"{percent(ticks[y]):>4} ┤" if y in ticks else "     │", "dim"), *_runs(row))
        for y, row in enumerate(canvas)
    ]
    return [*lines, _axis(least, most, width)]


def _success_range(shares: Sequence[float]) -> tuple[float, float]:
    """In whole tenths, and wide enough that a trifle does not look like a gulf."""
    low, high = floor(10 * min(shares)), ceil(10 * max(shares))
    if high - low < 2:
        low = min(8, max(0, high - 2 + (high == low)))
        high = low + 2
    return low / 10, high / 10


def _label(row: list[tuple[str, str]], x: int, point: Point) -> None:
    label = one_line(point.label).plain
    if not label or cell_len(label) != len(label):
        return
    for start, text in ((x + 1, f" {label} "), (x - len(label) - 2, f" {label} ")):
        if start >= 0 and row[start : start + len(text)] == [_BLANK] * len(text):
            row[start + 1 : start + len(text) - 1] = [(letter, point.style) for letter in label]
            return


def _runs(row: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    return [("".join(letter for letter, _ in cells), style) for style, cells in groupby(row, key=lambda cell: cell[1])]


def _axis(least: float, most: float, width: int) -> Text:
    left, right = f"     └ {number(least)} ", f" {number(most)}"
    room = width - len(left) - len(right)
    return Text(left + (" tokens a task " if room > 16 else "").center(room, "─") + right, "dim")
