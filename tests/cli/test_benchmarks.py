import json
import subprocess
import sys

import pytest

from evolvelab.benchmarks.data import fetched_folder
from evolvelab.benchmarks.manifest import read_manifest
from evolvelab.core.places import bundled_names


@pytest.fixture
def listed(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("EVOLVELAB_CACHE", str(tmp_path))
    for variable in ("SEARXNG_URL", "SERPER_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    return lambda: {entry["name"]: entry for entry in json.loads(cli("benchmarks", "--json").out)}


def test_every_bundled_benchmark_is_listed_and_described(cli, listed):
    entries, table = listed(), cli("benchmarks").out
    assert list(entries) == bundled_names("benchmarks")
    assert all(entry["description"] and name in table for name, entry in entries.items())
    assert entries["workflows"]["ready"]
    assert "--data" in entries["gaia"]["needs"][0]


def test_a_benchmark_is_ready_once_its_needs_are_met(listed, monkeypatch):
    assert listed()["xbench"]["needs"] == ["`evolvelab fetch xbench`", "SERPER_API_KEY or SEARXNG_URL"]
    fetched_folder(read_manifest("xbench").source).mkdir(parents=True)
    monkeypatch.setenv("SERPER_API_KEY", "key-123")
    assert listed()["xbench"]["ready"]


def test_a_missing_extra_or_program_is_listed(listed, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "textworld_express", None)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    extra, java = listed()["textworld"]["needs"]
    assert ".[textworld]" in extra
    assert "apt install" in java


def test_listing_imports_nothing_heavy():
    program = "import sys; from evolvelab.benchmarks.catalog import catalog; catalog(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"bs4", "docx", "litellm", "numpy", "openpyxl", "pandas", "py4j", "pypdf"} & set(loaded)
