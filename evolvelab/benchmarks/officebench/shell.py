"""The shell app: enough of a shell's syntax to manage files. It starts no program."""

import glob
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from evolvelab.benchmarks.officebench.commands import COMMANDS
from evolvelab.benchmarks.officebench.desk import Desk
from evolvelab.core.errors import Refused

_MAX_OUTPUT = 1_000_000
_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
_TOKEN = re.compile(rf"""2>/dev/null|2>&1|&&|\|\||>>|[;\n>]|(?:{_QUOTED}|[^\s'"\\;&|<>()`])+|\S""", re.DOTALL)
_SEPARATORS = (";", "\n", "&&", "||")
_OFFERED = f"This shell has only {', '.join(COMMANDS)}, with > >> && || ; and wildcards."


def command(desk: Desk, command: str) -> str:
    """Manage files with ls, cd, pwd, cat, echo, grep, find, mkdir, touch, cp, mv, rm and rmdir. Wildcards, >, >> and
    && work; pipes and other programs do not."""
    output, failed = "", False
    for separator, words in list(_split(command)):
        if (separator, failed) in (("&&", True), ("||", False)):
            continue
        try:
            output, failed = output + _run(desk, words), False
        except (Refused, OSError) as error:
            reason = desk.explain(error) if isinstance(error, OSError) else error
            output, failed = f"{output}{words[0]}: {reason}\n", True
    output = output[:_MAX_OUTPUT].rstrip("\n")
    if failed:
        raise Refused(output)
    return output or "Done."


def _split(line: str) -> Iterator[tuple[str, list[str]]]:
    """Each command's words, still quoted, and the separator before it."""
    separator = ";"
    words: list[str] = []
    for token in [*_TOKEN.findall(line), ";"]:
        if token in _SEPARATORS:
            if words:
                yield separator, words
                separator, words = token, []
        elif token in ("'", '"', "\\"):
            raise Refused(f"The command has an unmatched {token}.")
        elif token in ("&", "|", "<", "(", ")", "`"):
            raise Refused(f"{token} is not available. {_OFFERED}")
        elif not token.startswith("2>"):
            words.append(token)


def _run(desk: Desk, words: list[str]) -> str:
    operands, target, append = [], None, False
    rest = iter(words)
    for word in rest:
        if word in (">", ">>"):
            target, append = desk.path("".join(shlex.split(next(rest, "")))), word == ">>"
        else:
            operands += _expanded(desk, word)
    output = _output(desk, *operands) if operands else ""
    if target is None:
        return output
    desk.check_room(size=len(output), entries=1)
    with target.open("ab" if append else "wb") as file:
        file.write(output.encode())
    return ""


def _output(desk: Desk, name: str, /, *operands: str) -> str:
    if name not in COMMANDS:
        raise Refused(f"command not found. {_OFFERED}")
    run, accepted = COMMANDS[name]
    flags, rest = "", list(operands)
    while name != "find" and rest and re.fullmatch(r"-[-\w]+", rest[0]):
        if set(rest[0][1:]) <= set(accepted):
            flags += rest.pop(0)[1:]
        elif name == "echo":
            break
        else:
            raise Refused(f"the option {rest[0]} is not available")
    output = ""
    for part in run(desk, flags, rest) or ():
        output += part
        if len(output) > _MAX_OUTPUT:
            raise Refused("the output is too long")
    return output


def _expanded(desk: Desk, word: str) -> list[str]:
    """A word without its quotes, or the paths that its unquoted wildcards match."""
    text = "".join(shlex.split(word))
    if re.search(r"[*?]", re.sub(_QUOTED, "", word)):
        pattern = desk.path(text).relative_to(desk.root)
        found = sorted(glob.glob(str(pattern), root_dir=desk.root))  # noqa: PTH207 (Path.glob rejects some patterns)
        return [f"/{Path(name).as_posix()}" for name in found] or [text]
    return [text]
