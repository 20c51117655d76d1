"""The top and the bottom of the dashboard: where the run is, what to bear in mind, and what it has spent."""

from pathlib import Path

from rich.text import Text

from evolvelab.journal.entries import Progress, Run
from evolvelab.journal.results import Spent
from evolvelab.views.phrases import is_tiny_model, spending, subject, time_left
from evolvelab.views.terminal.dashboard.lines import Lines, bar, paragraph, spread
from evolvelab.views.terminal.state import State
from evolvelab.views.text import one_line
from evolvelab.views.wording import percent

_PULSE = "◐◓◑◒"


def title(run: Run, folder: Path, width: int) -> Text:
    return spread(
        Text.assemble(("EvolveLab", "bold cyan"), "  ", one_line(subject(run))), one_line(folder, "dim"), width
    )


def status(progress: Progress, seconds: float, width: int) -> Text:
    share = progress.done / progress.total if progress.total else 0
    minutes, rest = divmod(int(seconds), 60)
    clock = f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
    phase = Text.assemble((_PULSE[int(seconds) % len(_PULSE)], "cyan"), " ", one_line(progress.phase, "bold"))
    times = " · ".join(filter(None, [clock, time_left(progress)]))
    # The bar keeps its place and length, whatever the words on either side say.
    before, after = max(27, phase.cell_len + 1), max(33, len(times) + 7)
    if width < before + after + 6:
        return Text.assemble(phase, f" {percent(share)} ", (times, "dim"))
    meter = Text.assemble(phase, " " * (before - phase.cell_len), bar(share, width - before - after, "cyan"))
    return spread(Text.assemble(meter, f" {percent(share)}"), Text(times, "dim"), width)


def notices(state: State, width: int, height: int) -> Lines:
    """Warnings come first, but never crowd out word of the tiny model."""
    ordered = sorted(state.notices, key=lambda notice: (not is_tiny_model(notice), not notice.warning))
    lines: Lines = []
    for place, notice in enumerate(ordered[:height]):
        room = height - len(lines) - len(ordered[place + 1 : height])
        style = "yellow" if notice.warning or is_tiny_model(notice) else "dim"
        lines += paragraph(Text("! " if notice.warning else "", style), notice.text, width, room, style)
    return lines


def spent_line(spent: Spent, run: Run, width: int) -> Text:
    line = Text.assemble(("Spent ", "dim"), spending(spent, run))
    if line.cell_len > width:  # the money comes last, and matters most
        line = Text.assemble(("Spent ", "dim"), spending(spent, run, short=True))
    return spread(line, Text("Ctrl-C to leave", "dim"), width)
