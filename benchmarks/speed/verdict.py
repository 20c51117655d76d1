"""How often is the verdict `helps`, with no effect and with a real one? On simulated runs, selection included.

Each run draws every candidate's outcome on every task once, splits the tasks, races nine candidates on the learning
side, and tests the winner against `none`. A test task that leaked into the race would carry the winner's luck along.
"""

import argparse

import numpy as np
from racecourse import STANDARD, raced
from targets import Target, finish

from evolvelab.benchmarks.splits import split
from evolvelab.core.tasks import Task
from evolvelab.evolver.sealed_test.statistics import detectable_gain, paired_gain

CANDIDATES = 9
DISAGREEMENT = 0.3


def helps(random: np.random.Generator, runs: int, test: int, gain: float) -> float:
    """The share of runs that say `helps`. `none` passes half of the tasks, and every candidate has the same gain."""
    tasks = [Task(str(index), f"task {index}") for index in range(STANDARD.tasks + test)]
    found = 0
    for _ in range(runs):
        none = random.random(len(tasks)) < 0.5
        flips = random.random((CANDIDATES, len(tasks))) < np.where(none, DISAGREEMENT - gain, DISAGREEMENT + gain)
        outcomes = (none ^ flips).astype(int)
        sides = split(tasks, learn=STANDARD.tasks, test=test, seed=int(random.integers(2**31)))
        champion, _ = raced(outcomes[:, [int(task.id) for task in sides.learning]].tolist())
        arm, control = (
            {task.id: float(row[int(task.id)]) for task in sides.test} for row in (outcomes[champion], none)
        )
        found += paired_gain([arm], [control]).verdict == "helps"
    return found / runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2_000)
    parser.add_argument("--seed", type=int, default=2026)
    options = parser.parse_args()
    random = np.random.default_rng(options.seed)
    print(f"{options.runs:,} runs a row")
    targets = []
    for test in (48, 200):
        promised = detectable_gain(test)
        found = helps(random, options.runs, test, promised)
        print(f"{test} test tasks are said to detect {100 * promised:.1f} points, and did in {found:.1%} of runs")
        wrong = helps(random, options.runs, test, 0)
        targets.append(Target(f"helps with no effect, {test} tasks", f"{wrong:.1%}", "at most 3.5%", wrong <= 0.035))
    found = helps(random, options.runs, 200, 0.15)
    finish(*targets, Target("helps with 15 points, 200 tasks", f"{found:.1%}", "at least 80%", found >= 0.8))


if __name__ == "__main__":
    main()
