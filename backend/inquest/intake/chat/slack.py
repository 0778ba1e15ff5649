"""Slack, by Socket Mode. Slack does not keep events for an app that is away, so the channels are also read."""

import hashlib
import html
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

from inquest.domain.errors import SourceError
from inquest.intake.chat.platform import MISSING_EXTRA, Message, Reply, Vote
from inquest.intake.chat.slack_blocks import blocks_of
from inquest.settings.chat import SlackSettings
from inquest.settings.section import secret_from

_THREADS_STAY_ALIVE = timedelta(days=3)
_FROM_PEOPLE = (None, "thread_broadcast", "file_share")


class Slack:
    name = "slack"
    poll_seconds = 300.0

    def __init__(self, settings: SlackSettings) -> None:
        try:
            from slack_sdk import WebClient
            from slack_sdk.http_retry.builtin_handlers import RateLimitErrorRetryHandler
        except ImportError as error:
            raise SourceError(MISSING_EXTRA) from error
        self.projects, self.approvers = settings.channels, settings.approvers
        self._app_token = secret_from(settings.app_token_env)
        # A broken connection is not retried here: the post may have been made, and `post` looks before it repeats.
        self._web = WebClient(
            secret_from(settings.bot_token_env),
            f"{settings.url.rstrip('/')}/",
            retry_handlers=[RateLimitErrorRetryHandler(max_retry_count=2)],
        )

    @cached_property
    def user(self) -> str:
        return str(self._call("auth.test")["user_id"])

    @contextmanager
    def listening(self, receive: Callable[[Message], None]) -> Iterator[None]:
        from slack_sdk.socket_mode import SocketModeClient

        def on_request(client: Any, request: Any) -> None:
            if message := self._from_envelope(request.type, request.payload):
                receive(message)
            client.send_socket_mode_response({"envelope_id": request.envelope_id})

        # One worker keeps a hint behind the mention that it follows.
        with closing(SocketModeClient(self._app_token, web_client=self._web, concurrency=1)) as client:
            client.socket_mode_request_listeners.append(on_request)
            with _explained("apps.connections.open"):
                client.connect()
            yield

    def messages_since(self, channel: str, since: datetime) -> Iterator[Message]:
        oldest = f"{(since - _THREADS_STAY_ALIVE).timestamp():.6f}"
        for parent in self._pages("conversations.history", channel=channel, oldest=oldest):
            has_news = float(parent.get("latest_reply", 0)) > since.timestamp()
            for event in (
                self._pages("conversations.replies", channel=channel, ts=parent["ts"]) if has_news else [parent]
            ):
                if (message := self._from_event({**event, "channel": channel})) and message.sent > since:
                    yield message

    def post(self, channel: str, thread: str, reply: Reply, key: str) -> None:
        # Slack has no key for a post, so the first block carries ours.
        mark = hashlib.sha256(key.encode()).hexdigest()[:32]
        posted = self._pages("conversations.replies", channel=channel, ts=thread)
        if all(block.get("block_id") != mark for message in posted for block in message.get("blocks", [])):
            content = {"text": html.escape(reply.lead, quote=False), "blocks": blocks_of(reply, mark)}
            body = {"channel": channel, "thread_ts": thread, "unfurl_links": False, "unfurl_media": False, **content}
            self._call("chat.postMessage", json=body)

    def _from_envelope(self, kind: str, payload: dict[str, Any]) -> Message | None:
        if kind == "events_api" and payload.get("event", {}).get("type") in ("app_mention", "message"):
            return self._from_event(payload["event"])
        if kind == "interactive" and payload.get("type") == "block_actions":
            action, posted = payload["actions"][0], payload["message"]
            investigation, _, digest = action["value"].partition(":")
            return Message(
                id=f"{payload['channel']['id']}:{action['action_ts']}",
                channel=payload["channel"]["id"],
                thread=posted.get("thread_ts", posted["ts"]),
                sender=payload["user"]["id"],
                sent=datetime.fromtimestamp(float(action["action_ts"]), UTC),
                vote=Vote(investigation=investigation, digest=digest, approved=action["action_id"] == "approve"),
            )
        return None

    def _from_event(self, event: dict[str, Any]) -> Message | None:
        if event.get("bot_id") or event.get("subtype") not in _FROM_PEOPLE or event.get("user") in (None, self.user):
            return None
        text, mentions = re.subn(rf"<@{re.escape(self.user)}(?:\|[^>]*)?>[:,]?", "", event.get("text", ""))
        return Message(
            id=f"{event['channel']}:{event['ts']}",
            channel=event["channel"],
            thread=event.get("thread_ts", event["ts"]),
            sender=event["user"],
            sent=datetime.fromtimestamp(float(event["ts"]), UTC),
            # Slack turns a host's name into <http://host|host>.
            text=html.unescape(re.sub(r"<(?:[^<>|]*\|)?([^<>]*)>", r"\1", text)).strip(),
            mentions_bot=bool(mentions),
        )

    def _pages(self, method: str, **params: str) -> Iterator[dict[str, Any]]:
        while True:
            page = self._call(method, params={"limit": 200, **params})
            yield from page["messages"]
            if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
                return
            params["cursor"] = cursor

    def _call(self, method: str, **request: Any) -> Any:
        with _explained(method):
            return self._web.api_call(method, **request)


@contextmanager
def _explained(method: str) -> Iterator[None]:
    from slack_sdk.errors import SlackApiError, SlackClientError

    try:
        yield
    except SlackApiError as error:
        why = error.response.get("error")
        raise SourceError(f"Slack refused {method} ({why}); check the tokens, scopes and channels.") from error
    except (SlackClientError, OSError) as error:
        raise SourceError(f"Slack cannot be reached ({error}); check the network.") from error
