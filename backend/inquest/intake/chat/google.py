"""Google Chat, by polling as the app."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from inquest.domain.errors import SourceError
from inquest.domain.masking import register_secret
from inquest.intake.chat.platform import MISSING_EXTRA, Message, Reply
from inquest.reports.markup import printable
from inquest.settings.chat import GoogleChatSettings
from inquest.sources.http import HttpSource, well_formed

_SCOPES = [f"https://www.googleapis.com/auth/{scope}" for scope in ("chat.bot", "chat.app.messages.readonly")]
_MAX_DETAILS = 4000
# Chat has no escapes, so the characters that make a mention or end a code block give way to look-alikes.
_DEFUSED = str.maketrans({"<": "‹", ">": "›", "`": "ˋ", "@": "＠"})


class GoogleChat:
    name = "google"

    def __init__(self, settings: GoogleChatSettings) -> None:
        self.projects, self.poll_seconds = settings.spaces, settings.poll_seconds
        self.approvers: list[str] = []
        self._bot = settings.bot
        self._credentials = _credentials(settings)
        self._http = HttpSource("Google Chat", settings.url)

    @contextmanager
    def listening(self, receive: Callable[[Message], None]) -> Iterator[None]:
        with self._http:
            yield

    def messages_since(self, channel: str, since: datetime) -> Iterator[Message]:
        params = {"filter": f'create_time > "{since:%Y-%m-%dT%H:%M:%SZ}"', "pageSize": "1000"}
        while True:
            page = self._request("GET", f"{channel}/messages", params)
            with well_formed("Google Chat"):
                from_people = [found for found in page.get("messages", []) if found["sender"]["type"] == "HUMAN"]
                messages = [self._message(channel, found) for found in from_people]
            yield from messages
            if not page.get("nextPageToken"):
                return
            params["pageToken"] = page["nextPageToken"]

    def post(self, channel: str, thread: str, reply: Reply, key: str) -> None:
        details = printable(reply.details).translate(_DEFUSED)[:_MAX_DETAILS].strip()
        offer = "A change is on offer; review and approve it at the link." if reply.offer else ""
        text = "\n".join(filter(None, [reply.lead, details and f"```\n{details}\n```", offer, *reply.links]))
        params = {
            "messageReplyOption": "REPLY_MESSAGE_FALLBACK_TO_NEW_THREAD",
            "requestId": hashlib.sha256(key.encode()).hexdigest()[:32],
        }
        self._request("POST", f"{channel}/messages", params, {"text": text, "thread": {"name": thread}})

    def _message(self, channel: str, found: dict[str, Any]) -> Message:
        mentioned = [note.get("userMention", {}).get("user", {}).get("name") for note in found.get("annotations", [])]
        return Message(
            id=found["name"],
            channel=channel,
            thread=found["thread"]["name"],
            sender=found["sender"]["name"],
            sent=found["createTime"],
            text=found.get("argumentText", found.get("text", "")),
            mentions_bot=self._bot in mentioned,
        )

    def _request(self, method: str, path: str, params: dict[str, str], body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {self._token()}"}
        return self._http.decode(self._http.request(method, path, params=params, body=body, headers=headers))

    def _token(self) -> str:
        from google.auth.exceptions import GoogleAuthError
        from google.auth.transport.requests import Request

        if not self._credentials.valid:
            try:
                self._credentials.refresh(Request())
            except GoogleAuthError as error:
                raise SourceError(f"Google gave no token ({error}); check chat.google.credentials.") from error
            register_secret(self._credentials.token)
        return str(self._credentials.token)


def _credentials(settings: GoogleChatSettings) -> Any:
    try:
        from google.oauth2.service_account import Credentials
    except ImportError as error:
        raise SourceError(MISSING_EXTRA) from error
    try:
        return Credentials.from_service_account_file(str(settings.credentials), scopes=_SCOPES)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise SourceError(f"{settings.credentials} is no service account's key ({error}); download one.") from error
