"""Does the evidence name the slot of a planted defect, and keep quiet about a sound genotype?

Each row runs one search trial and `diagnose` with no designer model, on two kinds of task with scripted agents: office
workflows under the built-in agent, and a file of help-desk questions under a user's function. Neither knows anything
but what it recalls. Seeds below 300 were used to develop the evidence; the default seeds were not.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from targets import Target, finish

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))  # the scripted agents belong to the tests

from tests.evolver.diagnosis.plants import DEFECTS, KINDS, diagnosed


def named_slot(kind: str, defect: str, seed: int) -> tuple[str, float]:
    """The slot of the gravest finding, and the share of tasks that passed."""
    with TemporaryDirectory() as folder, diagnosed(Path(folder), kind, defect, seed=seed) as (_, placing, diagnosis):
        return diagnosis.findings[0].slot if diagnosis.findings else "no finding", placing.success


def row(kind: str, defect: str, seeds: range) -> Counter[str]:
    slots, successes = zip(*(named_slot(kind, defect, seed) for seed in seeds), strict=True)
    named = Counter(slots)
    answers = ", ".join(f"{slot} {count}" for slot, count in named.most_common())
    planted = DEFECTS[defect].slot if defect in DEFECTS else "-"
    print(f"{kind:10} {defect:24} {planted:9} passes {sum(successes) / len(seeds):4.0%}   {answers}", flush=True)
    return named


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--seeds", type=int, default=5, help="for each defect; the sound genotype gets four times as many"
    )
    parser.add_argument("--first-seed", type=int, default=300)
    options = parser.parse_args()
    seeds, sound_seeds = (range(options.first_seed, options.first_seed + n * options.seeds) for n in (1, 4))
    targets = []
    for kind in KINDS:
        defects = [name for name, defect in DEFECTS.items() if kind in defect.kinds]
        right, runs = sum(row(kind, name, seeds)[DEFECTS[name].slot] for name in defects), len(defects) * len(seeds)
        alarms = len(sound_seeds) - row(kind, "sound", sound_seeds)["no finding"]
        for what, count, total, target, met in (
            ("right slot", right, runs, "at least 80%", right >= 0.8 * runs),
            ("alarms on the sound genotype", alarms, len(sound_seeds), "at most 20%", alarms <= 0.2 * len(sound_seeds)),
        ):
            targets.append(Target(f"{what}, {kind}", f"{count / total:.0%} ({count} of {total})", target, met))
    finish(*targets)


if __name__ == "__main__":
    main()
