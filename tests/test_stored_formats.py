"""What a release stored opens whole in every later one. Never remake these fixtures: add new ones beside them."""

import json
import shutil
from pathlib import Path

import pytest

import evolvelab
from tests.support.labs import scripted_models

FIXTURES = sorted((Path(__file__).parent / "fixtures").glob("format-*"))


@pytest.fixture(params=FIXTURES, ids=lambda folder: folder.name)
def expected(request, tmp_path, monkeypatch):
    """What the files gave when they were made. The test works in a copy of them."""
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("expected.json").read_text())


def holds(found, wanted):
    """Equal, but for fields that a later release has added."""
    if isinstance(wanted, dict):
        return all(key in found and holds(found[key], value) for key, value in wanted.items())
    if isinstance(wanted, list):
        return len(found) == len(wanted) and all(map(holds, found, wanted))
    return found == wanted


def test_a_stored_run_shows_reports_and_exports(expected, cli):
    assert holds(cli("show", "run", "--json").json(), expected["result"])
    assert expected["result"]["champion"] in evolvelab.open_run("run").report().read_text()
    with evolvelab.load(evolvelab.open_run("run").export("again.db"), frozen=True) as memory:
        assert memory.recall(expected["query"]) == expected["recalls"]["export.db"]


def test_a_stored_run_goes_on(expected):
    with scripted_models():
        result = evolvelab.resume("run", generations=2, quiet=True)
    assert result.status == "finished"
    assert max(candidate.generation for candidate in result.candidates) == 2


@pytest.mark.parametrize("name", ["memory.db", "export.db"])
def test_a_stored_memory_recalls_as_it_did_and_goes_on_learning(expected, name):
    with evolvelab.load(name) as memory:
        assert memory.recall(expected["query"]) == expected["recalls"][name]
        memory.take_in_memory(evolvelab.TrajectoryData("Water the ferns", [], "Watered", {"is_correct": True}))
        assert "Watered" in memory.recall("Water the ferns")


def test_a_stored_genotype_still_names_the_design_of_its_export(expected):
    with evolvelab.load("genotype.yaml", "export.db") as memory:
        assert memory.recall(expected["query"]) == expected["recalls"]["export.db"]
