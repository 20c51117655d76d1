import json
import tarfile
from io import BytesIO

import pytest
import yaml

from evolvelab.benchmarks.data import content_digest, data_folder
from evolvelab.benchmarks.fetching import fetch_data
from evolvelab.benchmarks.manifest import read_manifest
from evolvelab.core.errors import InputError
from tests.support.site import serving

ARCHIVE = "/acme/quiz/archive/abc123.tar.gz"
ROW = b'{"query": "Why?", "answer": "So"}'


def archive(files):
    """A value of None makes a link."""
    with tarfile.open(fileobj=(file := BytesIO()), mode="w:gz") as packed:
        for name, content in files.items():
            member = tarfile.TarInfo(f"quiz-abc123/{name}")
            if content is None:
                member.type, member.linkname = tarfile.SYMTYPE, "rows.jsonl"
            member.size = len(content or b"")
            packed.addfile(member, BytesIO(content or b""))
    return file.getvalue()


GOOD = archive({"data/rows.jsonl": ROW, "data/link": None, "database": b"unwanted"})


@pytest.fixture(autouse=True)
def mirror(monkeypatch, tmp_path):
    with serving() as site:
        monkeypatch.setenv("EVOLVELAB_MIRROR", site.url)
        monkeypatch.setenv("EVOLVELAB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "*")
        yield site


@pytest.fixture
def quiz(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "rows.jsonl").write_bytes(ROW)
    source = {"host": "github", "repository": "acme/quiz", "revision": "abc123", "paths": ["data"]}
    fields = {"kind": "web", "layout": "taskcraft", "file": "data/rows.jsonl", "scorer": "judge"}
    path = tmp_path / "quiz.yaml"
    path.write_text(yaml.safe_dump({**fields, "source": {**source, "sha256": content_digest(tmp_path, ["data"])}}))
    return str(path)


def cached(tmp_path):
    return [path.name for path in (tmp_path / "cache" / "data").rglob("*") if path.suffix != ".lock"]


def test_only_the_named_files_are_fetched_and_only_once(cli, mirror, quiz, tmp_path):
    mirror.put(ARCHIVE, status=302, location=mirror.put("/moved", GOOD))
    assert cli("fetch", quiz).out.startswith("Fetched and verified")
    assert cached(tmp_path)[1:] == ["data", "rows.jsonl"]
    assert [task.query for task in read_manifest(quiz).open(None).tasks()] == ["Why?"]
    assert json.loads(cli("fetch", quiz, "--json").out)["downloaded"] is False
    assert len(mirror.requests) == 2


def test_a_damaged_copy_is_replaced(cli, mirror, quiz):
    mirror.put(ARCHIVE, GOOD)
    cli("fetch", quiz)
    (file := data_folder(read_manifest(quiz), None) / "data" / "rows.jsonl").write_text("edited")
    assert cli("fetch", quiz).status == 0
    assert file.read_bytes() == ROW


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"body": archive({"data/rows.jsonl": b"other"})}, "the manifest expects"),
        ({"body": archive({"README": b"x"})}, "it lacks data"),
        ({"body": archive({"data/rows.jsonl": ROW, "data/../../../out": b"x"})}, "points outside"),
        ({"body": GOOD[:60]}, "not sound"),
        ({"body": "<html>Sign in</html>"}, "not sound"),
        ({"body": GOOD[:60], "content_length": len(GOOD)}, "Cannot download"),
        ({"body": lambda out: None}, "Cannot download"),
        ({"status": 404}, "HTTP 404"),
    ],
)
def test_a_wrong_download_leaves_nothing(cli, mirror, quiz, tmp_path, reply, message):
    mirror.put(ARCHIVE, **reply)
    finished = cli("fetch", quiz)
    assert finished.status == 2
    assert message in finished.err
    assert "--data" in finished.err
    assert cached(tmp_path) == []


def test_an_interrupted_download_leaves_nothing(mirror, quiz, tmp_path):
    def interrupt(what, done, total):
        assert 0 < done <= total == len(GOOD)
        raise KeyboardInterrupt

    mirror.put(ARCHIVE, GOOD)
    with pytest.raises(KeyboardInterrupt):
        fetch_data(read_manifest(quiz), interrupt)
    assert cached(tmp_path) == []


def test_unpinned_data_is_not_called_verified(cli, mirror):
    with pytest.raises(InputError, match="evolvelab fetch taskcraft"):
        read_manifest("taskcraft").open(None)
    mirror.put("/datasets/PersonalAILab/TaskCraft/resolve/main/pure_qa.jsonl", ROW)
    finished = cli("fetch", "taskcraft")
    assert finished.out.startswith("Fetched: ")
    assert "No commit" in finished.err
    assert "not verified" in finished.err
    assert len(read_manifest("taskcraft").open(None).tasks()) == 1


def test_gated_and_generated_benchmarks_download_nothing(cli, mirror):
    gated, generated = cli("fetch", "gaia"), cli("fetch", "textworld")
    assert (gated.status, generated.status, mirror.requests) == (2, 0, [])
    assert "Accept its terms" in gated.err
    assert "Nothing to fetch" in generated.out


def test_a_cache_that_cannot_be_written_is_named(cli, quiz, monkeypatch):
    monkeypatch.setenv("EVOLVELAB_CACHE", quiz)
    assert "Set EVOLVELAB_CACHE" in cli("fetch", quiz).err


def test_data_must_be_a_folder(quiz, tmp_path):
    with pytest.raises(InputError, match="no such folder"):
        data_folder(read_manifest(quiz), tmp_path / "absent")


@pytest.mark.parametrize("path", ["../up", "/top", "a\\..\\..\\up", "."])
def test_a_source_names_only_paths_inside_its_repository(quiz, path):
    with pytest.raises(InputError, match="not a path inside"):
        read_manifest(quiz, {"source": {"host": "github", "repository": "acme/quiz", "paths": [path]}})


def test_data_may_be_the_parent_folder_of_several_data_sets(tmp_path):
    for name in ("snips", "WorkBench"):
        (tmp_path / name).mkdir()
    assert data_folder(read_manifest("snips"), tmp_path) == tmp_path / "snips"
    assert data_folder(read_manifest("workbench"), tmp_path).samefile(tmp_path / "WorkBench")
    assert data_folder(read_manifest("snips"), tmp_path / "snips") == tmp_path / "snips"
