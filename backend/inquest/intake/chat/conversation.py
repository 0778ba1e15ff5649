"""Does what one message asks for. Doing it twice, as after a crash, has the effect of once."""

import re

from sqlalchemy import select

from inquest.domain.access import ForbiddenError, LimitError, User
from inquest.domain.errors import BadInputError
from inquest.intake.chat.platform import Message, Platform, Reply, Vote
from inquest.service import decisions, investigations, postmortems
from inquest.service.context import Context
from inquest.service.inputs import describe_incident
from inquest.service.projects import choose_project
from inquest.store.tables.chat import ChatThreadRow

_POSTMORTEM = r"(?:post[ -]?mortem|incident report|write-?up)\b(?: please\b| pls\b)?"
_ASKING = r"(?:(?:hey|hi|please|pls|can|could|you|we|i|me|us|need|write|draft|create|make|do|up|an?|the),? ){0,8}"
_ASKS_FOR_POSTMORTEM = re.compile(
    rf"(?i)^\W*{_ASKING}{_POSTMORTEM}(?: for\b| on\b| of\b)?[\s:,-]*"
    rf"|^\W*(?:[\w']+,? ){{1,7}}?(?:an? {_POSTMORTEM} (?:for|on|of)\b|{_POSTMORTEM}:)\s*"
    rf"|[,.;\n-] ?{_ASKING}{_POSTMORTEM}(?: (?:for|on) (?:it|this|that))?(?:,? please)?\W*$"
)
_FEWEST_WORDS_OF_AN_ACCOUNT = 3
_SMALL_TALK = re.compile(
    r"(?i)(?::\w+:|\+1|\W|\b(?:thanks?|you|thx|ty|ok(?:ay)?|ack|nice|great|cool|on it|looking)\b)*+"
)
_HELP = (
    "Mention me with what you see, and I will investigate; a reply in that thread is a hint. For a postmortem, write"
    " “postmortem:” and then what failed, from when, why, and what fixed it."
)


def respond(context: Context, platform: Platform, message: Message) -> Reply | None:
    project = platform.projects[message.channel]
    role = "approver" if message.sender in platform.approvers else "responder"
    user = User.model_validate(
        {"name": f"{platform.name}:{message.sender}", "roles": {project: role}, "signed_in": True}
    )
    try:
        if message.vote:
            return _decide(context, user, message.vote)
        return _answer(context, platform, user, message)
    except (BadInputError, ForbiddenError, LimitError) as error:
        return Reply("I could not do that.", str(error))


def work_in_thread(context: Context, platform: Platform, message: Message) -> ChatThreadRow | None:
    """The newest that this message's thread had started by then. Earlier talk, read again, is no hint."""
    query = select(ChatThreadRow).where(ChatThreadRow.created_at <= message.sent)
    query = query.order_by(ChatThreadRow.created_at.desc())
    with context.database.read() as session:
        return session.scalar(query.filter_by(platform=platform.name, channel=message.channel, thread=message.thread))


def _decide(context: Context, user: User, vote: Vote) -> Reply:
    if "approver" not in user.roles.values():
        raise ForbiddenError("Only the users listed under chat.slack.approvers may approve or reject; ask one of them.")
    decisions.decide(context, user, vote.investigation, approved=vote.approved, digest=vote.digest)
    return Reply("Approved; carrying it out." if vote.approved else "Rejected.", f"By {user.name}")


def _answer(context: Context, platform: Platform, user: User, message: Message) -> Reply | None:
    key, text = f"{platform.name}:{message.id}", message.text.strip()
    asks_for_postmortem = _ASKS_FOR_POSTMORTEM.search(text) if message.mentions_bot else None
    running = work_in_thread(context, platform, message)
    if asks_for_postmortem:
        text = text[: asks_for_postmortem.start()] + text[asks_for_postmortem.end() :]
    is_too_short = asks_for_postmortem and len(text.split()) < _FEWEST_WORDS_OF_AN_ACCOUNT
    if message.mentions_bot and (is_too_short or text.lower().strip("?! ") in ("", "help")):
        return Reply(_HELP)
    if running and not asks_for_postmortem and running.started_by != message.id:
        return _hint(context, user, running.investigation_id, message, key)
    if not message.mentions_bot:
        return None
    project = choose_project(context, user, platform.projects[message.channel], "responder")
    if asks_for_postmortem:
        started = postmortems.start(context, user, text, project, key=key)
        lead, link = "On it. I will investigate blind, and then check your account.", postmortems.link(context, started)
    else:
        started = investigations.start(context, user, describe_incident(text, project), project, key=key)
        lead, link = "On it. Reply here to give me a hint.", context.link(started)
    with context.database.write() as session:
        place = {"platform": platform.name, "channel": message.channel, "thread": message.thread}
        session.merge(ChatThreadRow(investigation_id=started, started_by=message.id, created_at=message.sent, **place))
    return Reply(lead, links=(link,) if link else ())


def _hint(context: Context, user: User, investigation_id: str, message: Message, key: str) -> Reply | None:
    if postmortems.find(context, investigation_id):
        # Talk in a postmortem's thread would tell the blind investigation the story.
        link = postmortems.link(context, investigation_id)
        reply = Reply("A postmortem takes no hints; edit it in the web app.", links=(link,) if link else ())
        return reply if message.mentions_bot else None
    if _SMALL_TALK.fullmatch(message.text):
        # A hint reopens the investigation and voids its offer, which a "thanks" must not.
        return None
    investigations.hint(context, user, investigation_id, message.text, key)
    return Reply("Testing that as a hint.")
