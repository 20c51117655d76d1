"""litellm, imported late and quietly, and what its tables say about a model."""

import logging
import os
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from threading import Lock
from typing import Any

from evolvelab.core.errors import InputError

_ENVIRONMENT = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "OMP_WAIT_POLICY": "PASSIVE",  # spinning threads stall llama.cpp on busy cores
    "GOMP_SPINCOUNT": "5000",  # but sleeping at once leaves a third of each core idle with a small model
}
_importing = Lock()


def set_environment() -> None:
    """Call before importing a model library: it keeps them off the network and from reading `.env` files."""
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)


@cache
def litellm() -> Any:
    with _importing:
        set_environment()
        module: Any = import_module("litellm")
        import_module("openai.resources")  # else first calls import it from many threads at once, and can deadlock
        module.suppress_debug_info = True
        module.disable_hf_tokenizer_download = True
        logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)  # its error logs are not redacted
        return module


def find_provider(name: str) -> tuple[str, str]:
    """The provider, and the model's name there."""
    library = litellm()
    try:
        model, provider, _, _ = library.get_llm_provider(name)
    except library.BadRequestError:
        prefix, slash, rest = name.partition("/")
        providers = [provider.value for provider in library.provider_list]
        nearest = get_close_matches(prefix, [*providers, "local"] if slash else list(library.model_cost), 1, 0.75)
        hint = f" Did you mean {nearest[0] + slash + rest!r}?".replace("'local/", "'local:") if nearest else ""
        raise InputError(
            f"Unknown model {name!r}: it names no provider.{hint} Write PROVIDER/MODEL for a hosted model, "
            "openai/MODEL with --api-base for an OpenAI-compatible server, or local:REPOSITORY to run one here."
        ) from None
    return str(provider), str(model)


def find_price(name: str) -> tuple[float, float] | None:
    """Dollars per input and output token. The table is read directly, since litellm's look-up may call a server."""
    provider, model = find_provider(name)
    for key in (name, f"{provider}/{model}", model):
        entry = litellm().model_cost.get(key, {})
        if entry.get("input_cost_per_token") is not None and entry.get("litellm_provider", "").startswith(provider):
            return float(entry["input_cost_per_token"]), float(entry.get("output_cost_per_token") or 0)
    return None


def missing_keys(name: str) -> list[str]:
    """Variables of which one must hold a key. Cloud credentials can come from elsewhere, so they are not listed."""
    report = litellm().validate_environment(name)
    return [] if report["keys_in_environment"] else [key for key in report["missing_keys"] if key.endswith("_API_KEY")]
