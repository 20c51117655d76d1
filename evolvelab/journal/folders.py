"""A new run's folder. It appears whole or not at all, and nothing that exists is written over."""

import shutil
from collections.abc import Callable
from itertools import count
from pathlib import Path
from uuid import uuid4

from evolvelab.core.errors import InputError
from evolvelab.journal.database import only_writer
from evolvelab.journal.journal import Journal

_DRAFT = ".evolvelab-draft-"
_LOCK = "run.lock"


def new_run_folder(out: Path | None, name: str, begin: Callable[[Journal], None]) -> Path:
    """Make `out`, or else the first free `runs/<name>-<number>`, with a journal that `begin` has written to."""
    if out:
        check_free(out)
    home = Path("runs") if out is None else out if out.exists() else out.parent
    draft = home / f"{_DRAFT}{uuid4().hex}"
    try:
        draft.mkdir(parents=True)
        with Journal(draft, create=True) as journal:
            begin(journal)
        if out is None:
            return next(folder for number in count(1) if _moved(draft, folder := home / f"{name}-{number}"))
        if not _moved(draft, out):  # the user's own empty folder stays, as it may be a mount or the working folder
            lock = only_writer(out)
            try:
                check_free(out)
                for file in sorted(draft.glob("run.db*"), reverse=True):  # its log first, if a full disk left one
                    file.rename(out / file.name)
            finally:
                lock.release()
        return out
    except OSError as error:
        raise InputError(f"{out or home}: cannot be made ({error.strerror}). Choose another with --out.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def check_free(out: Path) -> None:
    if (out / "run.db").exists():
        raise InputError(f"{out}: a run is already there. Choose another --out, or go on with: evolvelab resume {out}")
    if out.exists() and not (out.is_dir() and all(one.name.startswith((_DRAFT, _LOCK)) for one in out.iterdir())):
        raise InputError(f"{out}: it exists and is not an empty folder. Choose another --out.")


def _moved(draft: Path, folder: Path) -> bool:
    if folder.exists():
        return False
    try:
        draft.rename(folder)
    except OSError:
        if not folder.exists():
            raise
        return False  # another process was first
    return True
