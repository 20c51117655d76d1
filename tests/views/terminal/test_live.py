import io
import os
import pty
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from rich.console import Console

from evolvelab.core.models import Call
from evolvelab.core.usage import Usage
from evolvelab.journal.entries import Generation, Progress
from evolvelab.views.terminal.live import follow

ENTER, LEAVE, SHOW_CURSOR = "\x1b[?1049h", "\x1b[?1049l", "\x1b[?25h"


@pytest.fixture(autouse=True)
def a_frame_at_every_check(monkeypatch):
    monkeypatch.setattr("evolvelab.views.terminal.live.SECONDS_BETWEEN_FRAMES", 0)


def after(frames):
    return iter([False] * frames + [True]).__next__


def terminal():
    return Console(file=io.StringIO(), force_terminal=True, width=80, height=24, _environ={"TERM": "xterm"})


def test_off_a_terminal_each_event_is_one_plain_line_told_once(racing):
    console = Console(file=io.StringIO(), width=40)
    follow(racing.folder, console, until=after(3))
    lines = console.file.getvalue().splitlines()
    assert len(lines) == len(set(lines))
    assert "\x1b" not in "".join(lines)
    assert {
        "Note: The test has 48 tasks, and can detect a gain of about 22 points.",
        "Seeds: ranked trace 40%; kept trace",
        "Generation 1: diagnosis of trace, by the model: Half fail.",
        "Generation 1: refused a design for a child of trace: same as its parent",
        r"Generation 1: g1-3 from trace, designed by rules (fallback: no usable reply): [/path] \x1b[2J 記憶",
        "Generation 1: dropped g1-3: passed 1 of 16 tasks",
        "[2 min 5 s] Generation 1: racing",
    } <= set(lines)


def test_what_happens_just_before_the_end_is_still_logged(racing):
    def finish():
        racing.put(racing.need(Generation, 1).model_copy(update={"survivors": ("g1-2",)}))
        return True

    console = Console(file=io.StringIO())
    follow(racing.folder, console, until=finish)
    assert "ranked g1-2 80%, g1-1 20%, trace 50%; kept g1-2" in console.file.getvalue()


def test_the_log_goes_on_while_a_memory_learns_and_no_episode_ends(racing, monkeypatch):
    def learning():
        racing.put(racing.need(Progress).model_copy(update={"written": time.time() - 7200}))
        yield from (False, False, False)
        racing.add_call(Call("distilled", "memory", "A lesson.", Usage(calls=1, input_tokens=9)))
        yield True

    monkeypatch.setattr("evolvelab.views.terminal.log._SECONDS_BETWEEN_PROGRESS", 0)
    console = Console(file=io.StringIO())
    follow(racing.folder, console, until=learning().__next__)
    before, later = (line for line in console.file.getvalue().splitlines() if "200 of 400 episodes" in line)
    assert before.partition("Spent")[2] != later.partition("Spent")[2]
    assert later.startswith("[2 h 2 min]")


def test_the_dashboard_follows_the_run_and_leaves_nothing_behind(racing):
    def phases():
        yield False
        racing.put(Progress(phase="Generation 2: diagnosing"))
        yield from (False, True)

    console = terminal()
    follow(racing.folder, console, until=phases().__next__)
    before, _, rest = console.file.getvalue().partition(ENTER)
    during, _, afterwards = rest.partition(LEAVE)
    assert (before, afterwards) == ("", SHOW_CURSOR)
    assert "Generation 2: diagnosing" in during
    assert during.count("Family tree") == 1  # lines that did not change are not sent again


def test_ctrl_c_passes_through_with_the_terminal_restored(racing):
    def interrupt():
        raise KeyboardInterrupt

    console = terminal()
    with pytest.raises(KeyboardInterrupt):
        follow(racing.folder, console, until=interrupt)
    assert console.file.getvalue().endswith(LEAVE + SHOW_CURSOR)


def test_a_followed_run_still_closes_into_one_file(racing):
    def ending():
        yield False
        racing.close()
        yield True

    follow(racing.folder, terminal(), until=ending().__next__)
    assert [path.name for path in racing.folder.glob("run.db*")] == ["run.db"]


NOISY = """
import os, sys, pathlib, rich.console
from evolvelab.views.terminal.live import follow

def agent():
    print("from print", flush=True)
    os.write(2, b"from C")
    yield from (False, True)

follow(pathlib.Path(sys.argv[1]), rich.console.Console(stderr=True), until=agent().__next__)
print("pandas" in sys.modules)
"""


def test_an_agents_prints_are_held_back_and_none_is_lost(racing):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "PYTHONUTF8": "1"}
    with subprocess.Popen([sys.executable, "-c", NOISY, racing.folder], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        output = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(ours, 65536):
                output += chunk
    os.close(ours)
    during, _, afterwards = output.decode().partition(LEAVE)
    assert "Printed: from C" in during
    assert "from print" not in during
    assert afterwards.removeprefix(SHOW_CURSOR) == "from print\r\nfrom CFalse\r\n"
