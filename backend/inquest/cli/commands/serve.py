"""The commands that run a server: `serve`, `worker`, `migrate` and `openapi`."""

import json
from typing import Annotated

import typer

from inquest.cli.flags import ConfigFile, SourceFlags, with_source_flags


def register(app: typer.Typer) -> None:
    app.command()(serve)
    app.command()(worker)
    app.command()(migrate)
    app.command()(openapi)


@with_source_flags
def serve(
    sources: SourceFlags,
    host: Annotated[str, typer.Option(metavar="H", help="Any address but loopback needs sign-in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535)] = 8000,
    work: Annotated[bool, typer.Option(help="Run investigations here, or leave them to `inquest worker`.")] = True,
) -> None:
    """Serve the web app and the HTTP API."""
    from inquest.api.server import serve as serve_http
    from inquest.cli.process import log_as_json
    from inquest.service.context import open_context
    from inquest.service.inputs import check_project, parse_window

    config, project = sources.load()
    if work:
        check_project(project)
    parse_window(project, sources.since, sources.until)
    with open_context(config) as context:
        context.default_since, context.default_until = sources.since, sources.until
        log_as_json()
        serve_http(context, host, port, take_work=work, on_listening=lambda url: typer.echo(f"Inquest is at {url}"))


@with_source_flags
def worker(
    sources: SourceFlags,
    health_port: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=65535, help="Answer on loopback while the store can be reached."),
    ] = None,
) -> None:
    """Run the investigations that servers queue."""
    from inquest.cli.process import log_as_json, stop_request
    from inquest.service.context import open_context
    from inquest.service.workers import working

    config, _ = sources.load()
    with open_context(config) as context:
        log_as_json()
        stop = stop_request()
        if health_port:
            from inquest.api.metrics import serve_worker_metrics

            serve_worker_metrics(context, health_port)
        with working(context):
            typer.echo(f"Working on {context.database.location}")
            stop.wait()


def migrate(config: ConfigFile = None) -> None:
    """Bring the store's schema up to date. Every other command does so too."""
    from inquest.service.context import open_context
    from inquest.settings.config import load_config

    with open_context(load_config(config)) as context:
        typer.echo(f"{context.database.location} is up to date.")


def openapi() -> None:
    """Print the HTTP API's OpenAPI document."""
    from inquest.api.app import create_api

    typer.echo(json.dumps(create_api().openapi(), indent=2, sort_keys=True))
