"""One suite for both stores."""

import pytest

from inquest.domain.access import User
from inquest.knowledge import full_text
from inquest.knowledge.indexing import STILL_INDEXING, refresh
from inquest.knowledge.search import WORDS_ONLY, fuse
from inquest.knowledge.shelves import docs_shelves
from inquest.service import knowledge
from inquest.service.context import Context
from inquest.settings.config import Config
from inquest.settings.knowledge import KnowledgeSettings
from inquest.settings.project import Project
from tests.support.embedding_server import EmbeddingServer
from tests.support.model_server import ModelServer, refusal

DOCS = {
    "database.md": "# Database\n\n## Size\nSet DB_POOL_SIZE to 20.\n\n## Waiting\nSet DB_POOL_TIMEOUT for the pool.\n",
    "disk.md": "# Disk\nWhen the volume is full, delete old archives.\n",
    "tls.txt": "Renew the certificate every year.\n",
}


class Library:
    def __init__(self, database, folder):
        self.folder = folder
        self.project = Project(docs=[folder])
        self.context = Context(Config(knowledge=KnowledgeSettings(index_seconds=300)), database)
        folder.mkdir()
        for name, text in DOCS.items():
            (folder / name).write_text(text)

    def search(self, query):
        return knowledge.search(self.context, User(name="engineer"), self.project, query)

    def titles(self, query):
        return [passage.title for passage in self.search(query).passages]

    def index(self, settings=None):
        self.context.config.knowledge = settings or self.context.config.knowledge
        return knowledge.index(self.context, [self.project])


@pytest.fixture
def library(database, tmp_path):
    return Library(database, tmp_path / "docs")


def test_agreement_outranks_a_single_first_place():
    assert fuse([1, 2], [3, 2]) == [2, 3, 1]


def test_a_first_place_outranks_agreement_on_a_poor_one():
    assert fuse([*range(10, 20), 2], [1, *range(20, 30), 2])[:5] == [1, 20, 21, 10, 22]


def test_words_are_found_with_their_citation(library, repo, monkeypatch):
    commit = repo.commit("Add", {"app/pay.py": "import os\n\n\ndef refundOrder():\n    pass\n", "logo.png": "order"})
    library.project.repo = repo.path

    assert library.titles("DB_POOL_SIZE")[0] == library.titles("pool sizes")[0] == "Database › Size"
    assert library.titles("dbPoolTimeout")[0] == "Database › Waiting"
    assert [p.citation for p in library.search("refund an order").passages] == [f"app/pay.py:4-5 at {commit[:12]}"]
    for awkward in ('archives" OR (', "archives:* & !x | NEAR/2 '", "archives\0 \\ %s", "the archives 語 ½"):
        assert library.titles(awkward) == ["Disk"]
    assert library.titles("?!") == []
    monkeypatch.setattr(full_text, "_CANDIDATES", 2)
    assert library.titles("pool timeout") == ["Database › Waiting"]
    library.project = Project(name="other")
    assert library.titles("archives") == []


def test_files_are_indexed_as_people_save_them_and_without_secrets(library):
    key = "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQIBADANBg\n" * 90 + "-----END PRIVATE KEY-----\n"
    (library.folder / "keys.md").write_text(
        f"# Key\n{key}# Rotation\nRotate it with the café.\n", "utf-16", newline="\r\n"
    )
    (library.folder / "empty.md").touch()
    (library.folder / "dump.txt").write_bytes(bytes(range(7)) * 100)

    result = library.search("café MIIEvQIBADANBg")

    assert [(passage.title, passage.first_line) for passage in result.passages] == [("Rotation", 94)]
    assert ["dump.txt is binary" in gap.why for gap in result.gaps] == [True]


def test_only_what_changed_is_embedded_again_until_the_model_changes(library):
    with EmbeddingServer() as server:
        assert library.index(server.settings()).embedded == 4
        assert library.titles("no storage space")[0] == "Disk"
        assert library.search("no storage space").method == "hybrid"

        (library.folder / "disk.md").unlink()
        (library.folder / "database.md").write_text("# Money\nRefund it.\n" + DOCS["database.md"])
        (library.folder / "tls.txt").write_text(DOCS["tls.txt"])
        assert library.index().embedded == 1
        assert "Disk" not in library.titles("volume archives")
        assert library.search("DB_POOL_SIZE").passages[0].first_line == 5

        assert library.index(server.settings("wide")).embedded == 4
        assert library.titles("broken padlock")[0] == "tls"

        server.is_down = True
        result = library.search("certificate")
    assert (result.method, len(result.passages), result.gaps[0].what) == ("full-text", 1, WORDS_ONLY)


@pytest.mark.parametrize("each_store", ["sqlite"], indirect=True)
class TestOnOneStore:
    def test_indexing_that_is_cut_short_says_so_and_goes_on(self, library):
        database, shelves = library.context.database, docs_shelves(library.project)

        [gap] = refresh(database, shelves, iter([False, True]).__next__)

        assert (gap.what, gap.why[:11]) == (STILL_INDEXING, "2 documents")
        assert refresh(database, shelves, iter([False, False]).__next__) == []

    def test_a_model_that_cannot_be_had_leaves_full_text(self, library, tmp_path):
        [gap] = library.index(KnowledgeSettings(model_folder=tmp_path / "missing")).gaps

        assert (gap.what, "knowledge.model_folder" in gap.why) == (WORDS_ONLY, True)
        assert library.titles("archives") == ["Disk"]

    def test_the_small_model_can_only_reorder(self, library):
        first, second = library.titles("pool")
        with ModelServer({"best_first": [2, 2, 9]}, refusal(401, "bad key")) as server:
            library.context.config = server.config()

            assert library.titles("pool") == [second, first]
            refused = library.search("pool")
        assert ([p.title for p in refused.passages], refused.gaps[0].what) == ([first, second], "Not reranked")
