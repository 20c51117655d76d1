"""The file commands of the shell app. Each takes the desk, flag letters and operands, and yields any output."""

import shutil
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from evolvelab.benchmarks.officebench.desk import Desk, measure
from evolvelab.benchmarks.officebench.formats import plain_text
from evolvelab.core.errors import Refused


def ls(desk: Desk, flags: str, operands: list[str]) -> Iterator[str]:
    for name in operands or ["."]:
        path = _existing(desk, name)
        if path.is_file():
            yield f"{name}\n"
            continue
        if len(operands) > 1:
            yield f"{name}:\n"
        for entry in sorted(path.rglob("*") if "R" in flags else path.iterdir()):
            yield f"{entry.relative_to(path).as_posix()}{'/' if entry.is_dir() else ''}\n"


def cd(desk: Desk, flags: str, operands: list[str]) -> None:
    path = _existing(desk, operands[0] if operands else "/")
    if not path.is_dir():
        raise Refused(f"{operands[0]}: Not a directory")
    desk.cwd = desk.shown(path)


def pwd(desk: Desk, flags: str, operands: list[str]) -> Iterator[str]:
    yield f"{desk.cwd}\n"


def cat(desk: Desk, flags: str, operands: list[str]) -> Iterator[str]:
    for name in _some(operands):
        yield plain_text(desk.file(name))


def echo(desk: Desk, flags: str, operands: list[str]) -> Iterator[str]:
    text = " ".join(operands)
    yield text.replace("\\n", "\n").replace("\\t", "\t") if "e" in flags else text
    yield "" if "n" in flags else "\n"


def grep(desk: Desk, flags: str, operands: list[str]) -> Iterator[str]:
    """The pattern is plain text."""
    wanted, *names = _some(operands)
    fold: Callable[[str], str] = str.lower if "i" in flags else str
    for name in _some(names):
        for line in plain_text(desk.file(name)).splitlines():
            if fold(wanted) in fold(line):
                yield f"{name}:{line}\n" if len(names) > 1 else f"{line}\n"


def find(desk: Desk, flags: str, operands: list[str]) -> Iterator[str]:
    start, *rest = operands if operands and not operands[0].startswith("-") else [".", *operands]
    tests = dict(zip(rest[::2], rest[1::2], strict=False))
    if len(rest) % 2 or not tests.keys() <= {"-name", "-iname", "-type"}:
        raise Refused("it takes one folder, then -name, -iname or -type with a value")
    top = _existing(desk, start)
    for path in [top, *sorted(top.rglob("*"))]:
        shown, kind = desk.shown(path), "d" if path.is_dir() else "f"
        name = shown.rpartition("/")[2]
        named = fnmatchcase(name, tests.get("-name", "*")) and fnmatchcase(
            name.lower(), tests.get("-iname", "*").lower()
        )
        if named and tests.get("-type", kind) == kind:
            yield f"{shown}\n"


def mkdir(desk: Desk, flags: str, operands: list[str]) -> None:
    desk.check_room(entries=sum(name.count("/") + 1 for name in operands))
    for name in _some(operands):
        desk.path(name).mkdir(parents="p" in flags, exist_ok="p" in flags)


def touch(desk: Desk, flags: str, operands: list[str]) -> None:
    desk.check_room(entries=len(operands))
    for name in _some(operands):
        desk.path(name).touch()


def cp(desk: Desk, flags: str, operands: list[str]) -> None:
    for source, target in _moves(desk, operands):
        size, entries = measure(source)
        desk.check_room(size=size, entries=entries)
        if source.is_dir() and not set(flags) & set("rRa"):
            raise Refused(f"{desk.shown(source)} is a directory; add -r")
        for path in [source, *sorted(source.rglob("*"))]:
            copy = desk.path(desk.shown(target / path.relative_to(source)))
            if path.is_dir():
                copy.mkdir(exist_ok=True)
            else:
                shutil.copyfile(path, copy)


def mv(desk: Desk, flags: str, operands: list[str]) -> None:
    for source, target in _moves(desk, operands):
        source.replace(target)


def rm(desk: Desk, flags: str, operands: list[str]) -> None:
    for name in _some(operands):
        path = _removable(desk, name)
        if path.is_dir() and "r" in flags.lower():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok="f" in flags)


def rmdir(desk: Desk, flags: str, operands: list[str]) -> None:
    for name in _some(operands):
        _removable(desk, name).rmdir()


def _some(operands: list[str]) -> list[str]:
    if not operands:
        raise Refused("missing operand")
    return operands


def _existing(desk: Desk, name: str) -> Path:
    path = desk.path(name)
    if not path.exists():
        raise Refused(f"{name}: No such file or directory")
    return path


def _removable(desk: Desk, name: str) -> Path:
    path = desk.path(name)
    if path == desk.root:
        raise Refused("/ cannot be removed")
    return path


def _moves(desk: Desk, operands: list[str]) -> Iterator[tuple[Path, Path]]:
    *names, last = _some(operands)
    destination = desk.path(last)
    if not destination.is_dir() and (len(names) > 1 or (last.endswith("/") and desk.path(_some(names)[0]).is_file())):
        raise Refused(f"{last}: Not a directory")
    for name in _some(names):
        source = _existing(desk, name)
        target = destination / source.name if destination.is_dir() else destination
        if target.is_relative_to(source):
            raise Refused(f"{name} cannot be put into itself")
        yield source, target


Command = Callable[[Desk, str, list[str]], Iterator[str] | None]
COMMANDS: dict[str, tuple[Command, str]] = {
    "ls": (ls, "1aAFhlR"),
    "cd": (cd, ""),
    "pwd": (pwd, ""),
    "cat": (cat, ""),
    "echo": (echo, "en"),
    "grep": (grep, "iF"),
    "find": (find, ""),
    "mkdir": (mkdir, "pv"),
    "touch": (touch, ""),
    "cp": (cp, "afprRv"),
    "mv": (mv, "fv"),
    "rm": (rm, "frRv"),
    "rmdir": (rmdir, ""),
}
"""Each with the flags that it accepts."""
