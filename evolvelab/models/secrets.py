"""Keeps keys out of messages and stored values. Services quote them in their errors."""

import os
import re
from collections.abc import Iterable

from evolvelab.core.transcript import clip

_HIDDEN = "[redacted]"
_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_KEY_SHAPED = re.compile(r"\bsk-[\w*.-]{6,}|(?<=Bearer )[\w*.~+/=-]{6,}|(?<=key=)[\w-]+|(?<=://)[^/\s@]+(?=@)")
_WRAPPING = re.compile(r"^(litellm\.\w+: |\w+Error: |[\w-]+Exception - )+")


def known_keys(*, shortest: int) -> list[str]:
    """The keys in the environment, longest first. Short ones are placeholders such as `none`."""
    values = {value.strip() for name, value in os.environ.items() if _VARIABLE.search(name)}
    return sorted((value for value in values if len(value) >= shortest), key=lambda value: (-len(value), value))


def redact(text: str, keys: Iterable[str]) -> str:
    for key in keys:
        text = text.replace(key, _HIDDEN)
    return text


def explain(error: BaseException) -> str:
    """A library's error as one short line with no key in it."""
    text = _KEY_SHAPED.sub(_HIDDEN, redact(str(error), known_keys(shortest=6)))
    return clip(_WRAPPING.sub("", " ".join(text.partition("Traceback (most")[0].split())), 400) or type(error).__name__
