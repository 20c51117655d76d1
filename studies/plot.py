"""The plots of docs/results.md, as SVG: python studies/plot.py gains|versus|cost RUN... > plot.svg"""

import sys
from collections.abc import Sequence

from evolvelab import RunResult, open_run
from evolvelab.views.report.forest import Row, forest
from evolvelab.views.report.plot import Dot, plot
from evolvelab.views.report.svg import Axis, round_ticks

WIDTH = 720
# In the report, the page's style sheet does this.
STYLE = (
    '<rect width="100%" height="100%" fill="#fff"/>'
    "<style>text{font:10px sans-serif;fill:#1c2128}.grid{stroke:#d9dee4}.dot{fill:#17753f;stroke:#fff}</style>"
)


def gains(results: Sequence[RunResult]) -> str:
    rows = [
        Row(f"{result.benchmark}: {arm.name}", arm.gain, *arm.gain_interval)
        for result in results
        for arm in sorted(result.arms, key=lambda arm: arm.name)
        if arm.name != "none"
    ]
    return forest(rows, "Points of success gained over no memory", width=WIDTH)


def versus(results: Sequence[RunResult]) -> str:
    rows = [
        Row(f"{result.benchmark}: against {name}", other.gain, *other.gain_interval)
        for result in results
        for name, other in result.champion_versus.items()
    ]
    return forest(rows, "Points of success by which the champion leads", width=WIDTH)


def cost(results: Sequence[RunResult]) -> str:
    arms = sorted({arm.name: arm for result in results for arm in result.arms}.values(), key=lambda arm: -arm.success)
    across = Axis("Tokens a task", round_ticks(0, max(arm.tokens for arm in arms)), "{:,.0f}".format)
    chart = plot(across, dots=[Dot(arm.name, arm.tokens, arm.success, "") for arm in arms], labelled=True)
    opening, _, rest = str(chart).partition(">")
    return f'{opening} xmlns="http://www.w3.org/2000/svg" width="{WIDTH}">{STYLE}{rest}'


if __name__ == "__main__":
    kind, *runs = sys.argv[1:]
    print({"gains": gains, "versus": versus, "cost": cost}[kind]([open_run(run) for run in runs]))
