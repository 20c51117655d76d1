"""Keeps what the user's own code prints out of a command's result."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Inside, standard output goes to standard error: from every thread, from C code and from child processes."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()  # what came through a reference to the stream that was taken earlier
        os.dup2(kept, 1)
        os.close(kept)
