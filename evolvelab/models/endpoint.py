"""Where a model's calls go, and what they cost."""

from dataclasses import dataclass, field
from typing import Any

from evolvelab.core.errors import InputError
from evolvelab.models.library import find_price, find_provider, missing_keys
from evolvelab.models.secrets import explain, known_keys


@dataclass
class Endpoint:
    name: str
    route: dict[str, Any] = field(repr=False)
    """The arguments that take a litellm call there."""
    price: tuple[float, float] | None = None
    local: bool = False
    key_variable: str = ""
    """The variable that would hold its key, if none is set."""
    keys: list[str] = field(default_factory=lambda: known_keys(shortest=16), repr=False)
    """Never to be stored, even if a reply quotes them."""
    quirks: set[str] = field(default_factory=set)
    """What it has turned out to need: see `wire.NOTICES`."""
    has_answered: bool = False
    overrun: float = 0.0
    """The most by which a bill has passed what was thought to be the worst case."""

    def cost(self, input_tokens: int, output_tokens: int) -> float | None:
        return None if self.price is None else input_tokens * self.price[0] + output_tokens * self.price[1]


def hosted_endpoint(name: str, api_base: str | None) -> Endpoint:
    find_provider(name)
    missing = missing_keys(name)
    route = {"model": name}
    if api_base:
        route["api_base"] = api_base
        if missing:
            route["api_key"] = "none"  # OpenAI's client insists on one, and a keyless server ignores it
    elif missing:
        raise InputError(f"{name} needs a key. Set {' or '.join(missing)}, or give --api-base for a keyless server.")
    return Endpoint(name, route, find_price(name), key_variable=" or ".join(missing))


def check_reachable(endpoint: Endpoint) -> None:
    """Knock at the api base, with no key and at no cost. Any answer will do."""
    import httpx

    if not (base := endpoint.route.get("api_base")):
        return
    try:
        httpx.get(f"{base}/models", timeout=httpx.Timeout(2, connect=10))
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL) as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return  # litellm has its own settings for whom to trust
        raise InputError(
            f"{endpoint.name} cannot be reached at {base} ({explain(error)}). Start the server, or correct --api-base."
        ) from None
    except httpx.HTTPError:
        return  # something is there, and calls are retried
