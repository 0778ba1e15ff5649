"""`inquest logs`: the patterns in log files, with no investigation."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from inquest.cli.flags import AsJson
from inquest.domain.errors import BadInputError


def register(app: typer.Typer) -> None:
    app.command()(logs)


def logs(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Files, folders or globs; - is standard input.")
    ],
    as_json: AsJson = False,
    records: Annotated[bool, typer.Option("--records", help="Print a JSON line for each record.")] = False,
    changes: Annotated[bool, typer.Option("--changes", help="Show what is new, surging or gone.")] = False,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="When the trouble began; implies --changes.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="When it ended; implies --changes.")] = None,
    timezone: Annotated[str | None, typer.Option(metavar="ZONE", help="The zone of times that name none.")] = None,
) -> None:
    """Show the patterns in log files."""
    from inquest.cli import log_output
    from inquest.domain.incident import Window
    from inquest.sources.times import parse_time

    start, end = (parse_time(text, timezone) if text else None for text in (since, until))
    changes = changes or bool(start or end)
    if records and (as_json or changes):
        raise BadInputError("--records goes with neither --json nor --changes; choose one.")
    with log_output.read_with_progress(paths, timezone, start) as index:
        if changes:
            output = log_output.changes(index, Window(since=start, until=end), as_json)
        elif records:
            output = log_output.records(index)
        else:
            output = log_output.templates_json(index) if as_json else log_output.templates_table(index)
        sys.stdout.buffer.writelines(f"{line}\n".encode(errors="replace") for line in output)
        sys.stdout.flush()
