"""Does evidence shorten the search? From a defective seed, `rules` and `random` each evolve until they have mended it.

The agent is scripted, and follows what it recalls. A search has arrived once its leader scores within 5 points of the
sound genotype on 48 tasks that the search never sees. The figure is every episode that the search paid for, its shared
experience and its reruns included. A search that has not arrived after its last generation counts with what it has
paid so far if it is `random`, and as endless if it is `rules`.

The seed picks the tasks and the defects. No rule names a pair of defects, though one can hide the other.
Seeds below 100 were used to develop the rules; the default seeds were not.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import combinations, cycle, islice
from math import inf
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from targets import Target, finish

from evolvelab.core.digest import random_for
from evolvelab.evolver.planning.candidates import TRACE, control
from evolvelab.evolver.planning.stored import finished_generations
from evolvelab.evolver.running.lab import Lab
from evolvelab.evolver.sealed_test.trials import take_test
from evolvelab.evolver.search import search
from evolvelab.journal.entries import Candidate

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))  # the scripted agent belongs to the tests

from tests.evolver.design.seeds import DEFECTS, planted
from tests.support.labs import open_lab, scripted_models, write_yaml

RECIPE = {"experience": 48, "learn_tasks": 48, "search_tasks": 24, "test_tasks": 48, "memory_calls": 0, "probes": 3}
"""The sizes of the `quick` recipe."""
NEAR_ENOUGH = 0.05
SINGLES = [(name,) for name in DEFECTS]
PAIRS = [(one, other) for one, other in combinations(DEFECTS, 2) if DEFECTS[one].keys() != DEFECTS[other].keys()]


class Journey(NamedTuple):
    episodes: int
    opening: int
    """Those of them that were paid for before the first design, and so are the same for every designer."""
    generations: int
    arrived: bool


def journey(designer: str, defects: tuple[str, ...], seed: int, most_generations: int) -> Journey:
    with TemporaryDirectory() as name, scripted_models():
        folder = Path(name)
        recipe = RECIPE | {"seeds": [write_yaml(folder / "seed.yaml", banks=[planted(*defects)])]}
        lab = open_lab(folder, recipe=recipe, designer=designer, seed=seed)
        try:
            return _search(lab, most_generations)
        finally:
            lab.close()


def _search(lab: Lab, most_generations: int) -> Journey:
    episodes = opening = 0
    for generation in range(most_generations + 1):
        lab.recipe, before = lab.recipe.model_copy(update={"generations": generation}), lab.journal.spent().episodes
        search(lab)
        episodes += lab.journal.spent().episodes - before
        opening = opening or episodes
        leader = lab.journal.need(Candidate, finished_generations(lab.journal)[-1].survivors[0])
        if _score(lab, leader) >= _score(lab, control(TRACE)) - NEAR_ENOUGH:
            return Journey(episodes, opening, generation, arrived=True)
    return Journey(episodes, opening, most_generations, arrived=False)


def _score(lab: Lab, candidate: Candidate) -> float:
    [trials] = take_test(lab, [candidate])
    return fmean(outcome.passed for _, outcomes in trials[candidate.id] for outcome in outcomes)


def both(defects: tuple[str, ...], seed: int, most_generations: int) -> list[Journey]:
    return [journey(designer, defects, seed, most_generations) for designer in ("rules", "random")]


def measure(what: str, plants: list[tuple[str, ...]], seeds: range, most_generations: int) -> Target:
    planted_for = list(islice(cycle(random_for("plants", seeds.start).sample(plants, len(plants))), len(seeds)))
    rules, chance = [], []
    with ProcessPoolExecutor(2) as pool:
        journeys = pool.map(partial(both, most_generations=most_generations), planted_for, seeds)
        for seed, defects, (guided, blind) in zip(seeds, planted_for, journeys, strict=True):
            print(f"seed {seed:3} {' + '.join(defects):42} rules {_show(guided)}  random {_show(blind)}", flush=True)
            rules.append(guided)
            chance.append(blind)
    ours = median(one.episodes if one.arrived else inf for one in rules)
    theirs = median(one.episodes for one in chance)
    later = (median(one.episodes - one.opening for one in some) for some in (rules, chance))
    print("Median episodes from the first design on: rules {:g}, random {:g}\n".format(*later))
    arrivals = " and ".join(str(sum(one.arrived for one in some)) for some in (rules, chance))
    figure = f"{ours:g} episodes against {theirs:g}, {ours / theirs:.0%} ({arrivals} of {len(seeds)} arrived)"
    return Target(f"rules against random, {what}", figure, "at most 50%", ours <= theirs / 2)


def _show(one: Journey) -> str:
    return f"{one.episodes:4}{' ' if one.arrived else '+'} in {one.generations:2}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--generations", type=int, default=8, help="after which a search is given up")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    suites = {"one defect": SINGLES, "two defects": PAIRS}
    finish(*(measure(what, plants, seeds, options.generations) for what, plants in suites.items()))


if __name__ == "__main__":
    main()
