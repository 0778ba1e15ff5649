import csv
import gzip
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inquest.domain.errors import BadInputError
from inquest.sources.tables import connect, load_table
from inquest.sources.text import MAX_LINE_CHARACTERS

CLEAN = "day,name,amount\n2024-03-13,Zoë,1234.5\n2024-03-14,Al,-2\n"
ROWS = [(date(2024, 3, 13), "Zoë", 1234.5), (date(2024, 3, 14), "Al", -2.0)]


@pytest.fixture(scope="module")
def connection():
    with connect() as opened:
        yield opened


@pytest.fixture
def load(connection, tmp_path):
    def load(content, connection=connection):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_table(connection, path, "t"), connection.execute("FROM t").fetchall()

    return load


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        gzip.compress(CLEAN.replace("\n", "\r\n").encode("utf-8-sig"), mtime=0),
        "day;name;amount\n13.03.2024;Zoë;1.234,5\n14.03.2024;Al;-2\n",
        'day,name,amount\n3/13/24,Zoë,"$1,234.50"\n3/14/24,Al,(2)\n',
        "sep=|\nday|name|amount\n13 Mar 2024| Zoë |1 234,5\n14-Mar-2024|Al|−2\n",
        "day\tname\tamount\nMarch 13, 2024\tZoë\t1.2345E3\nMar 14, 2024\tAl\t-2\n",
        "Sales,,\nExported by,me,\n,,\n" + CLEAN + "\nTotal,,1232.5\nEnd of report\n",
        ",day,name,amount,\n,2024/03/13,Zoë,1234.5,\n,day,name,amount,\n,2024/03/14,Al,-2,",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(load, content):
    table, rows = load(content)
    assert table.columns == {"day": "DATE", "name": "VARCHAR", "amount": "DOUBLE"}
    assert rows == ROWS


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-13T14:05:00Z",
        "2024-03-13 15:05+01:00",
        "3/13/2024 2:05 PM",
        "13.03.2024 14:05:00",
        "2024-03-13 14:05 UTC",
    ],
)
def test_times_become_utc(load, written):
    assert load(f"at,n\n{written},1\n")[1][0][0].isoformat() == "2024-03-13T14:05:00"


@pytest.mark.parametrize(("zone", "expected"), [("Europe/Berlin", "13:05"), ("+05:30", "08:35")])
def test_a_time_without_an_offset_is_in_the_given_zone(load, zone, expected):
    with connect(zone) as connection:
        [(at, _)] = load("at,n\n2024-03-13 14:05:00,1\n", connection)[1]
    assert at == datetime.fromisoformat(f"2024-03-13 {expected}")


def test_what_is_ambiguous_or_mixed_stays_text_with_a_reason(load):
    table, _ = load("day,n,zip,gap\n01/02/2024,1,01234,N/A\n03/02/2024,2,99999,5\n04/02/2024,many,10115,\n")
    assert table.columns == {"day": "VARCHAR", "n": "VARCHAR", "zip": "VARCHAR", "gap": "BIGINT"}
    assert "day or the month first" in table.unread["day"]
    assert table.unread["n"] == "'many' is not a number"


def test_an_undecided_comma_is_read_by_the_delimiter_and_noted(load):
    table, rows = load("a;b\nx;1,234\n")
    assert rows == [("x", 1.234)]
    assert "decimal mark" in table.notes[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("a,b\n1,2\n1,2\n1,2,3\n", "line 4: 3 values under 2 headings"),
        ("a,b\n" + "x" * 2 * MAX_LINE_CHARACTERS, "a line past the limit"),
        (",".join(f"c{i}" for i in range(5001)), "over 5,000 columns"),
        (b"PAR1 but nothing more", "cannot be read as a table"),
    ],
    ids=["empty", "ragged", "long", "wide", "parquet"],
)
def test_a_refusal_names_the_cause(load, content, cause):
    with pytest.raises(BadInputError, match=cause):
        load(content)


def test_parquet_is_known_by_its_content(connection, tmp_path):
    path = tmp_path / "export[1].bin"
    connection.execute(f"COPY (SELECT 7 AS n) TO '{path}' (FORMAT parquet)")
    assert load_table(connection, path, "t").columns == {"n": "INTEGER"}


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(
    rows=st.lists(
        st.tuples(st.text(alphabet="ab;,\"'|é\n", max_size=6), st.floats(allow_nan=False, allow_infinity=False)),
        min_size=1,
        max_size=6,
    ),
    delimiter=st.sampled_from(",;\t"),
    mark=st.sampled_from(".,"),
)
def test_written_rows_are_read_back(connection, tmp_path_factory, rows, delimiter, mark):
    path = tmp_path_factory.mktemp("rows") / "t.csv"
    expected = [(f"<{text}>", number) for text, number in rows]
    with path.open("w", newline="", encoding="utf-8") as file:
        written = [(text, f"{number:.17e}".replace(".", mark)) for text, number in expected]
        csv.writer(file, delimiter=delimiter).writerows([("text", "number"), *written])
    load_table(connection, path, "t")
    assert connection.execute("FROM t").fetchall() == expected
