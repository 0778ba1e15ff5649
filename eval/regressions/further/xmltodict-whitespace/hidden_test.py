import xmltodict


def test_text_is_stripped():
    assert xmltodict.parse("<a><b>\n x \n</b><c> </c></a>") == {"a": {"b": "x", "c": None}}


def test_stripping_can_be_switched_off():
    assert xmltodict.parse("<a> x </a>", strip_whitespace=False) == {"a": " x "}
