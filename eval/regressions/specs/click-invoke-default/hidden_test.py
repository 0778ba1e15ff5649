import datetime

import click
import pytest


def invoke(option, **given):
    @click.command()
    @click.option("--value", **option)
    def inner(value):
        return value

    @click.command()
    @click.pass_context
    def outer(ctx):
        return ctx.invoke(inner, **given)

    return outer.main([], standalone_mode=False)


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ({"type": int, "default": "15"}, 15),
        ({"type": float, "default": lambda: "0.5"}, 0.5),
        ({"type": click.DateTime(), "default": "2021-03-04"}, datetime.datetime(2021, 3, 4)),  # noqa: DTZ001
        ({"type": int, "multiple": True, "default": ["1", "2"]}, (1, 2)),
        ({"type": int}, None),
    ],
)
def test_defaults_have_the_declared_type(option, expected):
    assert invoke(option) == expected


def test_given_values_are_left_alone():
    assert invoke({"type": int, "default": "1"}, value="7") == "7"
