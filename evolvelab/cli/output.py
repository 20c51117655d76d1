"""What every command prints through: results to standard output, all else to standard error."""

import json
import sys
from typing import TextIO

from rich.console import Console

from evolvelab.views.text import plain


def console(*, stderr: bool = False, file: TextIO | None = None) -> Console:
    return Console(stderr=stderr, file=file, markup=False, emoji=False, highlight=False)


def print_json(document: object, *, file: TextIO | None = None) -> None:
    (file or sys.stdout).write(json.dumps(document, indent=2, allow_nan=False) + "\n")


def print_text(text: str, style: str = "") -> None:
    """Left to the terminal to fold, so that a path or a command can be copied."""
    console().print(plain(text, style), soft_wrap=True)


def print_warning(message: str) -> None:
    console(stderr=True).print(plain(message, "yellow"), soft_wrap=True)


def print_error(message: str) -> None:
    console(stderr=True).print(plain(message, "red"), soft_wrap=True)
