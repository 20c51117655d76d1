import pytest

from evolvelab import InputError
from evolvelab.core.plugins import load_object


def test_a_file_inside_a_package_can_import_relatively(tmp_path):
    package = tmp_path / "shop_app"
    package.mkdir()
    for name, source in {"__init__": "", "prices": "PEN = 3", "agent": "from .prices import PEN"}.items():
        (package / f"{name}.py").write_text(source)
    assert load_object(f"{package}/agent.py:PEN") == 3


def test_an_edit_of_the_same_length_is_seen_at_once(tmp_path):
    for value in (1, 2):
        (tmp_path / "own.py").write_text(f"VALUE = {value}")
        assert load_object(f"{tmp_path}/own.py:VALUE") == value


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import sys\nsys.exit(2)", "line 2.*__main__"),
        ("x = 1\ndef (", "SyntaxError.*line 2"),
        ("def solved(): ...", "Did you mean 'solved'"),
    ],
)
def test_a_file_that_cannot_give_the_object_is_bad_input(tmp_path, source, message):
    (tmp_path / "own.py").write_text(source)
    with pytest.raises(InputError, match=message):
        load_object(f"{tmp_path}/own.py:solve")
