"""The folder of one episode, which the agent sees as the whole file system."""

import posixpath
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from evolvelab.core.errors import Refused
from evolvelab.core.models import LanguageModel

MAX_BYTES = 64_000_000
MAX_ENTRIES = 2_000
_MAX_PATH = 400


@dataclass
class Desk:
    """No tool can make a link, so a path that is spelt inside `root` stays there."""

    root: Path
    today: datetime
    model: LanguageModel
    cwd: str = "/"

    def path(self, name: str) -> Path:
        """The real place of a path that the agent wrote. As at any root, `/..` is `/`."""
        inside = posixpath.normpath(posixpath.join(self.cwd, name)).lstrip("/")
        path = self.root / inside
        if not name or len(inside) > _MAX_PATH or not path.resolve().is_relative_to(self.root):
            raise Refused(f"{name!r} is not a usable path.")
        return path

    def shown(self, path: Path) -> str:
        return posixpath.normpath(f"/{path.relative_to(self.root).as_posix()}")

    def file(self, name: str) -> Path:
        path = self.path(name)
        if not path.is_file():
            raise Refused(f"There is no file {self.shown(path)}. Your files are in /testbed/data.")
        return path

    def entry(self, folder: str, name: str, suffix: str = "") -> Path:
        """A calendar, mailbox or message, whose name may hold anything but must stay one name in its folder."""
        safe = name.replace("/", "_").replace("\\", "_")
        if not safe.strip(". "):
            raise Refused(f"{name!r} cannot be used as a name.")
        return self.path(f"{folder}/{safe}{suffix}")

    def explain(self, error: OSError) -> str:
        """What went wrong, without the real path, which differs from one episode to the next."""
        path = Path(str(error.filename))
        place = f"{self.shown(path)}: " if path.is_relative_to(self.root) else ""
        return f"{place}{error.strerror or 'The file cannot be written'}"

    def check_room(self, *, size: int = 0, entries: int = 0) -> None:
        """Refuse what would fill the disk, as copying a folder into its neighbour again and again does."""
        used, count = measure(self.root)
        if used + size > MAX_BYTES or count + entries > MAX_ENTRIES:
            raise Refused("No space left on device.")


def measure(path: Path) -> tuple[int, int]:
    """The bytes and the number of entries at or under a path."""
    entries = [path, *path.rglob("*")]
    return sum(entry.stat().st_size for entry in entries if entry.is_file()), len(entries)


def unquoted(text: str) -> str:
    """OfficeBench's apps drop quote marks, and its checks were written for that."""
    return text.replace('"', "").replace("'", "")
