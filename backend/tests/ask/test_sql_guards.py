"""Each guard holds with the others out of the way, on real databases."""

import sqlite3
from contextlib import closing

import psycopg
import pytest

from inquest.sources.sql import QueryError, QueryLimits, database_at
from inquest.sources.sql.guard import check_read_only

LIMITS = QueryLimits(seconds=120, rows=5)
COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
SETUP = ["CREATE TABLE items (id int, name text)", "INSERT INTO items VALUES (1, 'a'), (2, 'b')"]
WRITER = "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM items RETURNING 1'"


@pytest.fixture(scope="module")
def urls(postgres_server, tmp_path_factory):
    folder, postgres = tmp_path_factory.mktemp("sql"), postgres_server.create_database()
    (folder / "items.csv").write_text("id,name\n1,a\n2,b\n")
    with psycopg.connect(postgres) as connection:
        connection.execute(";".join([*SETUP, WRITER]))
    with closing(sqlite3.connect(folder / "app.db")) as connection:
        connection.executescript(";".join(SETUP))
    return {"postgres": postgres, "sqlite": f"sqlite:///{folder}/app.db", "duckdb": str(folder / "items.csv")}


@pytest.fixture(scope="module", params=["postgres", "sqlite", "duckdb"])
def each(request, urls):
    return database_at(urls[request.param], LIMITS)


@pytest.mark.parametrize("dialect", ["postgres", "sqlite", "duckdb"])
def test_the_parser_alone_refuses_all_but_one_read(dialect):
    refused = [
        "",
        "SELECT 1; SELECT 2",
        "SELECT 1 /* ; */ ; DROP TABLE items",
        "UPDATE items SET id = 1",
        "WITH gone AS (DELETE FROM items RETURNING *) SELECT * FROM gone",
        "WITH a AS (SELECT 1) INSERT INTO items SELECT * FROM a",
        "SELECT * INTO copy FROM items",
        "SELECT * FROM items FOR UPDATE",
        "EXPLAIN ANALYZE DELETE FROM items",
        "COPY items TO 'out.csv'",
        "ATTACH 'other.db' AS other",
        "PRAGMA query_only = OFF",
        "SET statement_timeout = 0",
        "SELECT nextval('ids')",
        "SELECT pg_read_file('notes.txt')",
        "SELECT * FROM read_csv('notes.csv')",
        "SELECT * FROM read_parquet('notes.parquet')",
        "SELECT load_extension('x')",
        "SELECT (SELECT wipe())",
        "SELECT own.lower(name) FROM items",
        "SELECT " + "(" * 5000 + "1" + ")" * 5000,
    ]
    for sql in refused:
        with pytest.raises(QueryError):
            check_read_only(sql, dialect, is_pure=lambda name: name != "wipe")


def test_reads_pass(each):
    sql = "WITH a AS (SELECT *, 'drop; it' AS note FROM items) "
    sql += "SELECT upper(name) AS n, sum(id) OVER () AS s FROM a ORDER BY 1; "
    assert each.query(sql).rows == [{"n": "A", "s": 3}, {"n": "B", "s": 3}]
    assert each.query("SELECT id, id FROM items WHERE name LIKE '%a' -- note").columns == ["id", "id_2"]
    assert "items" in each.schema()[0]
    assert "items" in " ".join(each.plan("SELECT * FROM items"))


def test_a_function_passes_only_if_postgres_vouches_for_it(urls):
    database = database_at(urls["postgres"], LIMITS)
    assert database.query("SELECT pg_size_pretty(2048::bigint) AS size").rows == [{"size": "2048 bytes"}]
    for call in ("wipe()", "pg_sleep(0)", "set_config('a.b', 'c', false)", "pg_advisory_lock(1)", "lo_creat(-1)"):
        with pytest.raises(QueryError, match="side effects"):
            database.query(f"SELECT {call}")


def test_the_transaction_alone_stops_writes(each):
    write = "SELECT wipe()" if each.dialect == "postgres" else "DELETE FROM items"
    with pytest.raises(QueryError, match=r"read-?only"):
        each.run_unchecked(write)
    with pytest.raises(QueryError):
        each.run_unchecked("SELECT 1; COMMIT; DELETE FROM items")
    assert len(each.query("SELECT * FROM items").rows) == 2


def test_the_time_limit_alone_stops_an_endless_query(each, monkeypatch):
    monkeypatch.setattr(each, "limits", QueryLimits(seconds=0.2, rows=5))
    with pytest.raises(QueryError, match=r"stopped after 0\.2 s"):
        each.run_unchecked(f"{COUNTING} SELECT count(*) FROM n")


def test_the_row_limit_alone_stops_an_endless_result(each):
    endless = "SELECT * FROM range(1000000000000)" if each.dialect == "duckdb" else f"{COUNTING} SELECT i FROM n"
    found = each.run_unchecked(endless)
    assert (len(found.rows), found.is_cut) == (5, True)


def test_duckdb_reaches_no_file(urls, tmp_path):
    database, own_file = database_at(urls["duckdb"], LIMITS), urls["duckdb"]
    with pytest.raises(QueryError, match="names a file"):
        database.query(f"SELECT * FROM '{own_file}'")
    for sql in (f"FROM '{own_file}'", f"COPY items TO '{tmp_path}/out.csv'", "SET enable_external_access = true"):
        with pytest.raises(QueryError, match=r"disabled|locked"):
            database.run_unchecked(sql)
    assert not list(tmp_path.iterdir())


def test_sqlite_creates_no_file(urls, tmp_path):
    with pytest.raises(QueryError):
        database_at(urls["sqlite"], LIMITS).run_unchecked(f"VACUUM INTO '{tmp_path}/copy.db'")
    assert not list(tmp_path.iterdir())
