"""OfficeBench's checkers, lenient where the published ones are. Nothing in a task file is ever run as code."""

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import unified_diff
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import Literal, Self

from pydantic import BaseModel, field_validator, model_validator

from evolvelab.benchmarks.officebench import formats
from evolvelab.benchmarks.officebench.calendar import spans
from evolvelab.benchmarks.officebench.mail import mailbox_text
from evolvelab.core.errors import Refused, unknown_name

_READERS: Mapping[str, Callable[[Path], str]] = {
    "xlsx": formats.sheet_text,
    "doc": formats.document_text,
    "docx": formats.document_text,
    "pdf": formats.pdf_text,
    "txt": formats.plain_text,
    "ics": formats.plain_text,
}
_OUTSIDE = re.compile(r"(?:\.\./){4}(?:cache/\d+/)?((?:reference|testbed)/.+)")


@dataclass(frozen=True)
class Scene:
    testbed: Path
    """As the agent left it."""
    original: Path
    """The task's folder as published, with its `testbed` and `reference`. The agent cannot reach it."""

    def path(self, name: str) -> Path:
        outside = _OUTSIDE.fullmatch(name)
        base, inside = (self.original, outside[1]) if outside else (self.testbed, name)
        if not inside or inside.startswith("/") or ".." in PurePosixPath(inside).parts:
            raise Refused(f"The check names no file of the task: {name!r}.")
        return base / inside


class Cell(BaseModel):
    row: int
    col: int
    value: str = ""
    comparator: str = "lambda x: x in []"

    @field_validator("comparator")
    @classmethod
    def _is_understood(cls, source: str) -> str:
        _accepted_values(source)
        return source


class Arguments(BaseModel):
    doc_type: Literal["xlsx", "doc", "docx", "pdf", "txt", "ics", "email"] = "txt"
    file: str = ""
    username: str = ""
    keywords: list[str] = []
    matches: list[Cell] = []
    result_file: str = ""
    expected_file: str = ""
    input_file: str = ""
    output_file: str = ""


class Check(BaseModel):
    function: str
    args: Arguments

    @model_validator(mode="after")
    def _is_known(self) -> Self:
        if self.name not in CHECKERS:
            raise ValueError(str(unknown_name("checker", self.name, CHECKERS)))
        return self

    @property
    def name(self) -> str:
        return self.function.removeprefix("evaluate_")

    def passes(self, scene: Scene) -> bool:
        """A file that cannot be read fails its check."""
        try:
            return CHECKERS[self.name](scene, self.args)
        except (Refused, OSError):
            return False

    def __str__(self) -> str:
        args = self.args
        subject = args.file or args.result_file or args.output_file or args.username
        cells = [
            f"({cell.row}, {cell.col}): {cell.value or _accepted_values(cell.comparator)}" for cell in args.matches
        ]
        wanted = ", ".join([*args.keywords, *cells])
        return f"{self.name} {subject}: {wanted}" if wanted else f"{self.name} {subject}"


def contain(scene: Scene, args: Arguments) -> bool:
    if args.doc_type == "email":
        exact, lower = (scene.path(f"emails/{name}") for name in (args.username, args.username.lower()))
        return _has_keywords(mailbox_text(exact if exact.is_dir() else lower), args.keywords)
    return file_exist(scene, args) and _has_keywords(_text(scene, args.file, args), args.keywords)


def file_exist(scene: Scene, args: Arguments) -> bool:
    return scene.path(args.file).exists()


def excel_cell_value(scene: Scene, args: Arguments) -> bool:
    """A prefix of the cell's text is enough."""
    text = formats.sheet_text(scene.path(args.file))
    return all(f"({cell.row}, {cell.col}): {cell.value}" in text for cell in args.matches)


def excel_cell_comparator(scene: Scene, args: Arguments) -> bool:
    text = formats.sheet_text(scene.path(args.file))
    found = [(cell, re.search(rf"\({cell.row}, {cell.col}\): (\w+)\t", text)) for cell in args.matches]
    return all(value and value[1] in _accepted_values(cell.comparator) for cell, value in found)


def exact_match(scene: Scene, args: Arguments) -> bool:
    if args.doc_type == "xlsx":
        return _filled_cells(scene.path(args.result_file)) == _filled_cells(scene.path(args.expected_file))
    return _text(scene, args.result_file, args) == _text(scene, args.expected_file, args)


def diff_contain_text(scene: Scene, args: Arguments) -> bool:
    before, after = (_text(scene, name, args).split("\n") for name in (args.input_file, args.output_file))
    difference = "\n".join(unified_diff(before, after, n=0))
    return bool(difference) and all(keyword in difference for keyword in args.keywords)


def calendar_no_overlap(scene: Scene, args: Arguments) -> bool:
    return all(end <= start for (_, end), (start, _) in pairwise(spans(scene.path(f"calendar/{args.username}.ics"))))


def _text(scene: Scene, name: str, args: Arguments) -> str:
    return _READERS.get(args.doc_type, formats.plain_text)(scene.path(name))


def _has_keywords(text: str, keywords: Sequence[str]) -> bool:
    """From the first keyword that is a number on, the text has no commas."""
    text = text.lower()
    for keyword in keywords:
        if _is_number(keyword):
            text = text.replace(",", "")
        if keyword.lower() not in text:
            return False
    return True


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _filled_cells(path: Path) -> dict[tuple[int, int], object]:
    rows = enumerate(formats.sheet_cells(path))
    return {(row, column): value for row, values in rows for column, value in enumerate(values) if value is not None}


def _accepted_values(comparator: str) -> list[object]:
    found = re.fullmatch(r"lambda (\w+): *\1 in (\[.*\])", comparator.strip())
    try:
        return list(ast.literal_eval(found[2] if found else ""))
    except (SyntaxError, ValueError, TypeError) as error:
        raise ValueError("a comparator must have the form `lambda x: x in ['a', 'b']`") from error


CHECKERS: Mapping[str, Callable[[Scene, Arguments], bool]] = {
    "contain": contain,
    "not_contain": lambda scene, args: not contain(scene, args),
    "file_exist": file_exist,
    "file_not_exist": lambda scene, args: not file_exist(scene, args),
    "excel_cell_value": excel_cell_value,
    "excel_cell_comparator": excel_cell_comparator,
    "exact_match": exact_match,
    "diff_contain_text": diff_contain_text,
    "calendar_no_overlap": calendar_no_overlap,
}
