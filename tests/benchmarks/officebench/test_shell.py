import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evolvelab.benchmarks.officebench.commands import COMMANDS
from evolvelab.core.errors import Refused

FILES = {"testbed/data/a b.txt": b"One\ntwo\n", "testbed/data/c.bin": b"\xff\xfe", "reference/key.txt": b"secret"}


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("ls -la /testbed", "calendar/\ndata/\nemails/"),
        ("cat 'a b.txt' a\\ b.txt", "One\ntwo\nOne\ntwo"),
        ("grep -i one *.txt", "One"),
        ("echo '>' \"a;b\" $5 '*'", "> a;b $5 *"),
        ("echo a>n; echo -e 'b\\nc' >> n && cat n", "a\nb\nc"),
        (
            "cat none 2>/dev/null || echo next",
            "cat: There is no file /testbed/data/none. Your files are in /testbed/data.\nnext",
        ),
        ("mkdir -p x/y && cp *.txt x/y/ && cp -r x z && mv z w && ls -R w", "y/\ny/a b.txt"),
        ("touch k.md; mkdir d; mv k.md d; find . -name '*.md' -type f", "/testbed/data/d/k.md"),
        ("mkdir d e; rmdir e; rm -rf d c.bin none; ls", "a b.txt"),
        ("cd ../../../..; pwd; ls", "/\ntestbed/"),
    ],
)
def test_file_commands(episode, command, output):
    do = episode(files=FILES)
    do.shell("cd testbed/data")
    assert do.shell(command) == output


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("python3 -V", "command not found"),
        ("touch made; ls | sort", r"\| is not available"),
        ("echo $(pwd)", "not available"),
        ("echo 'open", "unmatched"),
        ("cp --link a b", "option --link"),
        ("cat none && touch made", "no file"),
        ("cat /testbed/data/c.bin", "not a readable text file"),
        ("cp -r /testbed /testbed/data", "into itself"),
        ("mv /testbed/data/c.bin /testbed/none/", "Not a directory"),
        ("echo a > /none/made", "^echo: /none/made: No such file or directory$"),
        ("rm -r /testbed/..", "cannot be removed"),
        ("cat ../original/reference/key.txt", "no file /original"),
    ],
)
def test_refusals_say_why(episode, command, reason):
    do = episode(files=FILES)
    with pytest.raises(Refused, match=reason):
        do.shell(command)
    assert do.shell("ls /") == "testbed/"


def test_files_outside_the_episode_are_out_of_reach(episode, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("mine")
    do = episode()
    for path in (outside, "../../outside.txt", "/testbed/../../../outside.*"):
        for command in (f"cat {path}", f"cp {path} /testbed", f"mv {path} /testbed", f"rm {path}"):
            with pytest.raises(Refused):
                do.shell(command)
    do.shell("echo changed > ../../outside.txt")
    do("word.create_new_file", file_path="../../outside.txt")
    assert outside.read_text() == "mine"
    do.environment.close()
    assert list(tmp_path.iterdir()) == [outside]


def test_copies_cannot_fill_the_disk(episode, monkeypatch):
    monkeypatch.setattr("evolvelab.benchmarks.officebench.desk.MAX_ENTRIES", 50)
    with pytest.raises(Refused, match="No space left"):
        episode().shell(" && ".join(f"cp -r /testbed /copy && mv /copy /testbed/{n}" for n in range(10)))


WORDS = st.sampled_from(
    ["/", "..", ".", "*", "**/x[", "''", "'", ">", ">>", "-r", "-p", "x", "x/", "testbed", "y" * 300]
)
LINES = st.builds(
    lambda name, words: " ".join([name, *words]), st.sampled_from(list(COMMANDS)), st.lists(WORDS, max_size=4)
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(LINES, min_size=5, max_size=20))
def test_any_command_works_or_is_refused_and_never_shows_the_real_folder(episode, tmp_path, lines):
    do = episode(files=FILES)
    for line in lines:
        try:
            output = do.shell(line)
        except Refused as refusal:
            output = str(refusal)
        assert "evolvelab-office" not in output
    assert do.passes() in (True, False)
    do.environment.close()
    assert not list(tmp_path.iterdir())
