import pytest
from dateutil import parser


@pytest.mark.parametrize("text", ["1: test", "12: unknown"])
def test_free_text_is_a_value_error(text):
    with pytest.raises(ValueError):  # noqa: PT011
        parser.parse(text)


def test_fractions_of_a_minute():
    assert parser.parse("2018-01-02 10:30.5").second == 30
