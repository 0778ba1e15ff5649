"""Slack's Web API and Socket Mode."""

import json
import re
import threading
import time
from contextlib import suppress
from urllib.parse import parse_qsl

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.support.http import FakeServer, Reply

APP_TOKEN, BOT_TOKEN = "xapp-for-tests-only", "xoxb-for-tests-only"
BOT, CHANNEL, APPROVER = "UBOT", "C1", "UAPPROVER"
_PAGE = 2


class SlackServer(FakeServer):
    def __init__(self):
        super().__init__()
        self.messages, self.breaches, self.sockets = [], [], []
        self.unacknowledged = set()
        self.loses_next_reply = False
        self.environment = {"SLACK_APP_TOKEN": APP_TOKEN, "SLACK_BOT_TOKEN": BOT_TOKEN}
        self.toml = (
            f'[chat.slack]\nurl = "{self.url}/api"\napprovers = ["{APPROVER}"]\nchannels.{CHANNEL} = "default"\n'
        )
        self._socket_server = serve(self._hold, "127.0.0.1", 0, close_timeout=0)
        self._last_time = 0

    def __enter__(self):
        threading.Thread(target=self._socket_server.serve_forever, daemon=True).start()
        return super().__enter__()

    def __exit__(self, *_):
        self._socket_server.shutdown()
        super().__exit__()

    def say(self, text, thread=None, *, mention=False, channel=CHANNEL):
        """Returns the thread. A mention is delivered twice, and nothing is kept for an app that is away."""
        message = self._store(channel, thread, user="UENGINEER", text=f"<@{BOT}> {text}" if mention else text)
        for kind in ["message", *["app_mention"] * mention]:
            self._push("events_api", {"type": "event_callback", "event": {**message, "type": kind}})
        return thread or message["ts"]

    def click(self, thread, label, user):
        message = next(m for m in reversed(self._posts(thread)) if m["blocks"][-1]["type"] == "actions")
        button = next(button for button in message["blocks"][-1]["elements"] if button["text"]["text"] == label)
        place = {"user": {"id": user}, "channel": {"id": CHANNEL}, "message": message}
        self._push("interactive", {"type": "block_actions", "actions": [{**button, "action_ts": self._now()}], **place})

    def disconnect(self):
        self.sockets[-1].send(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))

    def replies(self, thread):
        return ["\n".join(b["text"]["text"] for b in m["blocks"] if "text" in b) for m in self._posts(thread)]

    def answer(self, request):
        method = request.path.removeprefix("/api/")
        is_json = "json" in request.headers.get("Content-Type", "")
        given = request.query | (request.json if is_json else dict(parse_qsl(request.body.decode())))
        token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        if request.headers["Authorization"] != f"Bearer {token}":
            return Reply({"ok": False, "error": "invalid_auth"})
        result = getattr(self, f"_{method.replace('.', '_').lower()}")(given)
        return Reply({"ok": "error" not in result, **result})

    def _apps_connections_open(self, _):
        return {"url": f"ws://127.0.0.1:{self._socket_server.socket.getsockname()[1]}/link?ticket=1"}

    def _auth_test(self, _):
        return {"user_id": BOT}

    def _conversations_history(self, given):
        parents = [m for m in self.messages if m["channel"] == given["channel"] and "thread_ts" not in m]
        latest = {m["thread_ts"]: {"latest_reply": m["ts"]} for m in self.messages if "thread_ts" in m}
        recent = [m | latest.get(m["ts"], {}) for m in parents if float(m["ts"]) > float(given.get("oldest", 0))]
        return _page(recent[::-1], given)

    def _conversations_replies(self, given):
        return _page([m for m in self.messages if m.get("thread_ts", m["ts"]) == given["ts"]], given)

    def _chat_postmessage(self, given):
        texts = [block["text"] for block in given["blocks"] if "text" in block]
        marked_up = " ".join([given["text"], *(text["text"] for text in texts if text["type"] == "mrkdwn")])
        problems = {
            "thread_ts is no parent's": all(m["ts"] != given["thread_ts"] or "thread_ts" in m for m in self.messages),
            "a section is empty or too long": any(not 0 < len(text["text"]) <= 3000 for text in texts),
            "over 50 blocks": len(given["blocks"]) > 50,
            "someone is mentioned": re.search(r"<[!@#]", marked_up),
            "links would be unfurled": given.get("unfurl_links", True) or given.get("unfurl_media", True),
        }
        if broken := [problem for problem, holds in problems.items() if holds]:
            self.breaches += broken
            return {"error": "invalid_blocks"}
        message = self._store(given["channel"], given["thread_ts"], user=BOT, bot_id="B1", blocks=given["blocks"])
        self._push("events_api", {"type": "event_callback", "event": {**message, "type": "message"}})
        is_lost, self.loses_next_reply = self.loses_next_reply, False
        return {"error": "internal_error"} if is_lost else {"ts": message["ts"]}

    def _posts(self, thread):
        return [message for message in self.messages if message.get("thread_ts") == thread and "bot_id" in message]

    def _store(self, channel, thread, **fields):
        self.messages.append(
            {"channel": channel, "ts": self._now(), **fields} | ({"thread_ts": thread} if thread else {})
        )
        return self.messages[-1]

    def _now(self):
        self._last_time = max(time.time(), self._last_time + 1e-5)
        return f"{self._last_time:.6f}"

    def _push(self, kind, payload):
        for socket in self.sockets[-1:]:
            self.unacknowledged.add(envelope := self._now())
            with suppress(ConnectionClosed):
                socket.send(json.dumps({"type": kind, "envelope_id": envelope, "payload": payload}))

    def _hold(self, socket):
        socket.send(json.dumps({"type": "hello"}))
        self.sockets.append(socket)
        with suppress(ConnectionClosed):
            for frame in socket:
                self.unacknowledged.discard(json.loads(frame)["envelope_id"])
        self.sockets.remove(socket)


def _page(messages, given):
    start = int(given.get("cursor", 0))
    cursor = str(start + _PAGE) if start + _PAGE < len(messages) else ""
    return {"messages": messages[start : start + _PAGE], "response_metadata": {"next_cursor": cursor}}
