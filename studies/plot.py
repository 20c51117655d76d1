"""Each arm's gain over no memory in some runs, as one SVG: python studies/plot.py TITLE RUN... > plot.svg"""

import sys

from evolvelab import open_run
from evolvelab.views.report.forest import Row, forest


def main() -> None:
    title, *runs = sys.argv[1:]
    rows = [
        Row(f"{result.benchmark}: {arm.name}", arm.gain, *arm.gain_interval)
        for result in map(open_run, runs)
        for arm in sorted(result.arms, key=lambda arm: arm.name)
        if arm.name != "none"
    ]
    print(forest(rows, title))


if __name__ == "__main__":
    main()
