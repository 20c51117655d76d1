import pytest

from evolvelab.views import wording


@pytest.mark.parametrize(
    ("usd", "text"), [(None, "unknown"), (0, "$0.00"), (1234.5, "$1,234.50"), (0.0123, "$0.012"), (4.2e-5, "$0.000042")]
)
def test_a_small_price_is_not_free_and_no_price_is_unknown(usd, text):
    assert wording.dollars(usd) == text


def test_gains_are_signed_points_and_zero_has_no_sign():
    assert wording.gain(0.123, (-0.001, 0.27)) == "+12 (0 to +27)"
    assert wording.points(-0.08) == "-8"


def test_counts_durations_and_names_are_short():
    assert [wording.count(amount, "task") for amount in (1, 1200)] == ["1 task", "1,200 tasks"]
    assert list(map(wording.duration, (0.42, 59.7, 3725))) == ["0.4 s", "1 min 0 s", "1 h 2 min"]
    assert wording.model_name("local:/models/small.gguf") == wording.model_name("openai/small") == "small"
    assert wording.shorten("abcdef", 4) == "abc…"
