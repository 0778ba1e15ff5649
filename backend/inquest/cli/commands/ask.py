"""`inquest ask`: a conversation about operational data."""

from pathlib import Path
from typing import Annotated

import typer

from inquest.cli.flags import AsJson, ConfigFile


def register(app: typer.Typer) -> None:
    app.command()(ask)


def ask(
    questions: Annotated[
        list[str], typer.Argument(metavar="QUESTION...", help="The turns of one conversation, each in quotes.")
    ],
    data: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A CSV, Parquet or xlsx file. Repeatable.")
    ] = None,
    docs: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Playbooks and schema notes. Repeatable.")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="The zone in which days and hours are meant.")
    ] = None,
    project: Annotated[str | None, typer.Option(metavar="NAME", help="A project of inquest.toml.")] = None,
    config: ConfigFile = None,
    sql: Annotated[bool, typer.Option("--sql/--no-sql", help="Show the queries behind each answer.")] = True,
    as_json: AsJson = False,
) -> None:
    """Ask about a table: how something did, why, and what a term means."""
    from inquest.ask.conversation import take_turn
    from inquest.ask.dataset import open_dataset
    from inquest.cli.terminal import print_json, print_markdown
    from inquest.domain.ask import Transcript
    from inquest.reports.turns import render_turn
    from inquest.service.ask import checked_question
    from inquest.settings.config import load_config

    questions = [checked_question(question) for question in questions]
    settings = load_config(config)
    chosen = settings.project(project).model_copy(deep=True)
    chosen.ask.data, chosen.ask.docs = data or chosen.ask.data, docs or chosen.ask.docs
    chosen.timezone = timezone or chosen.timezone
    dataset, transcript = open_dataset(chosen), Transcript(turns=[])
    for question in questions:
        turn, _ = take_turn(settings, chosen, dataset, list(transcript.turns), question)
        transcript.turns.append(turn)
        if not as_json:
            print_markdown(render_turn(turn, with_sql=sql))
    if as_json:
        print_json(transcript)
