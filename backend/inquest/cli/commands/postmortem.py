"""`inquest postmortem`."""

from typing import Annotated

import typer

from inquest.cli.flags import AsJson, SourceFlags, with_source_flags


def register(app: typer.Typer) -> None:
    app.command()(postmortem)


@with_source_flags
def postmortem(
    account: Annotated[str, typer.Argument(metavar="ACCOUNT", help="What failed and when, why, and what fixed it.")],
    sources: SourceFlags,
    as_json: AsJson = False,
) -> None:
    """Check your story of an incident against the data, and write it up."""
    from inquest.service.inputs import check_project, checked_text, parse_window

    config, project = sources.load()
    check_project(project)
    account, window = checked_text(account, "account"), parse_window(project, sources.since, sources.until)

    from inquest.cli.running import execute_here
    from inquest.cli.terminal import print_json, print_markdown
    from inquest.domain.errors import CancelledError
    from inquest.service import ownership, postmortems
    from inquest.service.context import local_user, open_context

    with open_context(config) as context:
        owner = ownership.new_owner()
        started = postmortems.start(context, local_user(), account, project, window=window, owner=owner)
        typer.echo(f"Postmortem {started}: investigating without your cause or fix", err=True)
        if execute_here(context, started, owner).status == "cancelled":
            raise CancelledError("The postmortem was cancelled.")
        postmortems.complete(context, started)
        written = postmortems.get(context, started)
    if as_json:
        print_json(written)
    else:
        print_markdown(written.markdown)
    published = f"Published for review: {written.location}"
    typer.echo(f"Not published: {written.publish_error}" if written.publish_error else published, err=True)
