"""Microsoft Teams, one way, through a Workflows webhook."""

from typing import Any
from urllib.parse import parse_qs, urlsplit

from inquest.domain.investigation import Investigation
from inquest.domain.masking import register_secret
from inquest.intake.chat.platform import Reply
from inquest.intake.chat.replies import result_of
from inquest.reports.markup import printable
from inquest.service.context import Context
from inquest.settings.chat import TeamsSettings
from inquest.settings.section import secret_from
from inquest.sources.http import HttpSource
from inquest.store.tables.chat import ChatMessageRow

# At up to six bytes a character in JSON, the card stays well below the size at which a flow silently fails.
_MAX_DETAILS = 2500


def tell_teams(context: Context, settings: TeamsSettings, investigation: Investigation) -> None:
    if settings.projects is not None and investigation.project not in settings.projects:
        return
    key = {"platform": "teams", "id": f"{investigation.id} {investigation.finished_at}"}
    with context.database.read() as session:
        is_told = session.get(ChatMessageRow, key) is not None
    if is_told or not (reply := result_of(context, investigation)):
        return
    url = secret_from(settings.webhook_env)
    parts = urlsplit(url)
    for signature in parse_qs(parts.query).get("sig", []):
        register_secret(signature)
    with HttpSource("Teams", f"{parts.scheme}://{parts.netloc}") as http:
        http.request("POST", url, body=_message(investigation.description, reply))
    with context.database.write() as session:
        session.merge(ChatMessageRow(**key, is_handled=True))


def _message(subject: str, reply: Reply) -> dict[str, Any]:
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "msteams": {"width": "full"},
        "body": [
            _literal(subject[:200], weight="Bolder"),
            _literal(reply.lead),
            *map(_literal, reply.details[:_MAX_DETAILS].splitlines()[:20]),
        ],
        "actions": [
            {"type": "Action.OpenUrl", "title": f"Open on {urlsplit(link).hostname}", "url": link}
            for link in reply.links
        ],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None, "content": card}
    return {"type": "message", "attachments": [attachment]}


def _literal(text: str, **style: str) -> dict[str, Any]:
    """Unlike a TextBlock, a TextRun is not read as Markdown."""
    run = {"type": "TextRun", "text": printable(text).replace("<", "‹").replace(">", "›"), **style}
    return {"type": "RichTextBlock", "inlines": [run]}
