"""Reading a user's file, with errors that say what to fix."""

import re
import unicodedata
from pathlib import Path
from typing import Any

import yaml

from evolvelab.core.decoding import decode
from evolvelab.core.errors import InputError

_FENCE = re.compile(r"\A(\s*)```[\w-]*[ \t]*(\n.*\n)```\s*\Z", re.DOTALL)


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
