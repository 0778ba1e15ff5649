import bz2
import gzip
import json
import lzma
from datetime import UTC, datetime
from itertools import permutations

import pytest

from inquest.analysis.logs.index import LogIndex, open_logs
from tests.support.logs import records_of

WHEN = datetime(2025, 3, 14, 9, 30, 5, tzinfo=UTC)
ISO, EPOCH = "2025-03-14T09:30:05Z", 1741944605
OTLP = {
    "resourceLogs": [
        {
            "resource": {"attributes": [{"key": "service.name", "value": {"stringValue": "api"}}]},
            "scopeLogs": [
                {
                    "logRecords": [
                        {
                            "timeUnixNano": f"{EPOCH}000000000",
                            "severityNumber": 17,
                            "body": {"stringValue": "disk full"},
                        }
                    ]
                }
            ],
        }
    ]
}
FLAT = {"time": ISO, "level": "error", "service": "api", "msg": "disk full"}
WITH_SERVICE = {
    "json": json.dumps(FLAT),
    "upper-case keys": json.dumps({key.upper(): value for key, value in FLAT.items()}),
    "ecs": json.dumps(
        {"@timestamp": ISO, "log": {"level": "ERROR"}, "service": {"name": "api"}, "message": "disk full"}
    ),
    "pino": json.dumps({"level": 50, "time": EPOCH * 1000, "app": "api", "msg": "disk full"}),
    "journald": json.dumps(
        {"__REALTIME_TIMESTAMP": f"{EPOCH}000000", "PRIORITY": "3", "SYSLOG_IDENTIFIER": "api", "MESSAGE": "disk full"}
    ),
    "array": json.dumps([FLAT], indent=2),
    "wrapped array": json.dumps({"logs": [FLAT]}),
    "otlp": json.dumps(OTLP),
    "logfmt": f'ts={ISO} level=error service=api msg="disk full"',
    "csv": f"Timestamp,Level,Service,Message\n{ISO},ERROR,api,disk full",
    "spreadsheet": "Export;;;;\n\nDate;Time;Severity;App;Text\n14.03.2025;09:30:05;Error;api;disk full\n;;;;",
    "rfc 5424": f"<11>1 {ISO} web1 api 12 - - disk full",
    "rsyslog": "2025-03-14T10:30:05+01:00 web1 api[12]: ERROR disk full",
    "docker": json.dumps({"log": json.dumps(FLAT) + "\n", "stream": "stderr", "time": ISO}),
    "cri": f"{ISO} stderr F {json.dumps(FLAT)}",
    "cri in parts": f"{ISO} stderr P ERROR [api] disk\n{ISO} stderr F  full",
    "kubectl": f"{ISO} {json.dumps(FLAT)}",
    "kubectl prefix": f"[pod/api-7d9f/api] {ISO} ERROR disk full",
    "compose": "api-1  | 2025-03-14 09:30:05 ERROR disk full",
    "brackets": f"{ISO} ERROR [api] disk full",
    "python": "2025-03-14 09:30:05,000 - api - ERROR - disk full",
    "pipes": "2025-03-14 09:30:05 | ERROR    | api | disk full",
}
WITHOUT_SERVICE = {
    "logger": "2025-03-14 09:30:05,000 ERROR app.storage: disk full",
    "spring": "2025-03-14 09:30:05.000 ERROR 12 --- [nio-8080-exec-1] c.e.Storage : disk full",
    "log4j": "2025-03-14 09:30:05.000 [main] ERROR com.example.Storage - disk full",
    "gunicorn": "[2025-03-14 11:30:05 +0200] [7] [ERROR] disk full",
    "flask": "[2025-03-14 09:30:05,000] ERROR in app: disk full",
    "celery": "[2025-03-14 09:30:05,000: ERROR/ForkPoolWorker-1] disk full",
    "nginx error": "2025/03/14 09:30:05 [error] 12#12: disk full",
    "apache error": "[Fri Mar 14 09:30:05.000000 2025] [core:error] [pid 12] disk full",
    "postgres": "2025-03-14 09:30:05.000 UTC [12] ERROR:  disk full",
    "level first": "ERROR 2025-03-14 09:30:05 disk full",
    "twelve hours": "03/14/2025 09:30:05 AM ERROR disk full",
    "day first": "14/03/2025 09:30:05 ERROR disk full",
    "epoch": f"{EPOCH}.000 ERROR disk full",
    "colour": f"\x1b[2m{ISO}\x1b[0m \x1b[31mERROR\x1b[0m disk full",
    "docker text": json.dumps({"log": "ERROR disk full\n", "stream": "stderr", "time": ISO}),
}
CLEAN = f"{ISO} INFO café opened\n{ISO} ERROR disk full\n"


@pytest.mark.parametrize("name", WITH_SERVICE | WITHOUT_SERVICE)
def test_every_format_gives_the_same_record(tmp_path, name):
    [record] = records_of(tmp_path, (WITH_SERVICE | WITHOUT_SERVICE)[name] + "\n")
    service = "api" if name in WITH_SERVICE else None
    assert (record.time, record.level, record.service, record.message) == (WHEN, "error", service, "disk full")


@pytest.mark.parametrize(
    "line",
    [
        '10.0.0.7 - - [14/Mar/2025:10:30:05 +0100] "GET /v1/orders/42?full=1 HTTP/1.1" 502 12 "-" "curl/8.1" 0.250',
        f'{ISO} INFO 10.0.0.7:5123 - "GET /v1/orders/42?full=1 HTTP/1.1" 502 in 250ms',
        f"ts={ISO} method=GET path=/v1/orders/42?full=1 status=502 duration=0.25s ip=10.0.0.7",
        json.dumps(
            {"time": ISO, "http": {"method": "GET", "status_code": 502, "url": "/v1/orders/42?full=1"}}
            | {"latency_ms": 250, "remote_addr": "10.0.0.7"}
        ),
    ],
)
def test_a_request_becomes_fields(tmp_path, line):
    [record] = records_of(tmp_path, line)
    expected = {"method": "GET", "path": "/v1/orders/42?full=1", "route": "/v1/orders/{id}", "status": 502}
    assert record.fields.items() >= (expected | {"duration_ms": 250, "client": "10.0.0.7"}).items()
    assert record.time == WHEN


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")),
        *(packer.compress(CLEAN.encode()) for packer in (bz2, lzma)),
        gzip.compress(CLEAN.encode(), mtime=0),
        gzip.compress(CLEAN.encode(), mtime=0)[:-8],
        b"\0" * 500 + CLEAN.encode(),
        CLEAN.rstrip().encode(),
    ],
    ids=range(13),
)
def test_how_a_file_was_saved_changes_nothing(tmp_path, content):
    assert records_of(tmp_path, content) == records_of(tmp_path, CLEAN)


def test_a_cut_last_line_loses_no_other_record(tmp_path):
    whole = json.dumps(FLAT)
    assert records_of(tmp_path, f"{whole}\n{whole[:30]}")[0].message == "disk full"
    assert [record.message for record in records_of(tmp_path, f"[{whole},\n{whole[:30]}")] == ["disk full"]


def test_a_missing_zone_is_stated_unless_one_is_given(tmp_path):
    [record] = records_of(tmp_path, "2025-03-14 10:30:05 ERROR disk full", "Europe/Berlin")
    assert record.time == WHEN
    with open_logs([tmp_path]) as assumed, open_logs([tmp_path], "UTC") as told:
        assert "--timezone" in assumed.assumptions[0]
        assert told.assumptions == []


def test_a_missing_year_comes_from_the_other_logs_and_may_turn_over(tmp_path):
    (tmp_path / "a-syslog").write_text("Dec 31 23:59:00 web1 cron[1]: old\nJan  1 00:01:00 web1 cron[1]: new\n")
    (tmp_path / "b.log").write_text("2021-01-01T00:02:00Z INFO dated\n")
    with open_logs([tmp_path]) as index:
        assert [(r.message, r.time.year) for r in index.records()] == [("old", 2020), ("new", 2021), ("dated", 2021)]
        assert any("no year" in assumption for assumption in index.assumptions)


def test_an_ambiguous_date_is_stated(tmp_path):
    records_of(tmp_path, "03/04/2025 09:30:05 ERROR disk full")
    with open_logs([tmp_path]) as index:
        assert any("03/04/2025" in assumption and "month first" in assumption for assumption in index.assumptions)


def test_rotated_files_named_by_a_glob_come_out_in_time_order(tmp_path):
    (tmp_path / "app.log").write_text("2025-03-14T10:00:00Z INFO third\n2025-03-14T09:00:00Z INFO second\n")
    (tmp_path / "app.log.1.gz").write_bytes(gzip.compress(b"2025-03-13T09:00:00Z INFO first\n"))
    with open_logs([tmp_path / "app.log*", tmp_path / "app.log"]) as index:
        (tmp_path / "app.log").unlink()
        assert [record.message for record in index.records()] == ["first", "second", "third"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: bytes(range(256)) * 20, "binary"),
        (lambda: b"x" * (5 << 20), "line past the limit"),
        (lambda: b'{"a":' * 2000 + b"1" + b"}" * 2000, "nested deeper"),
        (lambda: b'[{"a":' * 2000 + b"1" + b"}]" * 2000, "limit"),
        (lambda: gzip.compress(b"\n" * (40 << 20)), "unpacks past the limit"),
        (lambda: b"\x1f\x8b" + b"not deflate", "cannot be read"),
        (lambda: b"", "no records"),
    ],
)
def test_a_refused_file_is_a_gap_and_the_others_are_read(tmp_path, content, cause):
    (tmp_path / "bad.log").write_bytes(content())
    (tmp_path / "good.log").write_text(CLEAN)
    with LogIndex() as index:
        index.add_files([tmp_path])
        [gap] = index.gaps
        assert cause in gap.why
        assert "bad.log" in gap.why
        assert len(index) == 2


def test_an_unreadable_time_is_stated(tmp_path):
    [record] = records_of(tmp_path, "time,message\n45730.39,disk full")
    with open_logs([tmp_path]) as index:
        assert record.time is None
        assert "'45730.39' cannot be read" in index.assumptions[-1]


@pytest.mark.parametrize("filler", ["x", "7", "a-", "(", "[", "' ", "/a"])
def test_a_very_long_line_is_read(tmp_path, filler):
    [record] = records_of(tmp_path, f"{ISO} ERROR body was {filler * 300_000}")
    assert len(record.message) > 300_000


@pytest.mark.parametrize("written", ["90500", "90,500.0", "90.500,0", "90 500", "9.05E+04", "90.5s", "1m30.5s"])
def test_a_duration_is_read_however_it_is_written(tmp_path, written):
    [record] = records_of(tmp_path, json.dumps({"time": ISO, "msg": "done", "duration": written}))
    assert record.fields["duration_ms"] == 90_500


def test_the_parts_of_a_header_may_come_in_any_order(tmp_path):
    parts = ("[consumer-1]", "[billing]", "com.acme.Listener -", "billing:", "17 ---", "in app:", "[o.e.Monitor   ]")
    lines = [f"2025-03-14 09:30:00,120 WARN  {' '.join(header)} Paid twice" for header in permutations(parts, 3)]

    assert {(r.level, r.message) for r in records_of(tmp_path, "\n".join(lines))} == {("warning", "Paid twice")}


@pytest.mark.parametrize(
    "line",
    [
        "Mar 14 09:30:05 lb haproxy[8]: 81.2.3.4:5511 [14/Mar/2025:09:30:05.120] https~ app/10.0.0.1:80 0/0/1/-1/45 "
        '502 209 - - SH-- 12/12/3/1/0 0/0 "GET /cart HTTP/1.1"',
        f'https {ISO} app/lb/50dc 81.2.3.4:2817 10.0.0.1:80 0.001 0.045 0.000 502 502 0 57 "GET /cart HTTP/1.1" "curl"',
        f'[{ISO}] "GET /cart HTTP/1.1" 502 UC reset - "-" 0 81 45 - "81.2.3.4" "curl" "a-b" "cart:80" "10.0.0.1:80" -',
        '81.2.3.4 - - [14/Mar/2025:09:30:05 +0000] "GET /cart HTTP/2.0" 502 150 "-" "curl" 512 0.045 [prod-cart-80] '
        "[] 10.0.0.1:80 0 0.044 502 9f8e",
        '81.2.3.4 - - [14/Mar/2025:09:30:05 +0000] "GET /cart HTTP/1.1" 502 11 "-" "-" 7 "cart@docker" '
        '"http://10.0.0.1:80" 45ms',
    ],
    ids=["haproxy", "alb", "envoy", "ingress-nginx", "traefik"],
)
def test_a_proxy_names_the_status_the_duration_and_the_upstream(tmp_path, line):
    [record] = records_of(tmp_path, line)
    expected = {"status": 502, "duration_ms": 45, "client": "81.2.3.4", "upstream": "10.0.0.1:80"}
    assert record.fields.items() >= expected.items()


@pytest.mark.parametrize(
    ("line", "status", "duration"),
    [
        ('[GIN] 2025/03/14 - 09:30:05 | 500 |    1.5s |   10.0.0.7 | GET      "/cart"', 500, 1500),
        (f"{ISO} INFO Completed 500 Internal Server Error in 45ms (ActiveRecord: 1.1ms)", 500, 45),
        (f"{ISO} INFO Processed 500 rows in 45 ms", None, 45),
        (f"{ISO} LOG:  duration: 45.0 ms  execute: SELECT 1", None, 45),
        (f"{ISO} INFO retrying in 5s", None, None),
        ('{"ts": 1741944605.1, "logger": "http", "msg": "handled", "status": 500, "duration": 0.045}', 500, 45),
    ],
)
def test_a_duration_is_read_as_its_writer_means_it(tmp_path, line, status, duration):
    [record] = records_of(tmp_path, line)
    assert (record.fields.get("status"), record.fields.get("duration_ms")) == (status, duration)
