"""How every view writes numbers and names."""

VERDICTS = {"helps": "helps", "hurts": "hurts", "no_evidence": "no evidence"}


def percent(share: float) -> str:
    return f"{share:.0%}"


def signed(value: float, digits: int = 0) -> str:
    """With its sign, unless it rounds to zero."""
    text = f"{value:+.{digits}f}"
    return text if float(text) else text[1:]


def points(gain: float) -> str:
    """A difference of two shares in percentage points: `+12`."""
    return signed(100 * gain)


def interval(ends: tuple[float, float]) -> str:
    """In points: `-3 to +27`."""
    return f"{points(ends[0])} to {points(ends[1])}"


def gain(value: float, ends: tuple[float, float]) -> str:
    """In points: `+12 (-3 to +27)`."""
    return f"{points(value)} ({interval(ends)})"


def dollars(usd: float | None) -> str:
    """Cents for large sums and two significant digits for small ones. No price is not a price of 0."""
    if usd is None:
        return "unknown"
    if usd == 0 or usd >= 0.1:
        return f"${usd:,.2f}"
    exponent = int(f"{usd:.1e}".partition("e")[2])
    return f"${usd:.{1 - exponent}f}"


def number(value: float) -> str:
    return f"{value:,.0f}"


def count(amount: float, noun: str, plural: str = "") -> str:
    """`1 task`, `1,200 tasks`."""
    return f"{number(amount)} {noun if round(amount) == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    if round(seconds) < 60:
        return f"{seconds:.1f} s" if seconds < 9.95 else f"{seconds:.0f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def model_name(model: str) -> str:
    """Without its provider, folder and file type."""
    return model.removeprefix("local:").rpartition("/")[2].removesuffix(".gguf").removesuffix("-GGUF")


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
