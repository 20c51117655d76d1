import pytest

from evolvelab import InputError
from evolvelab.core.files import read_yaml


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "f.yaml").write_bytes(text.encode(encoding))
        return read_yaml(tmp_path / "f.yaml")

    return read


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_yaml_is_read_as_editors_and_chats_leave_it(read, encoding):
    assert read("```yaml\r\nname:\xa0Café\r\nk: 3\r\n```\r\n", encoding) == {"name": "Café", "k": 3}


def test_values_that_yaml_would_reinterpret_stay_as_typed(read):
    assert read("a: [no, 010, 1:30, 2024-01-02, true, 10, -0.5]")["a"] == [
        "no",
        "010",
        "1:30",
        "2024-01-02",
        True,
        10,
        -0.5,
    ]


def test_a_repeated_key_is_refused_but_a_merged_one_may_be_overridden(read):
    with pytest.raises(InputError, match=r"line 3.*'k' is already set on line 2"):
        read("bank:\n  k: 1\n  k: 2\n")
    assert read("a: &base {k: 1}\nb: {<<: *base, k: 2}")["b"] == {"k": 2}


def test_tabs_are_named(read):
    with pytest.raises(InputError, match=r"line 2.*spaces in place of tabs"):
        read("bank:\n\tk: 1\n")
