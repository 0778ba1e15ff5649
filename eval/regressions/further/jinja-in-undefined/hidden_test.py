import pytest
from jinja2 import Environment, StrictUndefined, UndefinedError


def test_nothing_is_in_an_undefined_value():
    assert Environment().from_string("{{ 1 in missing }} {{ 1 not in missing }}").render() == "False True"


def test_strict_mode_still_refuses():
    with pytest.raises(UndefinedError):
        Environment(undefined=StrictUndefined).from_string("{{ missing }}").render()
