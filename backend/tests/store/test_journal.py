from concurrent.futures import ThreadPoolExecutor

import pytest

from inquest.domain.access import User
from inquest.domain.errors import CancelledError
from inquest.domain.events import Noted
from inquest.domain.evidence import Receipt
from inquest.domain.incident import Incident
from inquest.domain.report import Report
from inquest.service import investigations
from inquest.service.context import Context
from inquest.settings.config import Config
from inquest.store.journal import StoredJournal

USER = User(name="dev")


@pytest.fixture
def context(database):
    return Context(Config(), database)


@pytest.fixture
def journal(context):
    started = investigations.start(context, USER, Incident(description="Slow"), owner="first")
    return StoredJournal(context.database, started, "first")


def notes(context, journal):
    return [stored.event.text for stored in investigations.events(context, journal.id) if stored.event.type == "note"]


def test_events_from_many_threads_are_numbered_without_holes_and_keyed_ones_stored_once(context, journal):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda n: journal.emit(Noted(text=str(n % 20)), key=str(n % 20)), range(40)))

    assert sorted(notes(context, journal), key=int) == [str(n) for n in range(20)]
    assert [stored.id for stored in investigations.events(context, journal.id)] == list(range(1, 23))


def test_awkward_text_is_kept_secrets_are_not_and_versions_share_receipts(context, journal):
    receipt = Receipt(id="R1", tool="search_logs", arguments={}, output="null \0 and ☃")
    journal.emit(Noted(text="password=hunter2hunter2"))
    journal.remember("key \0", {"a": [1]})
    journal.remember("key \0", {"a": [2]})
    for version in (1, 2):
        journal.save_report(
            Report(id=journal.id, version=version, outcome="no_fault", headline="\0", receipts=[receipt])
        )

    assert notes(context, journal) == ["password=[masked]"]
    assert (journal.recall("key \0"), journal.recall("other")) == ({"a": [2]}, None)
    assert journal.receipts() == investigations.report(context, journal.id, 1).receipts == [receipt]
    assert investigations.get(context, journal.id).report.version == 2


def test_a_run_that_lost_its_investigation_can_only_add_finished_work(context, journal):
    journal.remember("settled", "by the owner")
    former = StoredJournal(context.database, journal.id, "former")

    assert (former.is_cancelled(), journal.is_cancelled()) == (True, False)
    with pytest.raises(CancelledError):
        former.emit(Noted(text="late"))
    former.remember("settled", "late")
    former.remember("paid for", "an answer")
    assert [journal.recall("settled"), journal.recall("paid for")] == ["by the owner", "an answer"]
