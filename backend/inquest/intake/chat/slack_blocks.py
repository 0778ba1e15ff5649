"""Lays a reply out for Slack. What others wrote goes only into plain text, where nothing is a mention or markup."""

import html
import shlex
from typing import Any

from inquest.domain.actions import Offer
from inquest.domain.text import clipped
from inquest.intake.chat.platform import Reply
from inquest.reports.markup import printable

_MAX_SECTION = 3000
_MAX_OFFER_SECTIONS = 3


def blocks_of(reply: Reply, mark: str) -> list[dict[str, Any]]:
    blocks = [{**_section(reply.lead), "block_id": mark}]
    if reply.details.strip():
        blocks.append(_section(reply.details))
    if reply.links:
        links = "\n".join(f"<{html.escape(link, quote=False)}>" for link in reply.links)
        blocks.append({"type": "section", "text": {"type": "mrkdwn", "text": links, "verbatim": True}})
    return blocks + (_offer(reply.investigation, reply.offer) if reply.offer else [])


def _offer(investigation: str, offer: Offer) -> list[dict[str, Any]]:
    """No one is asked to approve what the message does not show in full."""
    content = f"On offer: {offer.title}\n{shlex.join(offer.command) or offer.patch}"
    parts = [""]
    for line in content.splitlines(keepends=True):
        if parts[-1] and len(_escaped(parts[-1] + line)) > _MAX_SECTION:
            parts.append("")
        parts[-1] += line
    if len(parts) > _MAX_OFFER_SECTIONS or any(len(_escaped(part)) > _MAX_SECTION for part in parts):
        return [_section(f"On offer: {offer.title}\nIt is too long to show here; review and approve it at the link.")]
    buttons = [
        {"type": "button", "action_id": name.lower(), "text": _text(name), "value": f"{investigation}:{offer.digest}"}
        for name in ("Approve", "Reject")
    ]
    return [*map(_section, parts), {"type": "actions", "elements": buttons}]


def _section(text: str) -> dict[str, Any]:
    return {"type": "section", "text": _text(text)}


def _text(text: str) -> dict[str, Any]:
    escaped = _escaped(text)
    shown = clipped(escaped, _MAX_SECTION)
    return {"type": "plain_text", "text": shown, "emoji": False}


def _escaped(text: str) -> str:
    return html.escape(printable(text), quote=False)
