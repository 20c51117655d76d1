import pytest

from evolvelab import InputError
from evolvelab.core.decoding import decode


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "São João – “coração”, 5 €"),
        ("mac_roman", "Café crème"),
        ("cp850", "Größe über"),
        ("cp1250", "Zażółć gęślą jaźń"),
        ("cp932", "日本の首都はどこですか。教えてください。"),
        ("cp949", "대한민국의 수도는 어디입니까? 알려 주세요."),
    ],
)
def test_a_legacy_code_page_is_read_and_marked_as_a_guess(encoding, text):
    decoded = decode(f"query\r\n{text}".encode(encoding), "t.csv")
    assert decoded.text == f"query\n{text}"
    assert decoded.guess


@pytest.mark.parametrize(("encoding", "text"), [("cp1251", "Да"), ("gbk", "北京")])
def test_too_little_text_to_guess_from_is_refused(encoding, text):
    with pytest.raises(InputError, match="line 2"):
        decode(f"query\n{text}".encode(encoding), "t.csv")
