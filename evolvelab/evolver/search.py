"""The outer loop: diagnose the survivors, design their children, and race them."""

from contextlib import closing

from evolvelab.evolver.design import design
from evolvelab.evolver.diagnosis import diagnose
from evolvelab.evolver.planning.stored import finished_generations
from evolvelab.evolver.planning.workload import workload
from evolvelab.evolver.running.lab import Lab
from evolvelab.evolver.running.reserve import hold_back_for_the_test
from evolvelab.evolver.sealed_test.head_start import HeadStart
from evolvelab.evolver.selection.generation import run_generation
from evolvelab.evolver.selection.stopping import reason_to_stop
from evolvelab.journal.entries import Candidate, Diagnosis, Generation, TrialRecord

TEST_OPENED = (
    "The search went on after the test had been opened. The test reached no memory and no designer, "
    "but choosing when to stop by its result flatters the champion."
)


def search(lab: Lab) -> str:
    """Evolve until there is a reason to stop, and give that reason. Finished generations are read, not run again."""
    if not finished_generations(lab.journal):
        _try_the_seeds(lab)
    with closing(HeadStart(lab)) as head_start:
        while not (reason := reason_to_stop(lab)):
            last = finished_generations(lab.journal)[-1]
            number = last.number + 1
            _plan_ahead(lab, number)
            with head_start.meanwhile():
                diagnoses = _diagnose_survivors(lab, last, number)
                children = _design_children(lab, diagnoses, number)
            if not children:
                return f"No usable new design came of generation {number}, so the search ended early."
            parents = [lab.journal.need(Candidate, diagnosis.candidate) for diagnosis in diagnoses]
            run_generation(lab, number, parents=parents, children=children)
            if any(trial.purpose == "test" for trial in lab.journal.all(TrialRecord)):
                lab.journal.warn(TEST_OPENED)
    return reason


def _try_the_seeds(lab: Lab) -> None:
    _plan_ahead(lab, 0)
    lab.tracker.phase("Gathering experience")
    lab.shared_experience(lab.home, lab.home.plan.streams[0])
    hold_back_for_the_test(lab)
    run_generation(lab, 0, parents=lab.settings.providers, children=[])


def _diagnose_survivors(lab: Lab, last: Generation, number: int) -> list[Diagnosis]:
    lab.tracker.phase(f"Generation {number}: diagnosing")
    survivors = [placing for placing in last.placings if placing.id in last.survivors]
    diagnoses = lab.together(lambda survivor: diagnose(lab, survivor, number), survivors)
    for diagnosis in diagnoses:
        lab.journal.put(diagnosis)
    return diagnoses


def _design_children(lab: Lab, diagnoses: list[Diagnosis], number: int) -> list[Candidate]:
    lab.tracker.phase(f"Generation {number}: designing")
    children = design(lab, diagnoses, number)
    for child in children:
        lab.journal.put(child)
    return children


def _plan_ahead(lab: Lab, number: int) -> None:
    lab.tracker.expect(workload(lab.settings, lab.sites).remaining(number))
    hold_back_for_the_test(lab)
