"""How soon the command line answers: `--help`, and a run's first progress bar on a terminal."""

import os
import pty
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import standin
from targets import Target, finish

COMMAND = Path(sys.executable).with_name("evolvelab")
ROUNDS = 7
BAR = "━".encode()


def help_seconds() -> float:
    began = time.perf_counter()
    subprocess.run([COMMAND, "--help"], check=True, capture_output=True)
    return time.perf_counter() - began


def first_bar_seconds(url: str) -> float:
    ours, theirs = pty.openpty()
    command = [str(COMMAND), "evolve", "--model", "openai/standin", "--api-base", url, "--embedder", "words"]
    terminal = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm-256color"}
    with TemporaryDirectory() as folder, os.fdopen(ours, "rb", buffering=0) as screen:
        began, shown = time.perf_counter(), b""
        with subprocess.Popen(command, cwd=folder, env=terminal, stdin=theirs, stdout=theirs, stderr=theirs) as run:
            os.close(theirs)
            try:
                while BAR not in shown:
                    if not (more := screen.read(4096)):
                        raise EOFError(f"The command ended with no bar: {shown!r}")
                    shown += more
                return time.perf_counter() - began
            finally:
                run.kill()


def main() -> None:
    helped = median(help_seconds() for _ in range(ROUNDS))
    with standin.serve(delay=1.0) as server:
        barred = median(first_bar_seconds(server.url) for _ in range(ROUNDS))
    finish(
        Target("`evolvelab --help`", f"{helped:.2f} s", "under 0.4 s", helped < 0.4),
        Target("first progress bar", f"{barred:.2f} s", "within 2 s", barred <= 2),
    )


if __name__ == "__main__":
    main()
