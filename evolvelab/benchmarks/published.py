"""Reading a data set's files as its publisher laid them out."""

import json
from pathlib import Path
from typing import Any

from evolvelab.core.errors import InputError
from evolvelab.core.files import read_text

WRONG_FOLDER = "Give --data a copy of the publisher's repository, or leave it out and run `evolvelab fetch`."


def subfolder(folder: Path, name: str) -> Path:
    """Users give either a checkout or the folder inside it that holds the data."""
    return folder / name if (folder / name).is_dir() else folder


def read_published(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. {WRONG_FOLDER}")
    return read_text(path)


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_published(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}). Get the file again.") from error
