"""A real PostgreSQL with a dropped index and a forgotten transaction."""

import threading

import psycopg
import pytest

from inquest.domain.evidence import ToolCall
from inquest.domain.incident import Incident
from inquest.settings.config import Config
from inquest.settings.project import Project
from inquest.tools.registry import Registry
from inquest.tools.workspace import Workspace
from tests.support.investigating import investigate
from tests.support.waiting import free_port, wait_until

LOOKUP = "SELECT * FROM invoices WHERE customer = 7"


@pytest.fixture
def application(postgres_url):
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        connection.execute(
            "CREATE TABLE invoices AS SELECT n AS id, n % 5000 AS customer FROM generate_series(1, 20000) n"
        )
        connection.execute("CREATE INDEX by_customer ON invoices (customer); ANALYZE invoices")
        yield connection


def call(url, tool, **arguments):
    with Workspace(Config(), Project(db=url), Incident(description="slow")) as workspace:
        return Registry(workspace).call(ToolCall(tool=tool, arguments=arguments), "R1").receipt


def test_a_dropped_index_shows_in_the_plan_and_is_named_as_the_cause(application, postgres_url):
    application.execute("CREATE EXTENSION pg_stat_statements")
    application.execute(LOOKUP)
    assert "by_customer" in call(postgres_url, "explain_query", sql=LOOKUP).output
    assert "by_customer" in call(postgres_url, "describe_database").output
    assert "0 full scans" in call(postgres_url, "survey_database").summary

    application.execute("DROP INDEX by_customer")
    assert "Seq Scan on invoices" in call(postgres_url, "explain_query", sql=LOOKUP).output
    assert "WHERE customer = $1" in call(postgres_url, "list_slow_queries").output
    report = investigate("Listing invoices is slow", db=postgres_url)
    assert "No index on invoices serves (customer = $1)" in report.root_cause.summary
    assert investigate("Emails have the wrong logo", db=postgres_url).root_cause is None


def test_the_session_that_holds_a_lock_is_named(application, postgres_url):
    assert "No session waits" in call(postgres_url, "list_locks").output
    with psycopg.connect(postgres_url) as forgotten:
        forgotten.execute("UPDATE invoices SET customer = 1 WHERE id = 1")
        waiter = threading.Thread(target=application.execute, args=["DELETE FROM invoices WHERE id = 1"])
        waiter.start()
        wait_until(lambda: "blocks 1" in call(postgres_url, "list_locks").output, "the blocked session")
        report, pid = investigate("Saving an invoice hangs", db=postgres_url), forgotten.info.backend_pid
    waiter.join()
    assert f"session {pid}, which is idle in transaction, holds a lock on invoices" in report.root_cause.summary


def test_rows_are_quotable_and_counted(application, postgres_url):
    receipt = call(postgres_url, "query_database", sql=f"{LOOKUP} ORDER BY id", limit=1)
    assert receipt.output == "id=7, customer=7\n1 of 4 rows"


def test_a_database_that_is_down_fails_without_its_password():
    receipt = call(f"postgresql+psycopg://app:hunter2hunter2@127.0.0.1:{free_port()}/app", "survey_database")
    assert receipt.status == "error"
    assert "cannot be reached" in receipt.output
    assert "hunter2" not in receipt.output
