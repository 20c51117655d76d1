"""How busy a whole evolution keeps 32 slots, what it costs in CPU, and whether concurrency changes its result."""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import standin
from evolution import evolve
from targets import Target, finish

SLOTS = 32


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--recipe", default="standard", help="the targets are for `standard`")
    parser.add_argument("--alone", action="store_true", help="skip the runs at concurrency 1 and on Dask")
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        with standin.serve(delay=1.0) as server:
            run = evolve(Path(folder, "wide"), server.url, recipe=given.recipe, concurrency=SLOTS)
        busy, cpu = server.busy / SLOTS, 1000 * run.own_cpu / run.spent.calls
        print(f"concurrency {SLOTS}: {run.spent.episodes} episodes and {run.spent.calls} calls in {run.seconds:.0f} s")
        print(
            f"At most {server.peak} calls were in flight. The model designed {run.designed_by_model:.0%} of children."
        )
        targets = [
            Target("slots busy", f"{busy:.0%}", "at least 75%", busy >= 0.75),
            Target("own CPU per step (model call)", f"{cpu:.2f} ms", "at most 3 ms", cpu <= 3),
        ]
        others = {"concurrency 1": {"concurrency": 1}, "Dask": {"concurrency": SLOTS, "cluster": "local"}}
        for name, limits in () if given.alone else others.items():
            with standin.serve() as server:  # no delay, or one call at a time would take hours
                other = evolve(Path(folder, name), server.url, recipe=given.recipe, **limits)
            print(f"{name}: {other.spent.episodes} episodes and {other.spent.calls} calls in {other.seconds:.0f} s")
            same = other.essence == run.essence
            targets.append(Target(f"results with {name}", "the same" if same else "different", "the same", same))
    finish(*targets)


if __name__ == "__main__":
    main()
