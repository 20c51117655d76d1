"""What a service's error means for us."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from evolvelab.core.errors import InputError, Outage, PromptTooLong
from evolvelab.models.endpoint import Endpoint
from evolvelab.models.library import litellm
from evolvelab.models.secrets import explain

_OVERFLOW = re.compile(r"context[ _](length|size|window)|prompt is too long|too many tokens in", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low|check your plan and billing details", re.I)
_BAD_KEY = re.compile(r"api key not valid|(invalid|incorrect) (x-)?api.key|unable to locate credentials", re.I)
_NO_SCHEMAS = re.compile(r"response_format|json_schema", re.IGNORECASE)


class Transient(Exception):
    """The same request may work later."""

    def __init__(self, reason: str, *, rate_limit: bool = False, retry_after: float = 0.0) -> None:
        super().__init__(reason)
        self.rate_limit = rate_limit
        self.retry_after = retry_after


class Rejected(InputError):
    """The service will not take the request as it is."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f"{name} rejected a request: {reason}\nCheck the model's name, and that it suits this job.")
        self.reason = reason


def classify(error: Exception, endpoint: Endpoint) -> Exception:
    """Our error for one of litellm's."""
    name, reason, status = endpoint.name, explain(error), getattr(error, "status_code", 500)
    # Gemini words its per-minute limits like an unpaid bill, but says when to retry.
    if status == 402 or (_NO_CREDIT.search(reason) and "retry" not in str(error).lower()):
        return Outage(f"{name} is out of credit: {reason}")
    if status == 429:
        return Transient(reason, rate_limit=True, retry_after=_retry_after(error))
    if status in (401, 403) or _BAD_KEY.search(reason):
        fix = f"Set {endpoint.key_variable}." if endpoint.key_variable else "Check the provider's key and its rights."
        return InputError(f"{name} refused the API key: {reason}\n{fix}")
    if isinstance(error, litellm().ContextWindowExceededError) or status == 413 or _OVERFLOW.search(reason):
        return PromptTooLong(f"The prompt does not fit the context of {name}: {reason}")
    if status in (404, 405):
        fix = ", and that --api-base ends as the server expects, often in /v1" if "api_base" in endpoint.route else ""
        return InputError(f"{name} was not found: {reason}\nCheck the model's name{fix}.")
    if status in (400, 422, 501) or _NO_SCHEMAS.search(reason):
        return Rejected(name, reason)
    return Transient(reason, retry_after=_retry_after(error))


def _retry_after(error: Any) -> float:
    headers = getattr(error, "litellm_response_headers", None) or getattr(error, "headers", None) or {}
    value = str(headers.get("retry-after", "")).strip()
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    try:
        return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):
        return 0.0
