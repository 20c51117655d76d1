"""Rules that compare an answer with the expected one."""

import json
import re
import unicodedata
from decimal import Decimal

from evolvelab.core.files import tidy, unfenced

_ARTICLE = re.compile(r"^\W*(?:the|an?) +(?!and\b|or\b)(?=[^\W\d]{2})")
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""Scripts in which an answer is not set apart by spaces."""
_GROUPED = r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"
_MINUS = r"(?<![\w-])-(?=[\w$€£¥.(])|(?<=\w)-(?=\W*$)"
_TOKEN = re.compile(rf"{_GROUPED}(?!\d)|(?:(?<![\w.])\.)?\d+(?:[.:/]\d+)*|[^\W\d_{_UNSPACED}]+|\S")
_NUMBER = re.compile(
    r"(?P<sign>(?<![\w)])-)?[$€£¥]?"
    rf"(?:(?P<grouped>{_GROUPED}|[1-9]\d{{0,2}}(?:[ ']\d{{3}})+(?:\.\d+)?)(?![,.]?\d)"
    r"|(?P<comma>(?:[1-9]\d{0,2}(?:[. ]\d{3})+|\d+),\d+|[1-9]\d{0,2}(?:\.\d{3}){2,})(?![,.]?\d)"
    r"|(?P<plain>(?:\d+(?:\.\d+)?|(?<![\w.])\.\d+)(?:e[-+]?\d{1,3})?)(?:/(?P<divisor>[1-9]\d*))?)"
)
_TOLERANCE = Decimal("1e-6")


def exact(answer: str, expected: str) -> bool:
    return tidy(answer).strip() == tidy(expected).strip()


def match(answer: str, expected: str) -> bool:
    """The same words and numbers, whatever the case, spacing and punctuation. JSON is compared by value."""
    if exact(answer, expected):
        return True
    structures = _structure(answer), _structure(expected)
    if None not in structures:
        return structures[0] == structures[1]
    wanted = _tokens(expected)
    return bool(wanted) and _tokens(answer) == wanted


def contains(answer: str, expected: str) -> bool:
    """The expected words appear whole and in order: `4` is not in `42`."""
    wanted, given = _tokens(expected), _tokens(answer, keep_article=True)
    if not wanted:
        return bool(expected) and expected in answer
    starts = (start for start in range(len(given)) if given[start - 1 : start] != ["−"])
    return any(given[start : start + len(wanted)] == wanted for start in starts)


def numeric(answer: str, expected: str) -> bool:
    """The last number in the answer is the expected one: exactly if both are whole, else to one part in a million."""
    given, wanted = numbers(answer), numbers(expected)
    if not given or not wanted:
        return False
    if all(number == number.to_integral_value() for number in (given[-1], wanted[-1])):
        return given[-1] == wanted[-1]
    return abs(given[-1] - wanted[-1]) <= _TOLERANCE * abs(wanted[-1])


def numbers(text: str) -> list[Decimal]:
    return [_value(found) for found in _NUMBER.finditer(_folded(text))]


def has_decimal_comma(text: str) -> bool:
    return any(found["comma"] for found in _NUMBER.finditer(_folded(text)))


def _value(found: re.Match[str]) -> Decimal:
    if found["comma"]:
        digits = re.sub(r"[. ]", "", found["comma"]).replace(",", ".")
    else:
        digits = re.sub(r"[, ']", "", found["grouped"] or found["plain"])
    value = Decimal((found["sign"] or "") + digits)
    return value / Decimal(found["divisor"]) if found["divisor"] else value


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("−", "-").replace("⁄", "/")


def _tokens(text: str, *, keep_article: bool = False) -> list[str]:
    text = _folded(text) if keep_article else _ARTICLE.sub("", _folded(text))
    text = re.sub(_MINUS, "−", text)  # a symbol, so that it outlasts the hyphens
    return [_plain_number(token) for token in _TOKEN.findall(text) if not _is_decoration(token)]


def _is_decoration(token: str) -> bool:
    # `C#`, `50%` and `a/b` mean something else without their marks.
    return len(token) == 1 and token not in "#%&/@" and (token == "`" or unicodedata.category(token)[0] in "PC")


def _plain_number(token: str) -> str:
    """`1,000` and `1000.0` are `1000`. `007` and `1.10` may be names, and stay."""
    if re.fullmatch(_GROUPED, token):
        token = token.replace(",", "")
    return re.sub(r"^(\d+)\.0+$", r"\1", token)


def _structure(text: str) -> object:
    """The JSON object or list that the text is, or None."""
    try:
        value = json.loads(unfenced(text).casefold())
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict | list) else None
