"""Keys and random generators that depend on content alone."""

import hashlib
import json
from dataclasses import fields, is_dataclass
from functools import cache
from random import Random
from typing import Any


def digest(*parts: object) -> str:
    """A stable key for JSON-like values and dataclasses of them."""
    text = json.dumps(parts, sort_keys=True, default=_plain)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def random_for(*parts: object) -> Random:
    """A private generator: the same parts give the same numbers in every process."""
    return Random(digest(*parts))


def _plain(value: Any) -> Any:
    return {name: getattr(value, name) for name in _field_names(value.__class__)}


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    if not is_dataclass(kind):
        raise TypeError(f"{kind.__name__} has no stable written form")
    return tuple(field.name for field in fields(kind))
