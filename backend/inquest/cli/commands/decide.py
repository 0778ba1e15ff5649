"""`inquest approve` and `inquest reject`."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inquest.cli.flags import ConfigFile, InvestigationId
from inquest.domain.errors import ConflictError, InquestError

if TYPE_CHECKING:
    from inquest.domain.actions import Offer

Digest = Annotated[
    str | None, typer.Option(metavar="SHA256", help="Decide only if this is the content on offer, and do not ask.")
]

_EFFECTS = {
    "pull_request": "Open this draft pull request",
    "branch": "Create this branch",
    "command": "Run this command",
}


def register(app: typer.Typer) -> None:
    app.command()(approve)
    app.command()(reject)


def approve(investigation_id: InvestigationId, digest: Digest = None, config: ConfigFile = None) -> None:
    """Show the patch or command on offer, and carry it out."""
    _decide(investigation_id, True, digest, config)


def reject(investigation_id: InvestigationId, digest: Digest = None, config: ConfigFile = None) -> None:
    """Decline the patch or command on offer."""
    _decide(investigation_id, False, digest, config)


def _decide(investigation_id: str, approved: bool, digest: str | None, config: Path | None) -> None:
    from inquest.cli.running import execute_here
    from inquest.cli.terminal import printable
    from inquest.service import decisions, investigations, ownership
    from inquest.service.context import local_user, open_context
    from inquest.settings.config import load_config

    with open_context(load_config(config)) as context:
        ownership.requeue_abandoned(context)
        investigation = investigations.get(context, investigation_id)
        offer = investigation.report.offer if investigation.report else None
        if offer is None:
            raise ConflictError(f"Investigation {investigation_id} offers no patch or command; see `inquest show`.")
        if approved and digest is None and investigation.status == "awaiting_approval":
            typer.echo(printable(_describe(offer)))
            if sys.stdin.isatty():
                typer.confirm(f"{_EFFECTS[offer.kind]}?", abort=True)
        owner = ownership.new_owner()
        decisions.decide(
            context, local_user(), investigation_id, approved=approved, digest=digest or offer.digest, owner=owner
        )
        if investigation.status != "done":
            investigation = execute_here(context, investigation_id, owner, after=investigation.last_event)
    action = investigation.action
    if action and not action.succeeded:
        typer.echo(printable(action.output), nl=bool(action.output))
        raise InquestError(printable(action.summary) + ("" if action.is_final else " It is still on offer."))
    lines = [action.summary, action.url, action.output] if action else ["Rejected. Nothing was changed."]
    typer.echo(printable("\n".join(filter(None, lines))))


def _describe(offer: "Offer") -> str:
    facts = {"Repository": offer.repository, "Branch": offer.base_branch, "Base": offer.base, "Digest": offer.digest}
    binding = "\n".join(f"{name} {value}" for name, value in facts.items() if value)
    parts = [offer.title, offer.body, offer.patch or shlex.join(offer.command), binding]
    return "\n\n".join(part.strip("\n") for part in parts if part)
