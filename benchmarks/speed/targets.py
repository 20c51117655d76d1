"""How every script here ends: each figure beside its target, and exit status 1 on a miss."""

import sys
from typing import NamedTuple, NoReturn


class Target(NamedTuple):
    what: str
    figure: str
    target: str
    met: bool


def finish(*targets: Target) -> NoReturn:
    print()
    for what, figure, target, met in targets:
        print(f"{'ok  ' if met else 'MISS'} {what}: {figure} (target: {target})")
    sys.exit(0 if all(target.met for target in targets) else 1)
