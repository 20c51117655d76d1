"""Where bundled and cached files are, and reading a file with errors that say what to fix."""

import os
import re
import unicodedata
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from evolvelab.core.decoding import decode
from evolvelab.core.errors import InputError, unknown_name

M = TypeVar("M", bound=BaseModel)

_FENCE = re.compile(r"\A(\s*)```[\w-]*[ \t]*(\n.*\n)```\s*\Z", re.DOTALL)


class Strict(BaseModel):
    """Settings read from a file: immutable, with no unknown field, and each field described by its docstring."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


def bundled(folder: str) -> Path:
    """`providers`, `evolver` or `benchmarks`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent.parent
    inside = package / "_data" / folder
    return inside if inside.is_dir() else package.parent / folder


def cache_folder() -> Path:
    """Where converted models and fetched data are kept."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("EVOLVELAB_CACHE") or user_cache_path("evolvelab")).expanduser()


def bundled_names(folder: str) -> list[str]:
    return sorted(path.stem for path in bundled(folder).glob("*.yaml"))


def find_yaml(kind: str, reference: str, folder: str) -> Path:
    """The file for a bundled name or for a path."""
    if reference in bundled_names(folder):
        return bundled(folder) / f"{reference}.yaml"
    path = Path(reference).expanduser()
    if path.is_file():
        return path
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"{reference}: there is no such {kind} file. Check the path.")
    raise unknown_name(kind, reference, bundled_names(folder))


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path and its permissions.") from error


def read_text(path: Path) -> str:
    """A text file in any encoding that editors and spreadsheets save, with `\\n` for every kind of line end."""
    return decode(read_bytes(path), path).text


def unfenced(text: str) -> str:
    """Without the code fence of a file that was copied from a chat. Lines keep their numbers."""
    return _FENCE.sub(r"\1\2", text)


def tidy(text: str) -> str:
    """Without the differences that nobody can see: separate accents and no-break spaces."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, and leaves `no`, `007`, `1:30` and dates as typed for the field's type to decide."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in lines:
                problem = f"{key.value!r} is already set on line {lines[key.value]}; keep one of the two"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            lines[key.value] = key.start_mark.line + 1
        return node

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is yaml.ScalarNode and re.fullmatch(r"(?i)yes|no|on|off|=|[-+]?0\d+|[-+]?\d+[:-]\d.*", value):
            return self.DEFAULT_SCALAR_TAG
        return super().resolve(kind, value, implicit)  # type: ignore[no-untyped-call]


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        data = yaml.load(tidy(unfenced(read_text(path))), _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        problem = str(getattr(error, "problem", error))
        fix = " Use spaces in place of tabs." if "'\\t'" in problem else ""
        raise InputError(f"{path}{place}: not valid YAML: {problem}.{fix}") from error
    if not isinstance(data, dict):
        raise InputError(f"{path}: expected lines of the form `field: value`.")
    return data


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
