"""`inquest search`, `index`, `confirm` and `note`."""

import textwrap
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from inquest.cli.flags import AsJson, ConfigFile, InvestigationId, SourceFlags, with_source_flags
from inquest.domain.errors import BadInputError, SourceError

if TYPE_CHECKING:
    from inquest.domain.incident import Gap


def register(app: typer.Typer) -> None:
    for command in (search, index, confirm, note):
        app.command()(command)


@with_source_flags
def search(
    query: Annotated[str, typer.Argument(metavar="QUERY")], sources: SourceFlags, as_json: AsJson = False
) -> None:
    """Search docs, code, issues, past incidents and notes."""
    from inquest.cli.terminal import print_json, printable
    from inquest.domain.incident import Gap
    from inquest.knowledge.embedders import load_embedder
    from inquest.knowledge.search import WORDS_ONLY, embedding_model
    from inquest.service import knowledge
    from inquest.service.context import local_user, open_context
    from inquest.service.inputs import check_project

    config, project = sources.load()
    check_project(project)
    with open_context(config) as context:
        if embedding_model(context.database):
            with suppress(SourceError):
                load_embedder(config)
        result = knowledge.search(context, local_user(), project, query)
    if result.method != "hybrid" and all(gap.what != WORDS_ONLY for gap in result.gaps):
        result.gaps.append(
            Gap(what=WORDS_ONLY, why="Run `inquest index` with the same flags to search by meaning too.")
        )
    _warn(result.gaps)
    if as_json:
        print_json(result)
        return
    shown = [f"{p.citation}  {p.title}\n{textwrap.indent(p.text, '    ')}" for p in result.passages[:5]]
    typer.echo(printable("\n\n".join(shown) or "No passage matches."))


@with_source_flags
def index(sources: SourceFlags) -> None:
    """Bring the search index up to date. The first time, this downloads the embedding model."""
    from inquest.service import knowledge
    from inquest.service.context import open_context
    from inquest.service.inputs import check_project

    config, project = sources.load()
    check_project(project)
    typer.echo("Indexing. If you stop it, it goes on from there next time.", err=True)
    with open_context(config) as context:
        indexed = knowledge.index(context, [project] if sources.project else config.projects.values())
    _warn(indexed.gaps)
    typer.echo(f"Indexed. Passages newly embedded: {indexed.embedded:,}.")


def confirm(
    investigation_id: InvestigationId,
    cause: Annotated[str | None, typer.Option(metavar="TEXT", help="The true cause, if it was another.")] = None,
    fix: Annotated[str | None, typer.Option(metavar="TEXT", help="What cured it.")] = None,
    wrong: Annotated[bool, typer.Option("--wrong", help="Reject the cause, so that it is never recalled.")] = False,
    config: ConfigFile = None,
) -> None:
    """Confirm, correct or reject an investigation's cause, for later ones to rely on."""
    from inquest.cli.terminal import printable
    from inquest.service import memory
    from inquest.service.context import local_user, open_context
    from inquest.settings.config import load_config

    if wrong and (cause or fix):
        raise BadInputError("--wrong rejects the cause and --cause or --fix corrects it; pass one or the other.")
    with open_context(load_config(config)) as context:
        if wrong:
            entry = memory.reject(context, local_user(), investigation_id)
        else:
            entry = memory.confirm(context, local_user(), investigation_id, cause, fix)
    typer.echo(printable(f"{entry.review.capitalize()}: {entry.cause}"))


def note(
    text: Annotated[str, typer.Argument(metavar="TEXT")],
    service: Annotated[str | None, typer.Option(metavar="NAME", help="The one service that it is about.")] = None,
    project: Annotated[str | None, typer.Option(metavar="NAME", help="The first if omitted.")] = None,
    config: ConfigFile = None,
) -> None:
    """Keep a note, such as "CPU is high at 21:00 because of the campaign", for later investigations to cite."""
    from inquest.service import notes
    from inquest.service.context import local_user, open_context
    from inquest.settings.config import load_config

    with open_context(load_config(config)) as context:
        notes.add(context, local_user(), project, text, service)
    typer.echo("Noted.")


def _warn(gaps: "list[Gap]") -> None:
    from inquest.cli.terminal import printable

    for gap in gaps:
        typer.echo(printable(f"{gap.what}: {gap.why}"), err=True)
