"""Writes to the terminal. Text from logs, commits or a model never controls it."""

import re
import sys

import typer

from inquest.domain.base import Model

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROL_CHARACTERS.sub("\ufffd", text.replace("\r\n", "\n"))


def print_json(value: Model) -> None:
    typer.echo(value.model_dump_json(indent=2, ensure_ascii=True))


def print_markdown(text: str) -> None:
    """Styled on a terminal, and as it is in a pipe or a file."""
    if sys.stdout.isatty():
        from rich.console import Console
        from rich.markdown import Markdown

        console = Console()
        console.print(
            Markdown(printable(text), hyperlinks=False, code_theme="ansi_dark"), width=min(console.width, 120)
        )
    else:
        typer.echo(printable(text).encode(errors="replace"))
