"""What there is to search. A shelf lists its documents cheaply, and each is read only when it has changed."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from inquest.domain.knowledge import Kind
from inquest.knowledge import memory
from inquest.knowledge.chunking import MARKDOWN
from inquest.settings.project import Project
from inquest.sources import github
from inquest.sources.git import GitRepository
from inquest.sources.text import expand_paths, read_text
from inquest.store.database import Database

MAX_DOCUMENT_CHARACTERS = 1_000_000

_PROSE = frozenset([*MARKDOWN, ".rst", ".txt", ".adoc", ".org", ".html", ".htm"])
_CODE = frozenset(
    """
    .c .cc .cfg .conf .cpp .cs .ex .go .h .ini .java .js .jsx .kt .php .proto .py .rb .rs .scala .sh .sql .swift .tf
    .toml .ts .tsx .yaml .yml
    """.split()
)
_EXPORTS = frozenset(["", ".json", ".gz"])
_MAX_ISSUES = 300
_NOT_OURS = frozenset(["node_modules", "vendor", "site-packages"])


@dataclass(frozen=True)
class Document:
    path: str
    stamp: str
    """Changes whenever the content may have."""
    read: Callable[[], str]
    commit: str | None = None
    is_markdown: bool = False
    """For a document whose path does not say so."""


@dataclass(frozen=True)
class Shelf:
    kind: Kind
    project: str
    place: str
    documents: Callable[[], Iterable[Document]]

    @property
    def collection(self) -> str:
        """One plain word, so that a full-text index can filter by it."""
        return hashlib.sha256(ascii((self.project, self.kind, self.place)).encode()).hexdigest()[:16] + "0"


def docs_shelves(project: Project) -> list[Shelf]:
    paths = dict.fromkeys(path.absolute() for path in project.docs)
    return [Shelf("doc", project.name, str(path), partial(_files, path)) for path in paths]


def repository_shelves(project: Project, revision: str) -> list[Shelf]:
    kinds: dict[Kind, frozenset[str]] = {"doc": _PROSE - {".html", ".htm"}, "code": _CODE}
    return [
        Shelf(kind, project.name, f"git:{project.repo.absolute()}", partial(_blobs, project.repo, revision, suffixes))
        for kind, suffixes in kinds.items()
        if project.repo
    ]


def memory_shelves(database: Database, project: Project) -> list[Shelf]:
    def incidents() -> list[Document]:
        entries = memory.entries(database, project.name, without_rejected=True)
        return [_written(entry.id, memory.as_markdown(entry)) for entry in entries]

    def notes() -> list[Document]:
        return [_written(note.id, note.text) for note in memory.notes(database, project.name)]

    return [Shelf("incident", project.name, "", incidents), Shelf("note", project.name, "", notes)]


def issue_shelves(project: Project) -> list[Shelf]:
    tracker = project.github
    if tracker is None:
        return []

    def issues() -> list[Document]:
        found = github.search_issues(tracker, "", _MAX_ISSUES).issues
        return [_written(issue.url, f"# {issue.title}\n{issue.body}".replace("\r\n", "\n")) for issue in found]

    return [Shelf("issue", project.name, tracker.repository, issues)]


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _written(path: str, text: str) -> Document:
    return Document(path, digest_of(text), lambda: text, is_markdown=True)


def _files(path: Path) -> Iterator[Document]:
    for file in expand_paths([path]):
        if file == path or (file.suffix.lower() in _PROSE | _CODE | _EXPORTS and _NOT_OURS.isdisjoint(file.parts)):
            state = file.stat()
            read = partial(read_text, file, MAX_DOCUMENT_CHARACTERS) if state.st_size else str
            name = os.fsencode(file).decode(errors="replace")
            yield Document(name, f"{state.st_size}:{state.st_mtime_ns}:{state.st_ctime_ns}", read)


def _blobs(folder: Path, revision: str, suffixes: frozenset[str]) -> Iterator[Document]:
    repository = GitRepository(folder)

    def read(blob: str) -> str:
        return repository.text("cat-file", "blob", blob).removeprefix("\ufeff").replace("\r\n", "\n")

    for line in filter(None, repository.text("ls-tree", "-r", "-l", "-z", revision).split("\0")):
        details, _, name = line.partition("\t")
        mode, _, blob, size = details.split()
        path = PurePosixPath(name)
        is_wanted = mode.startswith("100") and path.suffix.lower() in suffixes and _NOT_OURS.isdisjoint(path.parts)
        if is_wanted and int(size) <= MAX_DOCUMENT_CHARACTERS:
            yield Document(name, blob, partial(read, blob), revision)
