"""Lines of an exact width, and ways to put them together."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from textwrap import wrap

from rich.text import Text

from evolvelab.views.terminal.blocks import Cell
from evolvelab.views.text import one_line

Lines = list[Text]

GUTTER = 3
_GAP, _NARROWEST = 2, 8


def fit(text: Text, width: int, *, right: bool = False) -> Text:
    if width < 1:
        return Text()
    line = Text.assemble(" " * (width - text.cell_len) * right, text)
    line.truncate(width, overflow="ellipsis", pad=True)
    return line


def spread(left: Text, right: Text, width: int) -> Text:
    """`right` is left out where both do not fit."""
    room = width - left.cell_len - right.cell_len
    return Text.assemble(left, " " * room, right) if room >= _GAP else left


def rule(title: str, width: int, note: str = "") -> Text:
    name, aside = one_line(title, "bold"), one_line(note, "dim")
    if not note or name.cell_len + aside.cell_len + 5 > width:
        return Text.assemble(name, (" " + "─" * (width - name.cell_len - 1), "dim"))
    return Text.assemble(name, (f" {'─' * (width - name.cell_len - aside.cell_len - 2)} ", "dim"), aside)


def bar(share: float, width: int, style: str) -> Text:
    filled = round(min(1.0, max(0.0, share)) * width)
    return Text.assemble(("━" * filled, style), ("─" * (width - filled), "dim"))


def paragraph(label: Text, text: str, width: int, most: int, style: str = "") -> Lines:
    """`text` wrapped beside its label, on at most so many lines."""
    room = max(_NARROWEST, width - label.cell_len)
    rows = wrap(one_line(text).plain[: 2 * room * most], room, max_lines=most, placeholder=" …") if most > 0 else []
    return [Text.assemble(" " * label.cell_len if row else label, (part, style)) for row, part in enumerate(rows)]


def beside(left: Lines, right: Lines, width: int) -> Lines:
    """`width` is that of the left side."""
    return [
        Text.assemble(fit(one, width), " " * GUTTER, two) for one, two in zip_longest(left, right, fillvalue=Text())
    ]


def at_most(lines: Lines, height: int) -> Lines:
    if len(lines) <= height or height < 2:
        return lines[: max(0, height)]
    return [*lines[: height - 1], Text(f"… and {len(lines) - height + 1} more", "dim")]


@dataclass(frozen=True)
class Column:
    heading: str
    style: str = ""
    right: bool = False
    elastic: bool = False
    """It may be cut short."""
    spare: bool = False
    """It is left out rather than have another cut short. The last such column goes first."""


def grid(columns: Sequence[Column], rows: Sequence[Sequence[Cell]], width: int) -> Lines:
    """The headings, then the rows. A column with nothing in it is left out."""
    cells = [[one_line(column.heading, "dim") for column in columns]] + [
        [
            one_line(cell, column.style) if isinstance(cell, str) else cell
            for cell, column in zip(row, columns, strict=True)
        ]
        for row in rows
    ]
    widths = {
        index: max(cell.cell_len for cell in column)
        for index, column in enumerate(zip(*cells, strict=True))
        if any(column[1:])
    }
    while widths and sum(widths.values()) + _GAP * (len(widths) - 1) > width:
        if spare := [index for index in widths if columns[index].spare]:
            del widths[spare[-1]]
        elif elastic := [index for index in widths if columns[index].elastic and widths[index] > _NARROWEST]:
            widths[max(elastic, key=widths.__getitem__)] -= 1
        else:
            widths.pop(max((index for index in widths if index and columns[index].elastic), default=max(widths)))
    gap = Text(" " * _GAP)
    return [
        gap.join(fit(row[index], size, right=columns[index].right) for index, size in widths.items()) for row in cells
    ]
