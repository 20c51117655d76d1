"""The verdict in words, and what a reader should know before trusting it."""

from collections import Counter

from evolvelab.evolver.planning.candidates import NONE
from evolvelab.evolver.running.lab import Lab
from evolvelab.evolver.sealed_test.scoreboard import Scoreboard
from evolvelab.journal.entries import Run
from evolvelab.journal.results import Arm, Result

_FAULTS = {
    "agent": "the agent raised an exception",
    "timeout": "the agent was timed out",
    "overflow": "the prompt did not fit the model's context",
    "tool": "a tool's service failed",
    "judge": "the judge gave no usable verdict",
}


def conclude(lab: Lab, board: Scoreboard, champion: str) -> Result:
    """A memory that gave the agent nothing has won nothing, so the result then names `none`."""
    arms = {arm.name: arm for arm in board.arms()}
    idle = {name: why for name in arms if name != NONE and (why := _why_idle(board, arms[name]))}
    warnings = [f"{name} never reached the agent: {why}." for name, why in idle.items()]
    if champion in idle:
        who = "Memory" if idle.keys() == arms.keys() - {NONE} else champion
        summary = f"No winner. {who} never reached the agent: {idle[champion]}."
        champion = NONE
    else:
        summary = _summary(lab, arms[champion])
    if len(arms) > 1 and len({(arm.success, arm.score) for arm in arms.values()}) == 1:
        summary += " All arms tie."
    return Result(
        champion=champion,
        verdict=arms[champion].verdict,
        summary=summary,
        warnings=(*warnings, *fault_warnings(lab, board), *_unusable_replies(lab)),
        arms=tuple(arms.values()),
        champion_versus=board.versus_all(champion),
    )


def fault_warnings(lab: Lab, board: Scoreboard) -> list[str]:
    faulty = [one for trials in board.trials.values() for _, outcomes in trials for one in outcomes if one.fault]
    warnings = []
    for fault, count in sorted(Counter(outcome.fault for outcome in faulty).items()):
        first = next(outcome for outcome in faulty if outcome.fault == fault)
        detail = "".join(f": {line}" for line in lab.journal.episode(first).error.splitlines()[-1:])
        warnings.append(
            f"{count} test episodes count as failed because {_FAULTS[fault]}, first on task {first.task}{detail}"
        )
    return warnings


def _summary(lab: Lab, champion: Arm) -> str:
    if champion.name == NONE:
        return "No memory was found to recommend."
    low, high = (f"{100 * end:+.0f}" for end in champion.gain_interval)
    figures = f"{100 * champion.gain:+.0f} points against no memory (95% interval {low} to {high})"
    if champion.verdict != "no_evidence":
        return f"{champion.name} {champion.verdict} on tasks like these: {figures}."
    reach = 100 * lab.journal.need(Run).detectable_gain
    finds = f"would find a gain of about {reach:.0f} points" if reach < 100 else "is too small to find a gain reliably"
    summary = f"No evidence that {champion.name} helps: {figures}. This test {finds}."
    if champion.score_gain_interval[0] > 0:
        summary += f" It does raise the partial score, by {champion.score_gain:.2f}."
    return summary


def _why_idle(board: Scoreboard, arm: Arm) -> str:
    if arm.recalled:
        return ""
    if not any(outcome.asked for _, outcomes in board.trials[arm.name] for outcome in outcomes):
        return "the agent never called memory.recall()"
    return "it stored nothing" if arm.records == 0 else "every recall came back empty"


def _unusable_replies(lab: Lab) -> list[str]:
    return [
        f"{usage.unusable} of the {purpose} model's {usage.calls} replies were empty, cut off or malformed."
        for purpose, usage in lab.journal.usage_by_purpose().items()
        if usage.unusable > 0.05 * usage.calls
    ]
