"""Settings from outside, checked with errors that say what to fix."""

from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from evolvelab.core.errors import InputError

M = TypeVar("M", bound=BaseModel)


class Strict(BaseModel):
    """Settings read from a file: immutable, with no unknown field, and each field described by its docstring."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


def validated(model: type[M], data: Any, source: object) -> M:
    """`data` as a `model`, or an error that names `source` and each place that is wrong."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            place = ".".join(map(str, problem["loc"]))
            message = problem["msg"].removeprefix("Value error, ")
            if problem["type"] == "extra_forbidden":
                nearest = get_close_matches(str(problem["loc"][-1]), model.model_fields, n=1)
                message = f"unknown field; did you mean {nearest[0]!r}?" if nearest else "unknown field; remove it"
            elif problem["type"] == "string_type" and isinstance(problem["input"], int | float):
                message += "; put it in quotes"
            elif problem["type"] == "literal_error" and isinstance(problem["input"], str):
                message += f", not the text {problem['input']!r}"
            elif problem["input"] is None:
                message += "; it is empty, so give it a value or remove it"
            problems.append(f"{source}: {place}: {message}" if place else f"{source}: {message}")
        raise InputError("\n".join(problems)) from error
