"""The files that users edit: where the bundled ones are, and reading them with errors that say what to fix."""

import codecs
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from evolvelab.core.errors import InputError, unknown_name

M = TypeVar("M", bound=BaseModel)

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class Strict(BaseModel):
    """Settings read from a file: immutable, with no unknown field, and each field described by its docstring."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


def bundled(folder: str) -> Path:
    """`providers`, `evolver` or `benchmarks`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent.parent
    inside = package / "_data" / folder
    return inside if inside.is_dir() else package.parent / folder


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


def read_text(path: Path) -> str:
    """A text file in any encoding that editors and spreadsheets save."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path and its permissions.") from error
    marked = next((name for mark, name in _BYTE_ORDER_MARKS.items() if raw.startswith(mark)), None)
    for encoding in [marked] if marked else ["utf-8-sig", "cp1252"]:
        try:
            return raw.decode(encoding)
        except UnicodeDecodeError:
            continue
    raise InputError(f"{path}: its encoding is not recognised. Save it as UTF-8.")


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        data = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        raise InputError(f"{path}{place}: not valid YAML: {getattr(error, 'problem', error)}.") from error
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
            problems.append(f"{source}: {place}: {message}" if place else f"{source}: {message}")
        raise InputError("\n".join(problems)) from error
