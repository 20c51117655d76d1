"""The outer loop."""

from contextlib import closing

from evolvelab.evolver.design import design
from evolvelab.evolver.diagnosis import diagnose
from evolvelab.evolver.planning.stored import finished_generations
from evolvelab.evolver.running.lab import Lab
from evolvelab.evolver.running.reserve import hold_back_for_the_test, remaining_episodes
from evolvelab.evolver.sealed_test.head_start import HeadStart
from evolvelab.evolver.selection.generation import run_generation
from evolvelab.journal.entries import Candidate, Generation, TrialRecord

TEST_OPENED = (
    "The search went on after the test had been opened. The test reached no memory and no designer, "
    "but choosing when to stop by its result flatters the champion."
)


def search(lab: Lab) -> str:
    """Evolve until there is a reason to end, and give that reason. Finished generations are read, not run again."""
    with closing(HeadStart(lab)) as head_start:
        while True:
            history = finished_generations(lab.journal)
            number = len(history)
            if history and (reason := _reason_to_end(lab, history)):
                return reason
            lab.tracker.expect(remaining_episodes(lab, number))
            hold_back_for_the_test(lab)
            if not history:
                lab.tracker.phase("Gathering experience")
                lab.shared_experience(lab.home, lab.home.plan.streams[0])
                hold_back_for_the_test(lab)
                run_generation(lab, 0, parents=lab.settings.providers, children=[])
                continue
            with head_start.meanwhile():
                parents, children = _breed(lab, history[-1])
            if not children:
                return f"No usable new design came of generation {number}, so the search ended early."
            run_generation(lab, number, parents=parents, children=children)
            if any(trial.purpose == "test" for trial in lab.journal.all(TrialRecord)):
                lab.journal.warn(TEST_OPENED)


def _breed(lab: Lab, last: Generation) -> tuple[list[Candidate], list[Candidate]]:
    number = last.number + 1
    survivors = [placing for placing in last.placings if placing.id in last.survivors]
    lab.tracker.phase(f"Generation {number}: diagnosing")
    diagnoses = lab.together(lambda survivor: diagnose(lab, survivor, number), survivors)
    for diagnosis in diagnoses:
        lab.journal.put(diagnosis)
    lab.tracker.phase(f"Generation {number}: designing")
    children = design(lab, diagnoses, number)
    for child in children:
        lab.journal.put(child)
    return [lab.journal.need(Candidate, survivor.id) for survivor in survivors], children


def _reason_to_end(lab: Lab, history: list[Generation]) -> str:
    last, patience = history[-1], lab.recipe.patience
    if last.number >= lab.recipe.generations:
        return "Every planned generation was run." if last.number else "Only the seeds were tried."
    outcomes = [outcome for placing in last.placings for outcome in lab.journal.outcomes(placing.trial, "learn")]
    if not any(outcome.asked for outcome in outcomes):
        return "The agent never asked its memory, so the search ended early."
    if all(outcome.passed for outcome in outcomes + lab.journal.outcomes("experience", "learn")):
        return "Every task already passes, so the search ended early."
    if patience and len(history) > patience and len({one.survivors[0] for one in history[-patience - 1 :]}) == 1:
        return f"{last.survivors[0]} led for {patience} generations in a row, so the search ended on a plateau."
    return ""
