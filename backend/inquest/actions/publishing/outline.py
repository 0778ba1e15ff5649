"""Outline, the team wiki. The trace is a document beneath the postmortem."""

import hashlib
import re
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from inquest.actions.publishing.destination import Document, NumberTakenError, highest_among
from inquest.settings.postmortems import OutlineSettings
from inquest.settings.section import secret_from
from inquest.sources.http import MAX_PAGES, HttpSource, well_formed

_PAGE = 100
_MAX_TITLE = 100


@dataclass(frozen=True)
class Outline:
    settings: OutlineSettings
    prefix: str

    def highest_number(self) -> int:
        with self._connect() as http, well_formed("Outline"):
            return highest_among((page["title"] for page in self._list(http, self.settings.parent)), self.prefix)

    def publish(self, document: Document) -> str:
        own = _id_of(document.id)
        with self._connect() as http, well_formed("Outline"):
            siblings = self._list(http, self.settings.parent)
            is_new = all(page["id"] != str(own) for page in siblings)
            if is_new and any(re.match(rf"{document.name}(?!\d)", page["title"]) for page in siblings):
                raise NumberTakenError(f"Outline holds another {document.name}; rename it.")
            page = self._write(http, own, self.settings.parent, document.heading, document.text, is_new)
            trace = _id_of(f"{document.id} trace")
            if all(child["id"] != str(trace) for child in self._list(http, own)):
                self._write(http, trace, own, f"Trace of {document.name}", document.trace, is_new=True)
            return f"{self.settings.url.rstrip('/')}{page['url']}"

    def _connect(self) -> HttpSource:
        headers = {"Authorization": f"Bearer {secret_from(self.settings.token_env)}"}
        return HttpSource("Outline", f"{self.settings.url.rstrip('/')}/api", headers)

    def _list(self, http: HttpSource, parent: UUID | None) -> list[dict[str, Any]]:
        pages: list[dict[str, Any]] = []
        for _ in range(MAX_PAGES):
            found = http.post("documents.list", {**self._place(parent), "limit": _PAGE, "offset": len(pages)})["data"]
            pages += found
            # A next page is always announced, so only a short one tells the end.
            if len(found) < _PAGE:
                break
        return pages

    def _write(self, http: HttpSource, name: UUID, parent: UUID | None, title: str, text: str, is_new: bool) -> Any:
        # Outline downloads every image that a text names.
        fields = {"id": str(name), "title": _cut(title), "text": re.sub(r"!(?=\[)", "! ", text)}
        if is_new:
            return http.post("documents.create", {**fields, **self._place(parent), "publish": True})["data"]
        return http.post("documents.update", fields)["data"]

    def _place(self, parent: UUID | None) -> dict[str, str]:
        return {"collectionId": str(self.settings.collection)} | ({"parentDocumentId": str(parent)} if parent else {})


def _id_of(name: str) -> UUID:
    """Ours to choose, so that a retry finds the first attempt and makes no second copy."""
    return UUID(bytes=hashlib.sha256(f"inquest postmortem {name}".encode()).digest()[:16], version=4)


def _cut(title: str) -> str:
    """Outline counts in UTF-16 units, and refuses a longer title."""
    return title.encode("utf-16-le")[: 2 * _MAX_TITLE].decode("utf-16-le", "ignore")
