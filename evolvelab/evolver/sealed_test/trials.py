"""The sealed test. Each arm learns afresh from the same tasks, is frozen, and takes it once."""

from collections.abc import Sequence
from pathlib import Path

from evolvelab.core.errors import ComponentFailed
from evolvelab.evolver.planning.candidates import NONE, TRACE, control, distinct
from evolvelab.evolver.planning.plan import Stream
from evolvelab.evolver.planning.preparation import Site
from evolvelab.evolver.running.lab import Lab, trial_name
from evolvelab.evolver.selection.figures import Trials
from evolvelab.journal.entries import Candidate, TrialRecord
from evolvelab.providers.memory import GenotypeMemory
from evolvelab.trials.arena import Arena
from evolvelab.trials.memories import genotype_of
from evolvelab.trials.trial import Trial

EMPTY_STORE = "empty-store"
"""The arm of an ablation that learns nothing."""


def controls(best_seed: Candidate) -> list[Candidate]:
    """What a search's champion is tested against."""
    return distinct([best_seed, control(TRACE), control(NONE)])


def take_test(lab: Lab, arms: Sequence[Candidate]) -> list[dict[str, Trials]]:
    """For each site, the test trials of every arm that could take it. Finished trials are read, not run again."""
    for arm in arms:
        if not lab.journal.get(Candidate, arm.id):
            lab.journal.put(arm)
    planned = [(site, stream, arm) for site in lab.sites for stream in site.plan.streams for arm in arms]
    owed = [trial for trial in planned if not _as_stored(lab, *trial).finished]
    learners = [(site, stream) for site, stream, arm in owed if _learns(arm)]
    shared = {trial_name("", site, stream): len(stream.shared) for site, stream in learners}
    if lab.settings.command == "evolve":
        shared.pop("", None)  # the search has gathered that one
    own = sum(len(stream.own) for _, stream in learners)
    lab.tracker.expect(sum(shared.values()) + own + sum(len(stream.test) for _, stream, _ in owed))
    lab.tracker.phase("Taking the sealed test")
    lab.together(lambda trial: _play(lab, *trial), owed)
    return [_results(lab, site, arms) for site in lab.sites]


def prepay(lab: Lab, arm: Candidate, arena: Arena) -> None:
    """Play an arm's first trial off the record, so that `take_test` finds its episodes and calls already paid for."""
    site, stream = lab.home, lab.home.plan.streams[0]
    with GenotypeMemory(genotype_of(arm), model=lab.memory_model(site), embedder=lab.embedder) as memory:
        trial = Trial(_record(site, stream, arm), memory, arena, lab.schooling, tracker=None)
        _learn_and_test(lab, site, stream, trial, learns=_learns(arm))


def _play(lab: Lab, site: Site, stream: Stream, arm: Candidate) -> None:
    origin, record = lab.settings.origin, _record(site, stream, arm)
    carried = origin and origin.carry == "content" and _learns(arm)
    carry = Path(origin.run, "memories", f"test-{arm.id}.db") if origin and carried else None
    trial = lab.start_trial(site, record, arm, carry=carry)
    try:
        _learn_and_test(lab, site, stream, trial, learns=_learns(arm) and not carried)
    except ComponentFailed as failure:
        lab.journal.warn(f"{arm.id} could not finish the test, because its code failed: {failure}")
    else:
        lab.finish_trial(trial)


def _learn_and_test(lab: Lab, site: Site, stream: Stream, trial: Trial, *, learns: bool) -> None:
    if learns:
        lab.give_experience(trial, site, stream, apart_from=[*stream.own, *stream.test])
        trial.learn(stream.own)
    if learns and lab.settings.online:
        trial.learn(stream.test, "test")
    else:
        trial.test(stream.test)


def _learns(arm: Candidate) -> bool:
    return bool(arm.code or arm.slots) and not (arm.id == EMPTY_STORE and arm.designed_by == "control")


def _record(site: Site, stream: Stream, arm: Candidate) -> TrialRecord:
    name = trial_name(f"test-{arm.id}", site, stream)
    return TrialRecord(
        id=name, candidate=arm.id, purpose="test", repeat=stream.repeat, fold=stream.fold, target=site.label
    )


def _as_stored(lab: Lab, site: Site, stream: Stream, arm: Candidate) -> TrialRecord:
    fresh = _record(site, stream, arm)
    return lab.journal.get(TrialRecord, fresh.id) or fresh


def _results(lab: Lab, site: Site, arms: Sequence[Candidate]) -> dict[str, Trials]:
    records = {arm.id: [_as_stored(lab, site, stream, arm) for stream in site.plan.streams] for arm in arms}
    return {
        name: [(record, lab.journal.outcomes(record.id, "test")) for record in trials]
        for name, trials in records.items()
        if all(record.finished for record in trials)
    }
