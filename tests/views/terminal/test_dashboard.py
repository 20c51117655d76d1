from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evolvelab.journal.entries import Candidate, Progress, Run, TrialRecord
from evolvelab.views.terminal.dashboard import Dashboard
from evolvelab.views.terminal.dashboard.plot import Point, plot
from evolvelab.views.terminal.state import Reader


class Window:
    def __init__(self, width, height):
        self.size = lambda: (width, height)
        self.last_printed = str

    def paint(self, lines):
        self.lines = lines


def frame(journal, width=80, height=24, **progress):
    reading, window = Reader(journal.folder).read(), Window(width, height)
    reading = replace(reading, progress=reading.progress.model_copy(update=progress))
    Dashboard(window, journal.folder).show(reading)
    assert [line.cell_len for line in window.lines] == [width] * height
    return "\n".join(line.plain for line in window.lines)


def test_everything_is_on_a_screen_of_80_by_24(racing):
    screen = frame(racing)
    for part in (
        "Generation 1: racing",
        "50%",
        "about 2 min left",
        "encode  store  retrieve  manage",
        "Pareto plot",
        "Family tree",
        "Too little is recalled",
        "→ g1-2 rank k 3 → 5",
        "own model calls: 0 a task",
        "tiny local model",
        "Spent 0 of 400 episodes",
    ):
        assert part in screen


def test_the_first_screen_has_the_seeds_the_plan_and_the_notices(starting):
    screen = frame(starting)
    assert all(part in screen for part in ("● Experience", "rank k=3", "What happens", "can detect", "tiny local"))


def test_candidates_stand_in_the_order_of_the_runs_own_ranking(racing):
    rows = [line.split()[:2] for line in frame(racing).splitlines() if "prune size" in line]
    assert rows == [["★", "g1-2"], ["●", "g1-1"], ["○", "trace"], ["×", "g1-3"]]


def test_a_large_window_adds_drops_fallbacks_and_every_notice(racing):
    screen = frame(racing, 200, 50)
    assert all(part in screen for part in ("passed 1 of 16 tasks", "(rules, a fallback)", "can detect"))


def test_a_warning_does_not_crowd_out_the_tiny_model_or_the_plot(racing):
    racing.warn("Some logs were set aside.")
    screen = frame(racing)
    assert all(part in screen for part in ("! Some logs", "tiny local model", "Pareto plot", "Diagnosis of trace"))


def test_a_models_text_stays_text(racing):
    screen = frame(racing, 200, 50)
    assert r"[/path] \x1b[2J 記憶" in screen
    assert "\x1b" not in screen


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(width=st.integers(1, 210), height=st.integers(1, 55))
def test_any_window_is_filled_exactly(racing, evolved, width, height):
    assert frame(racing, width, height).count("\n") == frame(evolved, width, height).count("\n") == height - 1


def test_children_are_listed_before_their_first_scores(racing):
    racing.put(Candidate(id="g2-1", generation=2, parents=("g1-2",), designed_by="random"))
    assert "Generation 2 ─" in frame(racing)
    assert frame(racing).count("· g2-1") == 2


def test_the_test_shows_each_arms_score(evolved):
    rows = [line.split() for line in frame(evolved, phase="Taking the sealed test").splitlines() if "✓ 16" in line]
    assert {row[0]: row[row.index("16") + 1] for row in rows} == {
        arm.name: f"{arm.success:.0%}" for arm in evolved.result().arms
    }


@pytest.mark.parametrize("size", [(80, 24), (120, 36)])
def test_a_comparison_of_27_arms_shows_them_all(starting, size):
    starting.put(starting.need(Run).model_copy(update={"command": "compare"}))
    starting.put(Progress(phase="Taking the sealed test"))
    for number in range(26):
        starting.put(Candidate(id=f"memory-{number:02}"))
    starting.put(TrialRecord(id="test-trace", candidate="trace", purpose="test", learned=16))
    screen = frame(starting, *size)
    assert (screen.count("memory-"), screen.count("waiting"), screen.count("learned 16")) == (26, 26, 1)


def test_the_plot_puts_success_up_and_tokens_to_the_right():
    points = [Point("dear", 900, 0.8, "★", ""), Point("cheap", 300, 0.2, "●", "")]
    top, *_, bottom, _axis = (line.plain for line in plot(points, 40, 8))
    assert top.startswith(" 80%")
    assert bottom.startswith(" 20%")
    assert top.index("★") > bottom.index("● cheap")
