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
_MARKS = "\xa0«»°€£§©®–—‘’“”„…•№"
_WESTERN = "àáâãäåæçèéêëíîïñóôõöøùúûüßœ¿¡"
_LATIN_PAGES = {"cp1250": "áäăâąćčçďéęěíîĺľłńňóôöőŕřśšşťţúůüűýźżžđ", "mac_roman": _WESTERN, "cp850": _WESTERN}
_OTHER_PAGES = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "cp950", "gb18030"]
# What other encodings look like when they are read as Windows-1252.
_NOT_WESTERN = re.compile(
    r"[^\x00-\x7f\xa0]{4}|[À-ÿ]{3}|\b[À-ÿ]{2}\b|[^\W\d][¡-¬®-³µ¶¸-¿×÷ƒ†‡ˆ‰‹›˜‚„][^\W\d]|[a-z][À-ÞŠŒŽŸ‚]"
    r"|[ÂÃ][^\x00-\x7fÀ-ÿ]|\ufffd"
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
    sample = b"\n".join(line for line in raw.splitlines() if not line.isascii())
    foreign = len(re.findall(rb"[\x80-\xff]", sample))
    if len(_NOT_WESTERN.findall(sample.decode("cp1252", errors="replace"))) * 50 < foreign:
        candidates = ["cp1252"]
    else:
        candidates = [page for page, letters in _LATIN_PAGES.items() if _spelt_with(letters, sample, page)]
        if not candidates and foreign >= _ENOUGH_TO_GUESS:
            candidates = _other_scripts(sample)
    return candidates[0] if len(candidates) == 1 and "\ufffd" not in raw.decode(candidates[0], "replace") else ""


def _spelt_with(letters: str, raw: bytes, page: str) -> bool:
    text = raw.decode(page, errors="replace")
    if re.search(r"[^\x00-\x7f]{5}|[a-z][À-Þ]|[a-z][«°§©„•][a-z]", text):
        return False
    foreign = re.findall(r"[^\x00-\x7f]", text.lower())
    return set(foreign) <= set(letters + _MARKS) and bool(re.search(rf"[a-z][{letters}]|[{letters}][a-z]", text))


def _other_scripts(raw: bytes) -> list[str]:
    from charset_normalizer import from_bytes

    best = from_bytes(raw, cp_isolation=_OTHER_PAGES, preemptive_behaviour=False).best()
    if best and best.coherence:
        return [best.encoding]
    # It often cannot name the language of short lines, but no other encoding reads as mostly kana or hangul.
    for page, script, share in (("cp932", "[ぁ-ヶ]", 0.2), ("euc_kr", "[가-힣]", 0.95)):
        text = raw.decode(page, errors="replace")
        found = re.findall(script, text)
        if len(set(found)) >= 8 and len(found) >= share * len(re.findall(r"[^\x00-\x7f]", text)):
            return [page]
    return []
