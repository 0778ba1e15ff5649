"""Outline's documents API, as its server enforces it."""

import re
import threading
from uuid import UUID, uuid4

from tests.support.http import FakeServer, Reply

TOKEN = "ol_api_for-tests-only"
COLLECTION = "0b1f6f0e-5a53-4c0c-9d0a-3a5f4f6f7c11"


class OutlineServer(FakeServer):
    def __init__(self):
        super().__init__()
        self.documents = {}
        self.breaches = []
        """What the real server would have refused, or done harm with."""
        self.loses_next_reply = False
        self.is_down = False
        self.environment = {"OUTLINE_API_TOKEN": TOKEN}
        self.toml = f'[postmortems.outline]\nurl = "{self.url}"\ncollection = "{COLLECTION}"\n'
        self._lock = threading.Lock()

    def add(self, title, **fields):
        name = fields.get("id") or str(uuid4())
        usual = {"collectionId": COLLECTION, "parentDocumentId": None, "text": "", "publish": True}
        self.documents[name] = {**usual, **fields, "id": name, "title": title, "url": f"/doc/{name[:10]}"}
        return self.documents[name]

    def titled(self, start):
        return [document for document in self.documents.values() if document["title"].startswith(start)]

    def answer(self, request):
        if self.is_down:
            return _error(500, "internal_error")
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return _error(401, "authentication_required")
        method = getattr(self, request.path.replace("/api/documents.", "_"))
        with self._lock:
            if problem := self._problem(request):
                self.breaches.append(problem)
                return _error(400, "validation_error", problem)
            return method(request.json)

    def _problem(self, request):
        body = request.json
        for name in {"id", "collectionId", "parentDocumentId"} & body.keys():
            if str(UUID(body[name])) != body[name]:
                return f"{name} is no UUID"
        problems = {
            "only POST is served": request.method != "POST",
            "the title is over 100 characters": len(body.get("title", "").encode("utf-16-le")) > 200,
            "the limit is over 100": body.get("limit", 25) > 100,
            "an image would be downloaded": re.search(r"(?<!\\)!\[", body.get("text", "")),
        }
        return next((problem for problem, holds in problems.items() if holds), None)

    def _list(self, body):
        filters = {name: body[name] for name in ("collectionId", "parentDocumentId") if name in body}
        found = [d for d in self.documents.values() if d["publish"] and filters.items() <= d.items()]
        page = found[body.get("offset", 0) :][: body.get("limit", 25)]
        return Reply({"ok": True, "data": page, "pagination": {"nextPath": "/api/documents.list?offset=0"}})

    def _create(self, body):
        if body.get("id") in self.documents:
            return _error(400, "validation_error", "id must be unique")
        if "parentDocumentId" in body and body["parentDocumentId"] not in self.documents:
            return _error(403, "authorization_error")
        document = self.add(**{"publish": False, **body})
        is_lost, self.loses_next_reply = self.loses_next_reply, False
        return _error(500, "internal_error") if is_lost else Reply({"ok": True, "data": document})

    def _update(self, body):
        self.documents[body["id"]] |= body
        return Reply({"ok": True, "data": self.documents[body["id"]]})


def _error(status, error, message=""):
    return Reply({"ok": False, "error": error, "status": status, "message": message}, status)
