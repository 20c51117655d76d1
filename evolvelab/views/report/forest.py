"""A forest plot: gains with their intervals, against a line at no difference."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from evolvelab.views import wording
from evolvelab.views.report.svg import LETTER_WIDTH, Axis, round_ticks, tag

_ROW, _FOOT, _PAGE = 50, 40, 900
_LABEL = 0.6
# The page sets these variables. A file that stands alone takes the fallbacks.
_INK, _MUTED, _RULE = "var(--ink,#1c2128)", "var(--muted,#59636e)", "var(--rule,#d9dee4)"
_GOOD, _BAD, _PAPER = "var(--good,#17753f)", "var(--bad,#c22f2f)", "var(--card,#fff)"
_TRACK = "var(--page,#f3f5f8)"


class Row(NamedTuple):
    """A difference of shares: 0.12 is drawn as +12 points."""

    label: str
    value: float
    low: float
    high: float


def forest(rows: Sequence[Row], title: str, *, width: int | None = None) -> Markup:
    """As wide as its place in a page, with text of a fixed size. With a `width`, it is a whole `.svg` file."""
    ends = [0.0, *(end for row in rows for end in (row.low, row.high))]
    axis = Axis(title, round_ticks(min(ends), max(ends), most=6, finest=0.01), wording.points)
    bottom, letters = _ROW * len(rows), int((width or _PAGE) * _LABEL / LETTER_WIDTH)
    parts = [tag("title", title)]
    if width:
        parts.append(tag("rect", width="100%", height="100%", style=f"fill:{_PAPER}"))
    parts += [_row(row, axis, _ROW * index, letters) for index, row in enumerate(rows)]
    caption = {"text_anchor": "middle", "style": f"fill:{_MUTED}"}
    parts += [tag("text", axis.write(tick), x=_x(axis, tick), y=bottom + 12, **caption) for tick in axis.ticks]
    parts.append(tag("text", title, x="50%", y=bottom + 32, **caption))
    return tag(
        "svg",
        *parts,
        xmlns="http://www.w3.org/2000/svg",
        role="img",
        width=width or "100%",
        height=bottom + _FOOT,
        style="font:12px system-ui,sans-serif",
    )


def _row(row: Row, axis: Axis, top: int, letters: int) -> Markup:
    colour = _GOOD if row.low > 0 else _BAD if row.high < 0 else _MUTED
    figures, y = wording.gain(row.value, (row.low, row.high)), top + 34
    words, line = f"font-size:13px;fill:{_INK}", f"stroke:{colour};stroke-width:3;stroke-linecap:round"
    label = tag("text", wording.shorten(row.label, letters), x=4, y=top + 18, style=f"{words};font-weight:600")
    grid = [(_x(axis, tick), f"stroke:{_RULE}" if tick else f"stroke:{_INK};stroke-width:1.5") for tick in axis.ticks]
    return tag(
        "g",
        tag("title", f"{row.label}: {figures}"),
        tag("svg", label, width=f"{_LABEL:.0%}"),  # on a narrow screen, this cuts a long label off before the figures
        tag("text", figures, x="99.5%", y=top + 18, text_anchor="end", style=words),
        tag("rect", y=y - 10, width="100%", height=20, rx=5, style=f"fill:{_TRACK}"),
        *(tag("line", x1=x, x2=x, y1=y - 10, y2=y + 10, style=style) for x, style in grid),
        tag("line", x1=_x(axis, row.low), x2=_x(axis, row.high), y1=y, y2=y, style=line),
        tag("circle", cx=_x(axis, row.value), cy=y, r=6, style=f"fill:{colour};stroke:{_TRACK};stroke-width:2"),
    )


def _x(axis: Axis, value: float) -> str:
    return f"{5 + 90 * axis.share(value):.2f}%"
