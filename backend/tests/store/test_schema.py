import subprocess
from contextlib import closing

import psycopg
import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect, text

from inquest.domain.discovery import modules_of
from inquest.domain.errors import BadInputError
from inquest.settings.environment import Environment
from inquest.store.base import Row
from inquest.store.database import Database, StoreError
from inquest.store.schema import alembic_config, open_database
from inquest.store.tables.investigations import InvestigationRow
from tests.support.waiting import free_port, require_program

INSERT_INVESTIGATION = """
    INSERT INTO investigations (id, project, description, status, started_by, created_at,
                                incident, settings, last_event, hints, takeovers, version, headline)
    VALUES ('old', 'shop', 'Slow', 'done', 'dev', '2026-03-01 12:00:00', '{}', '{}', 0, '[]', 0, 0, '')
"""


def test_migrations_build_what_the_tables_declare(database):
    modules_of("inquest.store.tables")

    def is_declared(item, name, kind, reflected, declared):
        """Libraries and full-text search keep tables and indexes that no model declares."""
        return not reflected or declared is not None

    with database.read() as session:
        context = MigrationContext.configure(session.connection(), opts={"include_object": is_declared})
        assert compare_metadata(context, Row.metadata) == []


def test_the_migrations_form_one_chain_in_the_order_of_their_files():
    scripts = list(ScriptDirectory.from_config(alembic_config()).walk_revisions())

    assert [script.down_revision for script in scripts] == [*(script.revision for script in scripts[1:]), None]
    assert [script.path for script in scripts] == sorted((script.path for script in scripts), reverse=True)


@pytest.mark.usefixtures("each_store")
def test_the_oldest_store_is_upgraded_with_its_data():
    with closing(Database(Environment())) as old, old.write() as session:
        command.upgrade(alembic_config(session.connection()), "investigations")
        session.execute(text(INSERT_INVESTIGATION))

    with closing(open_database(Environment())) as upgraded, upgraded.read() as session:
        row = session.get(InvestigationRow, "old")
        assert (row.description, row.charged_to) == ("Slow", "dev")


def test_a_dump_of_postgresql_restores_as_the_manual_says(postgres_server, tmp_path):
    original, restored, dump = postgres_server.create_database(), postgres_server.create_database(), tmp_path / "dump"
    with closing(open_database(Environment(database_url=original))) as database, database.write() as session:
        session.execute(text(INSERT_INVESTIGATION))

    subprocess.run([require_program("pg_dump"), "--format=custom", f"--file={dump}", original], check=True)
    subprocess.run([require_program("pg_restore"), f"--dbname={restored}", dump], check=True)

    with closing(open_database(Environment(database_url=restored))) as database, database.read() as session:
        assert session.get(InvestigationRow, "old").description == "Slow"


def test_a_newer_store_is_refused_untouched(database):
    with database.write() as session:
        session.execute(text("DELETE FROM alembic_version"))
        session.execute(text("INSERT INTO alembic_version VALUES ('from_the_future')"))
        session.execute(text("DROP TABLE leases"))

    with pytest.raises(StoreError, match=r"newer Inquest .*from_the_future.*upgrade"):
        open_database(Environment())

    with database.read() as session:
        assert session.scalars(text("SELECT * FROM alembic_version")).all() == ["from_the_future"]
        assert not inspect(session.connection()).has_table("leases")


@pytest.mark.parametrize(
    "url", ["mysql://db/inquest", "not a url", "sqlite://", "postgresql://db:port/x", "postgresql:///x?schema=a"]
)
def test_an_unusable_url_is_named(url):
    with pytest.raises(BadInputError, match="INQUEST_DATABASE_URL"):
        open_database(Environment(database_url=url))


def test_a_database_that_is_not_ours_to_use_is_named(postgres_url):
    with psycopg.connect(postgres_url) as connection:
        connection.execute("CREATE ROLE guest LOGIN")
    with pytest.raises(StoreError, match=r"permission denied.*owner"):
        open_database(Environment(database_url=postgres_url.replace("postgres@", "guest@")))
    with psycopg.connect(postgres_url) as connection:
        connection.execute("CREATE TABLE alembic_version AS SELECT 'ab12cd34' AS version_num")
    with pytest.raises(StoreError, match="another program's tables"):
        open_database(Environment(database_url=postgres_url))


def test_an_unreachable_server_is_named_without_its_password():
    with pytest.raises(StoreError, match="Cannot reach") as raised:
        open_database(Environment(database_url=f"postgres://me:hunter2hunter2@127.0.0.1:{free_port()}/inquest"))
    assert "hunter2" not in str(raised.value)


def test_a_damaged_file_is_named_and_kept(inquest_home):
    inquest_home.mkdir()
    (inquest_home / "inquest.db").write_text("something else entirely")
    with pytest.raises(StoreError, match="damaged"):
        open_database(Environment())
    assert (inquest_home / "inquest.db").read_text() == "something else entirely"
