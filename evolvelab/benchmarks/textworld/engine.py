"""The Java processes that run the games.

A position is a game and the commands given so far, replayed on whichever process is free. A replay takes
milliseconds, and no episode holds a process while it waits for a model, so two serve any number of episodes.
"""

import atexit
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, LifoQueue
from threading import BoundedSemaphore
from typing import Any

from evolvelab.core.errors import InputError, Stopped
from evolvelab.core.plugins import require

INSTALL_JAVA = "`sudo apt install default-jre-headless` (on macOS, `brew install openjdk`)"

_free = BoundedSemaphore(2)
_idle: LifoQueue[Any] = LifoQueue()


@dataclass(frozen=True)
class Game:
    name: str
    settings: str
    fold: str
    seed: int


@dataclass(frozen=True)
class Position:
    goal: str
    observation: str
    commands: tuple[str, ...]
    score: float
    won: bool
    lost: bool


def has_java() -> bool:
    home = os.environ.get("JAVA_HOME")  # py4j prefers it to the PATH
    return shutil.which(str(Path(home, "bin", "java")) if home else "java") is not None


def check_installed() -> None:
    require("textworld")
    if not has_java():
        raise InputError(f"TextWorld needs Java, in JAVA_HOME or else on the PATH. Install it with {INSTALL_JAVA}.")


def replay(game: Game, commands: Sequence[str] = ()) -> list[Position]:
    """The opening position, then the one after each command."""
    with _borrowed() as engine:
        reports = [_reset(engine, game, gold=False), *(engine.step(command)[3] for command in commands)]
    return [
        Position(
            goal=report["taskDescription"].strip(),
            observation=report["observation"].strip(),
            commands=tuple(sorted(set(report["validActions"]))),
            score=min(max(report["score"], 0.0), 1.0),
            won=report["tasksuccess"],
            lost=report["taskfailure"],
        )
        for report in reports
    ]


def gold_path(game: Game) -> list[str]:
    with _borrowed() as engine:
        _reset(engine, game, gold=True)
        return list(engine.getGoldActionSequence())


def shut_down() -> None:
    """End the idle processes. One that is busy at exit ends when its pipe from this process closes."""
    with suppress(Empty):
        while True:
            _end(_idle.get_nowait())


def _reset(engine: Any, game: Game, *, gold: bool) -> Any:
    try:
        engine.load(game.name, game.settings)
    except ValueError as error:
        raise InputError(f"The settings of the game {game.name} in the manifest: {str(error).strip()}") from error
    return engine.reset(seed=game.seed, gameFold=game.fold, generateGoldPath=gold)[1]


@contextmanager
def _borrowed() -> Iterator[Any]:
    check_installed()
    from py4j.protocol import Py4JError

    with _free:
        try:
            engine = _idle.get_nowait()
        except Empty:
            engine = _launch()
        try:
            yield engine
        except BaseException as error:
            _end(engine)  # it may be dead, or half way through a reply
            if isinstance(error, Py4JError):
                raise Stopped(f"TextWorld's Java process failed: {str(error).splitlines()[0]}") from error
            raise
        _idle.put(engine)


def _launch() -> Any:
    from textworld_express import TextWorldExpressEnv

    # Its finaliser fails noisily on an engine that never started, and races with `_end` on one that did.
    quiet = type("Engine", (TextWorldExpressEnv,), {"__del__": lambda self: None})
    try:
        engine = quiet()
    except (OSError, ValueError) as error:
        raise InputError(f"Java did not start. Check `java -version`, or install it with {INSTALL_JAVA}.") from error
    atexit.unregister(shut_down)
    atexit.register(shut_down)
    return engine


def _end(engine: Any) -> None:
    process = engine._gateway.java_process
    with suppress(OSError):
        engine.close()
    process.kill()
    process.wait()
