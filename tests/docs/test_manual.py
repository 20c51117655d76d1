"""The manual's examples run as they are written, and its links, commands and tables are current."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

import evolvelab
from evolvelab.cli import build_app
from evolvelab.evolver.planning.recipe import Recipe, read_recipe
from tests.support import codes

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("docs/*.md"), *ROOT.glob("README.md"), *ROOT.glob("[a-z]*/README.md")])

APP = """
import re

def my_agent(notes, query):
    office = re.search(r"the (\\w+) office", query)[1]
    known = re.search(rf"{office} office.*\\nAnswer: (\\w+)", notes)
    return known[1] if known else "unknown"
"""


def example(page, containing):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return next(block for block in blocks if containing in block)


@pytest.fixture
def project(tmp_path, monkeypatch):
    codes.write_project(tmp_path)
    (tmp_path / "my_app.py").write_text(APP)
    (tmp_path / "my_agent.py").write_text("from my_app import my_agent\n" + example("docs/your-agent.md", "notes ="))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def run(code):
    names = {}
    exec(compile(code, "example.py", "exec"), names)  # noqa: S102 (our own manual)
    return names


def test_the_guide_goes_from_a_csv_to_a_memory_in_use_in_ten_lines(project, capsys):
    code = example("docs/your-agent.md", "evolvelab.evolve")
    assert len([line for line in code.splitlines() if line.strip()]) <= 10
    assert run(code)["result"].verdict == "helps"
    assert "Answer: code7" in capsys.readouterr().out


def test_the_references_comparison_tests_every_task(project):
    arms = run(example("docs/reference.md", "evolvelab.compare"))["arms"]
    assert dict(zip(arms["name"], arms["tasks"], strict=True)) == {"trace": 160, "synapse": 160, "none": 160}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_commands_exist(page):
    text = page.read_text()
    for target, anchor in re.findall(r"(?<!\")\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        file = page.parent / target if target else page
        assert file.exists(), target
        headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], (
            anchor
        )
    commands = get_command(build_app()).commands
    for name, rest in re.findall(r"\bevolvelab ([a-z]+)((?: [^`#\n|]*)?)", text):
        if name != "import":
            flags = {flag for parameter in commands[name].params for flag in parameter.opts}
            assert {word for word in rest.split() if word.startswith("--")} <= flags | {"--help"}, (name, rest)


def test_the_reference_names_every_public_name():
    text = (ROOT / "docs/reference.md").read_text()
    assert [
        name for name in evolvelab.__all__ if not (re.search(rf"`{name}\b", text) and getattr(evolvelab, name))
    ] == []


def test_the_table_of_recipes_is_what_the_files_say():
    rows = re.findall(r"^\| `(\w+)` \|(.*?)\|(.*?)\|(.*?)\|.*\|$", (ROOT / "docs/search.md").read_text(), re.MULTILINE)
    table = {field: cells for field, *cells in rows if field in Recipe.model_fields}
    assert set(table) == set(Recipe.model_fields) - {"format", "name", "description"}
    for column, name in enumerate(("quick", "standard", "paper")):
        written = {field: cells[column].strip() or None for field, cells in table.items()}
        recipe = read_recipe(name)
        written |= {"seeds": written["seeds"].split(", "), "name": name, "description": recipe.description}
        assert Recipe.model_validate(written) == recipe
