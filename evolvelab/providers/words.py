"""The words of a text, for matching without a model."""

import math
import re

_STOP_WORDS = "a an and are as at be by for from has have i in is it me my of on or please that the this to was with"
_STOP = frozenset(_STOP_WORDS.split())
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUN = re.compile(f"([{_UNSPACED}]+)|([^\\W_{_UNSPACED}]+)")


def words(text: str) -> list[str]:
    """Distinct words in order, without the commonest. Scripts written without spaces give pairs of characters."""
    found: list[str] = []
    for unspaced, word in _RUN.findall(text.casefold()):
        found += [word] if word else [unspaced[at : at + 2] for at in range(max(1, len(unspaced) - 1))]
    return [word for word in dict.fromkeys(found) if word not in _STOP]


def overlap(one: str, other: str) -> float:
    """The cosine of two texts' sets of words."""
    first, second = set(words(one)), set(words(other))
    return len(first & second) / math.sqrt(len(first) * len(second)) if first and second else 0.0


def whole_word(text: str) -> re.Pattern[str]:
    """Finds the text in any letter case, but not inside a longer word."""
    return re.compile(rf"(?<!\w){re.escape(text)}(?!\w)", re.IGNORECASE)
