"""Building blocks of printed pages."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.padding import Padding
from rich.segment import ControlType, Segment
from rich.style import Style
from rich.table import Column, Table
from rich.text import Text

from evolvelab.views.text import plain, printable

Cell = Text | str
"""A `str` is text as it stands, never markup."""

SLOT_STYLES = {"encode": "cyan", "store": "blue", "retrieve": "magenta", "manage": "yellow"}
VERDICT_STYLES = {"helps": "green", "hurts": "red", "no_evidence": "yellow"}

_GAP, _NAME_WIDTH = 2, 22


def as_text(cell: Cell) -> Text:
    return plain(cell) if isinstance(cell, str) else cell


def page(*sections: RenderableType | None) -> RenderableType:
    """The sections that there are, with a blank line between them."""
    return Group(*[part for section in sections if section is not None for part in (Text(), section)][1:])


def titled(title: Cell, *parts: RenderableType) -> RenderableType:
    heading = plain(title, "bold") if isinstance(title, str) else title
    return Group(heading, Padding(Group(*parts), (0, 0, 0, 2), expand=False))


def labelled(rows: Iterable[tuple[Cell, RenderableType]]) -> RenderableType:
    """Each label with its value wrapped beside it. Empty values are left out."""
    table = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, _GAP))
    for label, value in rows:
        if value:
            table.add_row(
                plain(label, "dim") if isinstance(label, str) else label,
                plain(value) if isinstance(value, str) else value,
            )
    return table


@dataclass(frozen=True)
class Sheet:
    """A table that never squeezes a figure: columns that do not fit go on below, beside the names again."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        widths = [
            max(as_text(cell).cell_len for cell in column) for column in zip(self.headings, *self.rows, strict=True)
        ]
        names = min(widths[0], _NAME_WIDTH)
        shown, used = [0], names
        for index, width in enumerate(widths[1:], 1):
            if len(shown) > 1 and used + _GAP + width > options.max_width:
                yield from (self._table(shown, min(widths[0], names + options.max_width - used)), Text())
                shown, used = [0], names
            shown.append(index)
            used += _GAP + width
        yield self._table(shown, min(widths[0], names + max(0, options.max_width - used)))

    def _table(self, shown: Sequence[int], names: int) -> Table:
        table = Table(box=None, pad_edge=False, header_style="dim")
        table.add_column(plain(self.headings[0]), max_width=max(1, names), overflow="fold")
        for index in shown[1:]:
            table.add_column(plain(self.headings[index]), justify="right", overflow="fold")
        for row in self.rows:
            table.add_row(*(as_text(row[index]) for index in shown))
        return table


class Command:
    """A line to copy into a shell, with what it is for."""

    def __init__(self, purpose: str, *words: object) -> None:
        self.purpose = purpose
        self.line = printable(shlex.join(["evolvelab", *map(str, words)]))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield plain(f"{self.purpose}:", "dim")
        line = f"  {self.line}"
        # Rich wraps or crops all that is too wide except control segments, which leaves the folding to the terminal.
        unmeasured = [(ControlType.CURSOR_FORWARD, 0)] if cell_len(line) > options.max_width else None
        yield Segment(line, Style(bold=True), unmeasured)
        yield Segment.line()
