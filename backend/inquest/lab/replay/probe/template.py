"""The longer fixed parts of tests."""

from pathlib import Path
from string import Template


def template(name: str, **values: object) -> str:
    text = (Path(__file__).parent / "templates" / f"{name}.txt").read_text(encoding="utf-8")
    return Template(text).substitute(values).rstrip()
