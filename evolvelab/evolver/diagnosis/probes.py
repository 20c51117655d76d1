"""A few reruns that check the evidence: with the remedy alone in view, and with no memory."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import zip_longest

from evolvelab.evolver.diagnosis.case import Case
from evolvelab.evolver.diagnosis.causes import CAUSES
from evolvelab.evolver.diagnosis.evidence import Evidence
from evolvelab.evolver.diagnosis.findings import by_cause, reruns_of
from evolvelab.evolver.planning.candidates import NONE, control
from evolvelab.evolver.running.lab import Lab
from evolvelab.journal.entries import TrialRecord

_UNEXPLAINED = ("never_seen", "unknown", "agent")


def check(lab: Lab, case: Case, evidence: Mapping[int, Evidence], generation: int) -> tuple[Case, dict[int, Evidence]]:
    """The case and the evidence, with what the reruns showed."""
    checked, bare = dict(evidence), dict(case.bare)
    if planned := _plan(case, evidence, lab.recipe.probes):
        name = f"diagnosis{generation}-{case.candidate.id}"
        record = TrialRecord(id=name, candidate=case.candidate.id, purpose="diagnosis", generation=generation)
        trial = lab.start_trial(lab.home, record, control(NONE))
        episodes = trial.probe([case.episodes[position].task for position, _ in planned], [hint for _, hint in planned])
        lab.finish_trial(trial)
        for (position, hint), episode in zip(planned, episodes, strict=True):
            if episode.fault:
                continue
            if hint:
                cause = evidence[position].if_it_passes if episode.passed else "agent"
                checked[position] = replace(evidence[position], cause=cause, confirmed=episode.passed)
            else:
                bare[episode.task.id] = episode.passed
    for position, one in checked.items():
        outcome = case.outcomes[position]
        if one.cause in _UNEXPLAINED and outcome.recalled and bare.get(outcome.task):
            checked[position] = replace(one, cause="misleading")
        elif one.cause == "agent" and set(reruns := reruns_of(checked, one.if_it_passes)) == {True} and len(reruns) > 1:
            checked[position] = replace(one, cause=one.if_it_passes)  # like failures all passed their reruns
    return replace(case, bare=bare), checked


def _plan(case: Case, evidence: Mapping[int, Evidence], probes: int) -> list[tuple[int, str]]:
    """Positions with their hints. Two in three force a recall, for each suspected cause in turn, commonest first."""
    suspects = {
        position: replace(one, cause=one.if_it_passes)
        for position, one in evidence.items()
        if one.remedy and CAUSES[one.if_it_passes].slot
    }
    turns = zip_longest(*by_cause(suspects).values())
    forced = [(position, evidence[position].remedy) for turn in turns for position in turn if position is not None]
    unaided = [
        (position, "")
        for position in sorted(evidence, key=lambda position: evidence[position].cause not in _UNEXPLAINED)
        if (outcome := case.outcomes[position]).recalled and not outcome.fault and outcome.task not in case.bare
    ]
    unaided = unaided[: max(probes // 3, probes - len(forced))]
    return forced[: probes - len(unaided)] + unaided
