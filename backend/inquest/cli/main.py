"""The `inquest` command. Each module of `commands` adds its own, and imports what is heavy only when it runs."""

import atexit
import errno
import gc
import logging
import os
import sys
from typing import Annotated, NoReturn

import typer

from inquest.domain.discovery import modules_of
from inquest.domain.errors import BadInputError, InquestError
from inquest.domain.masking import mask

_LISTED_FIRST = ("investigate", "show", "serve")


def main() -> NoReturn:
    # NumPy would start a thread for each core, and they spin although nothing here multiplies large matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # By default the collector keeps rescanning the imported modules and each batch of log lines, and again on exit.
    gc.set_threshold(50_000, 20, 20)
    atexit.register(gc.freeze)
    try:
        status = _build_app()(prog_name="inquest", args=sys.argv[1:] or ["--help"], standalone_mode=False)
    except typer.TyperException as error:
        problem = getattr(error, "format_message", error.__str__)()
        _fail(f"{problem} See --help." if problem.endswith("?") else f"{problem.rstrip('.')}; see --help.", 2)
    except (typer.Abort, KeyboardInterrupt):
        _fail("Interrupted.", 1)
    except InquestError as error:
        _fail(str(error), 2 if isinstance(error, BadInputError) else 1)
    except Exception as error:
        if os.environ.get("INQUEST_DEBUG"):
            raise
        _fail(_explain(error), 1)
    sys.exit(status if isinstance(status, int) else 0)


def _build_app() -> typer.Typer:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_prepare)
    for module in modules_of("inquest.cli.commands"):
        module.register(app)
    for command in app.registered_commands:
        # Left to itself, the list of commands cuts each summary off at the end of its line.
        command.short_help = (command.callback.__doc__ or "").partition("\n")[0]
    app.registered_commands.sort(key=lambda command: getattr(command.callback, "__name__", "") not in _LISTED_FIRST)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"inquest {version('inquest-rca')}")
        raise typer.Exit


def _prepare(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Investigate a production incident, and prove what is said about it."""
    if os.environ.get("INQUEST_DEBUG"):
        logging.basicConfig(level=logging.INFO)
        logging.getLogger("inquest").setLevel(logging.DEBUG)
    else:
        # Without a handler, Python prints the warnings and tracebacks that libraries log.
        logging.getLogger().addHandler(logging.NullHandler())


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full; free some space and run the command again."
    return f"Unexpected {type(error).__name__}: {error}; set INQUEST_DEBUG=1 to see the traceback."


def _fail(message: str, status: int) -> NoReturn:
    typer.echo(f"inquest: {' '.join(mask(message).splitlines())}", err=True)
    sys.exit(status)
