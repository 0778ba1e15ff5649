"""Google Chat's messages API, and the token endpoint of a service account."""

import json
import re
from datetime import UTC, datetime
from urllib.parse import parse_qsl

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from google.auth import jwt

from tests.support.http import FakeServer, Reply

BOT, SPACE = "users/1234", "spaces/AAAA"
_PAGE = 2
_TOKEN = "ya29.for-tests-only"


class GoogleChatServer(FakeServer):
    def __init__(self, folder):
        super().__init__()
        self.messages, self.breaches = [], []
        self.loses_next_reply = False
        self.environment = {}
        self._scopes, self._by_request = set(), {}
        key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
        self._public_key = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
        private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode()
        account = {"client_email": "bot@example.com", "token_uri": f"{self.url}/token", "private_key": private}
        (folder / "key.json").write_text(json.dumps(account))
        self.toml = (
            f'[chat.google]\nurl = "{self.url}/v1"\nbot = "{BOT}"\ncredentials = "{folder}/key.json"\n'
            f'poll_seconds = 0.2\nspaces."{SPACE}" = "default"\n'
        )

    def say(self, text, thread=None, *, mention=False):
        """Returns the thread."""
        fields = {"text": text, "argumentText": text}
        if mention:
            note = {"type": "USER_MENTION", "userMention": {"type": "MENTION", "user": {"name": BOT, "type": "BOT"}}}
            fields = {"text": f"@Inquest {text}", "argumentText": f" {text}", "annotations": [note]}
        return self._store({"name": "users/1", "type": "HUMAN"}, thread, fields)["thread"]["name"]

    def replies(self, thread):
        return [m["text"] for m in self.messages if m["thread"]["name"] == thread and m["sender"]["type"] == "BOT"]

    def answer(self, request):
        if request.path == "/token":
            claims = jwt.decode(dict(parse_qsl(request.body.decode()))["assertion"], certs=self._public_key)
            self._scopes = {scope.removeprefix("https://www.googleapis.com/auth/") for scope in claims["scope"].split()}
            return Reply({"access_token": _TOKEN, "expires_in": 3600})
        scope = "chat.app.messages.readonly" if request.method == "GET" else "chat.bot"
        is_allowed = request.headers["Authorization"] == f"Bearer {_TOKEN}" and scope in self._scopes
        if not is_allowed or request.path != f"/v1/{SPACE}/messages":
            return self._refuse(403, "PERMISSION_DENIED")
        return self._list(request.query) if request.method == "GET" else self._create(request.query, request.json)

    def _list(self, query):
        since = re.fullmatch(r'create_time > "(\S+)"', query["filter"])
        if not since or int(query["pageSize"]) > 1000:
            return self._refuse(400, "INVALID_ARGUMENT")
        found = [m for m in self.messages if datetime.fromisoformat(m["createTime"]) > datetime.fromisoformat(since[1])]
        end = int(query.get("pageToken", 0)) + _PAGE
        page = {"messages": found[end - _PAGE : end], "nextPageToken": str(end) if end < len(found) else None}
        return Reply({name: value for name, value in page.items() if value})

    def _create(self, query, body):
        if len(json.dumps(body, ensure_ascii=False).encode()) > 32_000:
            return self._refuse(400, "INVALID_ARGUMENT")
        if "<users/" in body["text"] or body["text"].count("```") not in (0, 2):
            self.breaches.append("someone is mentioned, or the quoted text has left its block")
        thread = body["thread"]["name"] if "messageReplyOption" in query else None
        request = query.get("requestId", object())
        if request not in self._by_request:
            self._by_request[request] = self._store({"name": BOT, "type": "BOT"}, thread, {"text": body["text"]})
        is_lost, self.loses_next_reply = self.loses_next_reply, False
        return Reply({"error": {"status": "INTERNAL"}}, 500) if is_lost else Reply(self._by_request[request])

    def _store(self, sender, thread, fields):
        number, time = len(self.messages), datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        place = {"name": f"{SPACE}/messages/{number}", "thread": {"name": thread or f"{SPACE}/threads/{number}"}}
        self.messages.append({**place, "sender": sender, "createTime": time, **fields})
        return self.messages[-1]

    def _refuse(self, code, status):
        self.breaches.append(status)
        return Reply({"error": {"code": code, "status": status}}, code)
