"""Users' and models' text, made safe to display."""

import re

from rich.text import Text

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """With control characters spelt out, so that none can move the cursor or recolour the terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def plain(text: object, style: str = "") -> Text:
    """For rich, which would read a `str` as markup."""
    return Text(printable(str(text)), style=style)


def one_line(text: object, style: str = "") -> Text:
    return plain(" ".join(str(text).split()), style)
