"""A forest plot: gains with their intervals, against a line at no difference."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from evolvelab.views import wording
from evolvelab.views.report.svg import LETTER_WIDTH, Axis, round_ticks, tag

_ROW, _FOOT, _PHONE = 46, 44, 320
# The page sets these variables. A file that stands alone takes the fallbacks.
_INK, _MUTED, _RULE = "var(--ink,#1c2128)", "var(--muted,#59636e)", "var(--rule,#d9dee4)"
_GOOD, _BAD, _PAPER = "var(--good,#17753f)", "var(--bad,#c22f2f)", "var(--card,#fff)"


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
    bottom, letters = _ROW * len(rows) + 4, int((width or _PHONE) / LETTER_WIDTH) - 19
    parts = [tag("title", title)]
    if width:
        parts.append(tag("rect", width="100%", height="100%", style=f"fill:{_PAPER}"))
    for tick in axis.ticks:
        x, stroke = _x(axis, tick), _RULE if tick else _MUTED
        parts.append(tag("line", x1=x, x2=x, y1=22, y2=bottom, style=f"stroke:{stroke}"))
        parts.append(tag("text", axis.write(tick), x=x, y=bottom + 16, text_anchor="middle", style=f"fill:{_MUTED}"))
    parts.append(tag("text", title, x="50%", y=bottom + 34, text_anchor="middle", style=f"fill:{_MUTED}"))
    parts += [_row(row, axis, _ROW * index, letters) for index, row in enumerate(rows)]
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
    figures, y = wording.gain(row.value, (row.low, row.high)), top + 31
    words = f"font-size:13px;fill:{_INK};stroke:{_PAPER};stroke-width:6;stroke-linejoin:round;paint-order:stroke"
    line = f"stroke:{colour};stroke-width:3;stroke-linecap:round"
    return tag(
        "g",
        tag("title", f"{row.label}: {figures}"),
        tag("text", wording.shorten(row.label, letters), x="1%", y=top + 17, style=f"{words};font-weight:600"),
        tag("text", figures, x="99%", y=top + 17, text_anchor="end", style=words),
        tag("line", x1=_x(axis, row.low), x2=_x(axis, row.high), y1=y, y2=y, style=line),
        tag("circle", cx=_x(axis, row.value), cy=y, r=6, style=f"fill:{colour};stroke:{_PAPER};stroke-width:2"),
    )


def _x(axis: Axis, value: float) -> str:
    return f"{5 + 90 * axis.share(value):.2f}%"
