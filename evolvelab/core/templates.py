"""Prompt templates. An unknown variable is an error, and values are never read as templates themselves."""

from functools import cache
from typing import Any

from jinja2 import StrictUndefined, Template
from jinja2.sandbox import ImmutableSandboxedEnvironment

from evolvelab.core.files import read_text
from evolvelab.core.places import bundled

_JINJA = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def render_prompt(name: str, /, **values: Any) -> str:
    """Fill `evolver/prompts/<name>.md`."""
    return _template(name).render(values).strip()


@cache
def _template(name: str) -> Template:
    return _JINJA.from_string(read_text(bundled("evolver") / "prompts" / f"{name}.md"))
