import json
import math
import random
import string
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inquest.analysis.logs.index import open_logs
from inquest.analysis.logs.survey import survey_logs
from inquest.domain.incident import Window
from inquest.sources.logs.clock import Clock
from inquest.sources.logs.framing import frame_lines
from tests.support.logs import START, minute, python_trace, records_of

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
PIECES = [
    *python_trace("KeyError: 1", "total").split("\n"),
    *("\n", "\n", "\n", " ", "\t", "{", "}", "[", '"', ",", "=", "é", "\x1b[0m", "ERROR ", "99/99/9999 99:99:99"),
    *("2025-03-14T09:30:05Z ", "stdout P ", "GET /a/1 500 3ms", "\tat a.B.c(B.java:1)", "time,msg", "1741944605"),
]
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=4), inner, max_size=2),
    max_leaves=3,
)
KEYS = ["time", "date", "level", "service", "msg", "log", "exception", "path", "status", "duration", "ip", "version"]


def read_and_survey(text):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "any.log").write_bytes(text.encode())
        with open_logs([Path(folder)]) as index:
            survey_logs(index, Window(since=START)).model_dump_json()
            assert sum(template.count for template in index.templates()) == len(list(index.records())) == len(index)
            return len(index)


@seeded
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=30).map("".join))
def test_any_text_is_read_or_refused_without_a_crash(text):
    assert read_and_survey(text) <= text.count("\n") + text.count("\r") + 1


@seeded
@given(st.lists(st.dictionaries(st.sampled_from(KEYS), json_values, min_size=1), min_size=1, max_size=3))
def test_any_json_values_under_known_names_are_read(objects):
    lines = [json.dumps({"n": 1} | fields) for fields in objects]
    assert 0 < read_and_survey("\n".join(lines)) <= len(objects)


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.integers(1, 60))
def test_framing_does_not_depend_on_where_the_text_is_cut(text, size):
    def framed(chunks):
        return [record for batch in frame_lines(chunks) for record in zip(*batch, strict=True)]

    assert framed(text[start : start + size] for start in range(0, len(text), size)) == framed([text])


@seeded
@given(
    st.datetimes(datetime(2002, 1, 1), datetime(2030, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
    st.sampled_from(
        [
            "%Y-%m-%dT%H:%M:%S%z",
            "%Y/%m/%d %H:%M:%S",
            "%d/%b/%Y:%H:%M:%S %z",
            "%d.%m.%Y %H:%M:%S",
            "%y%m%d %H%M%S",
            "%a %b %d %H:%M:%S %Y",
            "%b %d, %Y %I:%M:%S %p",
            "%b %d %H:%M:%S",
            "%m-%d %H:%M:%S",
        ]
    ),
)
def test_a_written_time_reads_back(moment, spelling):
    assert Clock(UTC, moment).read([moment.strftime(spelling)]) == [math.floor(moment.timestamp())]


@pytest.mark.parametrize("seed", range(3))
def test_records_read_by_their_form_equal_records_parsed_in_full(tmp_path, seed):
    chance = random.Random(seed)

    def line(number):
        time, status = minute(number / 7), chance.choice((200, 200, 404, 503))
        took, client = chance.choice((0, 1, 200, 503, 1234)), f"10.0.{chance.randrange(3)}.{chance.randrange(9)}"
        name, path = "".join(chance.choices(string.ascii_lowercase, k=6)), f"/v{chance.randint(1, 2)}/orders/{number}"
        fields = {"time": time.timestamp(), "level": chance.choice((30, 50)), "app": f"api{chance.randrange(3)}"}
        clf, level = f"{time:%d/%b/%Y:%H:%M:%S %z}", chance.choice(("INFO", "WARN"))
        return chance.choice(
            (
                json.dumps(fields | {"user": name, "path": path, "status": status, "took": took, "ip": client}),
                f'{client} - - [{clf}] "GET {path} HTTP/1.1" {status} {took} "-" "é" {took / 1000}',
                f"{time.isoformat()} {level} [s{chance.randrange(3)}] {name} is {took}ms late",
                f"<{chance.choice((11, 14))}>1 {time.isoformat()} web1 cron - - - ran {took} jobs",
            )
        )

    (tmp_path / "mixed.log").write_text("\n".join(map(line, range(4000))))
    with open_logs([tmp_path]) as index:
        columns = index.columns
        requests = {int(request["row"]): request for request in columns.requests}
        for _, row, entry in index.entries():
            kind, record = columns.kind_of_row[row], index.record(row)
            assert columns.templates[columns.template_of_kind[kind]].level == entry.level
            assert columns.kinds[kind].service == entry.service
            assert columns.times[row] == pytest.approx(minute(row / 7).timestamp(), abs=1)
            if entry.request:
                _, route, client, status, duration = requests[row].tolist()
                read = (columns.routes[route], columns.clients[client], status, round(duration))
                assert read == (
                    *map(record.fields.get, ("route", "client", "status")),
                    round(entry.request.duration_ms),
                )


def test_names_are_variables_but_a_failure_never_hides_among_them(tmp_path):
    chance = random.Random(1)
    names = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(9000)]
    records = records_of(tmp_path, "".join(f"{START.isoformat()} INFO sync of peer {n}\n" for n in [*names, "failed"]))
    assert len({record.template for record in records[:-1]}) == 1
    assert records[-1].template != records[0].template


@seeded
@given(st.lists(st.integers(1_600_000_000_000, 1_800_000_000_000), min_size=1))
def test_stamps_of_several_layouts_are_read_together(milliseconds):
    spellings = (
        str,
        lambda time: time / 1000,
        lambda time: f"{datetime.fromtimestamp(time // 1000, UTC):%d-%b-%Y %H:%M:%S}.{time % 1000:03}",
    )
    stamps = [spellings[time % 3](time) for time in milliseconds]

    missing, *times = Clock(UTC, START).read([None, *stamps])

    assert math.isnan(missing)
    assert times == pytest.approx([time / 1000 for time in milliseconds], abs=1e-4)
