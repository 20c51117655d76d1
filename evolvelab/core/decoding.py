"""Bytes to text. An encoding that had to be guessed is said, and one that cannot be told is refused."""

import codecs
import re
from typing import NamedTuple

from evolvelab.core.errors import InputError

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_CODE_PAGES = ["cp1250", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "cp950", "gb18030", "mac_roman"]
# What other encodings look like when read as Windows-1252.
_NOT_WESTERN = re.compile(
    r"[^\x00-\x7f\xa0]{4}|[À-ÿ]{3}|[^\W\d][¡-¬®-³µ¶¸-¿×÷ƒ†‡ˆ‰‹›˜‚„][^\W\d]|[a-z][À-ÞŠŒŽŸ]|[ÂÃ][^\x00-\x7fÀ-ÿ]|\ufffd"
)
_ENOUGH_TO_GUESS = 24
"""Bytes outside ASCII. With fewer, most code pages fit equally well."""


class Decoded(NamedTuple):
    text: str
    guess: str = ""
    """The encoding, where the file did not make it certain."""


def decode(raw: bytes, source: object) -> Decoded:
    encoding, guess = _declared(raw), ""
    try:
        text = raw.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        guess = "" if encoding else _guess(raw)
        if not guess:
            line = raw.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{source}, line {line}: this is not UTF-8, and its encoding cannot be told. Save the file as UTF-8."
            ) from error
        text = raw.decode(guess)
    # A mark also starts each part of files that were joined, and old DOS tools end a file with Ctrl-Z.
    text = re.sub(r"\r\r\n|\r\n?", "\n", text).lstrip("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")
    return Decoded(text, guess)


def _declared(raw: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if raw.startswith(mark):
            return encoding
    head = raw[:400]
    for start, encoding in enumerate(["utf-16-be", "utf-16-le"]):
        if head[start::2].count(0) > len(head) / 4:
            return encoding
    return ""


def _guess(raw: bytes) -> str:
    lenient = raw.decode(errors="replace")
    broken = lenient.count("\ufffd")
    if len(re.findall(r"[^\x00-\x7f]", lenient)) >= 2 * broken:  # UTF-8 with some lines in another encoding
        return ""
    if not _NOT_WESTERN.search(raw.decode("cp1252", errors="replace")):
        return "cp1252"
    if len(re.findall(rb"[\x80-\xff]", raw)) < _ENOUGH_TO_GUESS:
        return ""
    from charset_normalizer import from_bytes

    best = from_bytes(raw, cp_isolation=["cp1252", *_CODE_PAGES], preemptive_behaviour=False).best()
    return best.encoding if best and best.coherence else ""
