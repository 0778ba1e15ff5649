import pyparsing
import pytest


@pytest.mark.parametrize(("text", "fits"), [("a", False), ("ab", False), ("abc", True), ("abcd", True)])
def test_minimum_length(text, fits):
    assert pyparsing.Word(pyparsing.alphas, min=3).matches(text) is fits
    assert pyparsing.Word("a", "bcd", min=3).matches(text) is fits
