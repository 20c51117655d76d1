"""What a candidate achieves and costs per task, as if it ran alone."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from math import fsum

from evolvelab.evolver.selection.ranking import Standing
from evolvelab.journal.entries import TrialRecord
from evolvelab.journal.episodes import Outcome

Trials = Sequence[tuple[TrialRecord, Sequence[Outcome]]]
"""One candidate's trials, each with the outcomes that count."""


@dataclass(frozen=True, kw_only=True)
class Figures:
    success: float
    score: float
    tokens: float
    usd: float | None
    delay: float
    seconds: float
    steps: float
    failed_steps: float
    recalled: float


def with_learning(record: TrialRecord, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Each outcome with this memory's cost of learning from one task. Nobody waits for that, so it adds no delay."""
    share, learning = 1 / max(record.learned, 1), record.learning
    return [
        replace(
            outcome,
            tokens=outcome.tokens + learning.tokens * share,
            usd=None if outcome.usd is None or learning.usd is None else outcome.usd + learning.usd * share,
        )
        for outcome in outcomes
    ]


def per_task(trials: Trials) -> Figures:
    outcomes = [outcome for trial in trials for outcome in with_learning(*trial)]

    def mean(field: str) -> float:
        return fsum(getattr(outcome, field) for outcome in outcomes) / max(len(outcomes), 1)

    return Figures(
        success=mean("passed"),
        score=mean("score"),
        tokens=mean("tokens"),
        usd=None if any(outcome.usd is None for outcome in outcomes) else mean("usd"),
        delay=mean("delay"),
        seconds=mean("seconds"),
        steps=mean("steps"),
        failed_steps=mean("failed_steps"),
        recalled=mean("recalled"),
    )


def standings(candidates: Mapping[str, Trials], *, incumbents: Collection[str] = ()) -> list[Standing]:
    """Cost is in dollars where every candidate has a price, and otherwise in tokens."""
    figures = {id: per_task(trials) for id, trials in candidates.items()}
    priced = all(one.usd for one in figures.values())
    return [
        Standing(
            id=id,
            outcomes=[float(outcome.passed) for _, outcomes in candidates[id] for outcome in outcomes],
            score=one.score,
            cost=(one.usd or 0.0) if priced else one.tokens,
            delay=one.delay,
            incumbent=id in incumbents,
            idle=not one.recalled,
        )
        for id, one in figures.items()
    ]
