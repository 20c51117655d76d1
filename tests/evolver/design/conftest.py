from itertools import count

import pytest

from evolvelab.evolver.diagnosis import diagnose
from evolvelab.evolver.planning.stored import finished_generations
from evolvelab.evolver.selection.generation import run_generation
from tests.evolver.design.seeds import SOUND
from tests.support.labs import open_lab, scripted_models, write_yaml
from tests.support.scripted import ScriptedModel

TINY = {"experience": 16, "learn_tasks": 16, "search_tasks": 8, "probes": 0, "memory_calls": 0}


@pytest.fixture
def bred(tmp_path):
    """Opens a lab whose seeds have run, and gives it with the evidence's diagnosis of the best. `model` designs."""
    labs, numbers, models = [], count(), {}

    def script(prompt):
        return models["designer"].complete(prompt)

    def open_one(*seeds, model=None, recipe=None, **options):
        folder = tmp_path / str(next(numbers))
        files = [write_yaml(folder / f"seed{n}.yaml", banks=banks) for n, banks in enumerate(seeds or [[SOUND]])]
        labs.append(lab := open_lab(folder, recipe=TINY | {"seeds": files} | (recipe or {}), **options))
        run_generation(lab, 0, parents=lab.settings.providers, children=[])
        diagnosis = diagnose(lab, finished_generations(lab.journal)[0].placings[0], 1)
        if model:
            models["designer"], designer.small = model, model.small
            lab.settings = lab.settings.model_copy(update={"designer": "openai/designer"})
        return lab, diagnosis

    designer = ScriptedModel(script)
    with scripted_models(designer=designer):
        yield open_one
    for lab in labs:
        lab.close()
