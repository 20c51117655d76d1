"""What a transfer or an ablation reads from the run that it examines."""

from evolvelab.core.errors import InputError
from evolvelab.core.files import validated
from evolvelab.evolver.candidates import NONE
from evolvelab.evolver.settings import Settings
from evolvelab.journal.entries import Candidate, Run
from evolvelab.journal.journal import Journal


def stored_settings(journal: Journal) -> Settings:
    return validated(Settings, journal.need(Run).settings, journal.folder / "run.db")


def champion_of(journal: Journal) -> Candidate:
    result = journal.result()
    if result.champion is None:
        raise InputError(
            f"{journal.folder}: this run has no champion yet. Go on with: evolvelab resume {journal.folder}"
        )
    if result.champion == NONE:
        raise InputError(f"{journal.folder}: this run has no champion. {result.summary}")
    return journal.need(Candidate, result.champion)
