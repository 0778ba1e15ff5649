"""`inquest token`: run where the store is, by whoever operates the server."""

from datetime import timedelta
from typing import Annotated

import typer

from inquest.cli.flags import ConfigFile
from inquest.domain.errors import BadInputError


def register(app: typer.Typer) -> None:
    tokens = typer.Typer(help="Create, list and revoke API tokens.", rich_markup_mode=None)
    tokens.command()(create)
    tokens.command("list")(list_tokens)
    tokens.command()(revoke)
    app.add_typer(tokens, name="token")


def create(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Who holds it, as the audit log will say.")],
    role: Annotated[
        list[str] | None,
        typer.Option(metavar="[PROJECT=]ROLE", help="viewer (the default), responder or approver. Repeatable."),
    ] = None,
    days: Annotated[int | None, typer.Option(min=1, max=3650, help="When it expires. Never if omitted.")] = None,
    config: ConfigFile = None,
) -> None:
    """Print a new token. It cannot be shown again."""
    from pydantic import ValidationError

    from inquest.domain.access import EVERY_PROJECT, User
    from inquest.service import tokens
    from inquest.service.context import local_user, open_context
    from inquest.service.inputs import checked_text
    from inquest.settings.config import load_config

    grants = [grant.rpartition("=") for grant in role or ["viewer"]]
    roles = {project or EVERY_PROJECT: granted for project, _, granted in grants}
    try:
        holder = User.model_validate({"name": checked_text(name, "name"), "roles": roles})
    except ValidationError as error:
        raise BadInputError(
            f"There is no role {error.errors()[0]['input']!r}; use viewer, responder or approver."
        ) from error
    settings = load_config(config)
    # With no project in sight, the servers' file may be elsewhere.
    for project in sorted(roles.keys() - {EVERY_PROJECT}) if settings.projects else ():
        settings.project(project)
    with open_context(settings) as context:
        typer.echo(tokens.issue(context, holder, local_user().name, timedelta(days=days) if days else None))


def list_tokens(config: ConfigFile = None) -> None:
    """List the tokens and browser sessions that are valid."""
    from inquest.cli.terminal import printable
    from inquest.service import tokens
    from inquest.service.context import open_context
    from inquest.settings.config import load_config

    with open_context(load_config(config)) as context:
        for token in tokens.valid_tokens(context):
            kind = "session" if token.is_session else "token"
            expiry = f"until {token.expires_at:%Y-%m-%d %H:%M} UTC" if token.expires_at else "no expiry"
            typer.echo(printable(f"{token.id}  {kind:7}  {token.user}  {tokens.describe_roles(token.roles)}  {expiry}"))


def revoke(
    which: Annotated[str, typer.Argument(metavar="ID|NAME", help="One token, or all that one person holds.")],
    config: ConfigFile = None,
) -> None:
    """Revoke tokens and sessions, on every server at once."""
    from inquest.service import tokens
    from inquest.service.context import local_user, open_context
    from inquest.settings.config import load_config

    with open_context(load_config(config)) as context:
        typer.echo(f"Revoked {tokens.revoke(context, which, local_user().name)}.")
