import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from evolvelab import InputError, load
from evolvelab.core.memory import SLOTS
from evolvelab.core.places import bundled, bundled_names
from evolvelab.providers.genotype import parse_genotype, read_genotype
from evolvelab.providers.manual import with_current_tables
from evolvelab.providers.reference import purpose
from evolvelab.providers.registry import built_in, components
from tests.support.memories import design, episode, items, memory_of, step

PAGE = Path(__file__).parents[2] / "docs" / "providers.md"


def test_the_fingerprint_ignores_names_defaults_and_idle_genes():
    spelt_out = design({"use": "trace", "stride": 4}, {"use": "table"}, [{"use": "rank", "k": 3, "dense": 1}])
    assert spelt_out.fingerprint() == read_genotype("trace").fingerprint()
    assert design(retrieve={"use": "rank", "k": 4}).fingerprint() != spelt_out.fingerprint()
    prompt = design("distill").banks[0].encode.prompts()["prompt"]
    assert design({"use": "distill", "prompt": prompt}).fingerprint() == design("distill").fingerprint()


def test_no_two_bundled_providers_are_the_same_design():
    names = bundled_names("providers")
    assert len({read_genotype(name).fingerprint() for name in names}) == len(names)


@pytest.mark.parametrize(
    ("slots", "reason"),
    [
        ({"store": "document"}, "needs a store of separate records"),
        ({"encode": {"use": "revise", "output": "rewrite"}}, "needs the `document` store"),
        ({"retrieve": "state_match"}, "needs records of single steps"),
        ({"retrieve": ["rank", {"use": "expand", "follow": "edges"}]}, "needs the `graph` store"),
        ({"retrieve": {"use": "rank", "importance": 1}}, "needs rated records"),
        ({"manage": {"use": "prune", "by": "votes"}}, "needs a source of votes"),
        ({"encode": "nothing"}, "needs a stage that speaks without records"),
        ({"retrieve": ["compose", "rank"]}, "write them as rank, compose"),
        ({"retrieve": ["rank", "all"]}, "exactly one"),
        ({"retrieve": "rnak"}, "banks.0.retrieve.0: Unknown retrieve component 'rnak'. Did you mean 'rank'?"),
        ({"retrieve": {"use": "rank", "flor": 1}}, "Did you mean 'floor'?"),
        ({"retrieve": {"use": "rank", "k": 0}}, "banks.0.retrieve.0.k: Input should be greater"),
        ({"encode": ["trace"]}, "expected one component"),
    ],
)
def test_an_invalid_genotype_is_refused_with_the_reason(slots, reason):
    with pytest.raises(InputError, match=re.escape(reason)):
        design(**slots)


def test_a_misspelt_provider_and_a_newer_format_are_explained():
    with pytest.raises(InputError, match="Did you mean 'expel'"):
        load("ExpeLL")
    with pytest.raises(InputError, match="newer EvolveLab"):
        parse_genotype({"format": 2, "layers": []}, "file")


def test_calls_are_estimated_apart_for_writing_and_reading():
    assert read_genotype("trace").calls_per_task() == (0, 0)
    assert read_genotype("agent-kb").calls_per_task() == (1, 2)
    assert read_genotype("lightweight").calls_per_task(steps=10) == (1, 12)


@pytest.mark.parametrize("slot", SLOTS)
def test_every_gene_is_bounded_and_described(slot):
    for component in built_in(slot).values():
        assert purpose(component)
        for name, gene in component.model_json_schema()["properties"].items():
            assert gene["description"], name
            assert gene["type"] == "boolean" or gene.keys() & {"enum", "const", "maximum", "maxLength", "pattern"}, name


@pytest.fixture
def shortest(tmp_path, monkeypatch):
    """The documented retriever, as the user's own file."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", list(sys.path))
    (folder := tmp_path / "evolvelab_components").mkdir()
    return Path(shutil.copy(bundled("providers") / "shortest.py", folder))


def test_the_documented_retriever_is_one_short_file_that_joins_the_search_space(shortest, tmp_path):
    assert shortest.read_text() in PAGE.read_text(encoding="utf-8") and len(shortest.read_text().splitlines()) < 30
    assert "shortest" in components("retrieve") and "shortest" not in components("store")
    with memory_of(design(retrieve={"use": "shortest", "k": 1}), tmp_path / "export") as memory:
        memory.take_in_batch([episode("pay", step("a.b"), step("a.c")), episode("pay up", step("a.b"))])
        assert [item.metadata["records"] for item in items(memory, "pay")] == [[2]]
    shortest.unlink()
    with pytest.raises(InputError, match=r"missing: .*evolvelab_components.shortest\.py"):
        load(tmp_path / "export")


def test_editing_a_custom_component_changes_the_fingerprint_of_its_genotypes_alone(shortest):
    source, before, other = shortest.read_text(), design(retrieve="shortest"), design().fingerprint()
    shortest.write_text(source.replace("hit: len(", "hit: -len("))
    assert design(retrieve="shortest").fingerprint() != before.fingerprint()
    assert design().fingerprint() == other
    shortest.write_text(source)
    assert design(retrieve="shortest").fingerprint() == before.fingerprint()


def test_a_genotype_file_reopens_its_memory_after_its_component_was_edited(shortest):
    Path("own.yaml").write_text("banks: [{encode: trace, store: table, retrieve: {use: shortest, k: 1}}]")
    with load("own.yaml", "memory.db", embedder="words") as memory:
        memory.take_in_batch([episode("pay", step("a.b"), step("a.c")), episode("pay up", step("a.b"))])
        assert "pay up" in memory.recall("pay")
    shortest.write_text(shortest.read_text().replace("hit: len(", "hit: -len("))
    with load("own.yaml", "memory.db") as memory:
        assert "a.c" in memory.recall("pay")


def test_a_name_or_an_equal_genotype_file_reopens_a_memory(tmp_path):
    with load("trace", tmp_path / "memory.db", embedder="words") as memory:
        memory.take_in_memory(episode("pay"))
    (tmp_path / "own.yaml").write_text("banks: [{encode: trace, store: table, retrieve: {use: rank, k: 3}}]")
    for reference in ("trace", tmp_path / "own.yaml"):
        with load(reference, tmp_path / "memory.db") as memory:
            assert "Task: pay" in memory.recall("pay")


def test_the_tables_in_the_docs_are_current():
    page = PAGE.read_text(encoding="utf-8")
    assert page == with_current_tables(page), "run: python -m evolvelab.providers.manual docs/providers.md"


def test_the_command_lists_the_providers_and_explains_one(cli, tmp_path):
    assert [entry["name"] for entry in json.loads(cli("providers", "--json").out)] == bundled_names("providers")
    assert "reasoningbank" in cli("providers").out
    explained = cli("providers", "expel").out
    assert all(text in explained for text in ("arXiv 2308.10144", "Bank 2", "by=votes", "departs", *SLOTS))
    (tmp_path / "own.yaml").write_text('description: "[/bold] \\e[31m"\nbanks: []')
    assert "[/bold] \\x1b[31m" in cli("providers", tmp_path / "own.yaml").out
    assert cli("providers", "expl").status == 2
