"""`compare`: fixed designs side by side on one split."""

from evolvelab.evolver.arms import Scoreboard
from evolvelab.evolver.candidates import NONE
from evolvelab.evolver.exam import examine
from evolvelab.evolver.figures import standings
from evolvelab.evolver.lab import Lab
from evolvelab.evolver.ranking import rank
from evolvelab.evolver.verdict import conclude


def compare(lab: Lab) -> None:
    [trials] = examine(lab, lab.settings.providers)
    memories = {name: trials[name] for name in trials if name != NONE}
    ranked = rank(standings(memories))
    # The best is picked on the test itself, which the intervals allow for by holding for all arms at once.
    board = Scoreboard(
        {name: trials[name] for name in (*(one.id for one in ranked), NONE)}, comparisons=max(1, len(memories))
    )
    heard = (one.id for one in ranked if board.arm(one.id).recalled)
    result = conclude(lab, board, champion=next(heard, next(iter(board.trials))))
    lab.journal.put(result.model_copy(update={"front": tuple(one.id for one in ranked if one.front == 0)}))
