import json
import traceback

import pytest

from inquest.sources.logs.records import records_from_lines
from inquest.sources.logs.stacks import parse_stack
from tests.support.logs import START, python_trace, records_of

STAMP = "2025-03-14T09:30:05Z"
JAVA = """java.lang.IllegalStateException: no stock
\tat com.shop.Cart.total(Cart.java:42)
\tat java.base/java.lang.Thread.run(Thread.java:833)
Caused by: java.io.IOException: closed
\tat com.shop.Db.read(Db.java:7)
\t... 2 more"""
NODE = """TypeError: Cannot read properties of undefined (reading 'id')
    at total (/app/src/cart.js:42:7)
    at /app/node_modules/express/lib/router.js:9:1"""
GO = """panic: runtime error: index out of range [3] with length 3

goroutine 1 [running]:
main.total(0x1, {0x2, 0x3})
\t/app/cart.go:42 +0x1d
main.main()
\t/app/main.go:9 +0x25"""


def raised(group):
    try:
        try:
            {}["price"]
        except KeyError as error:
            raise ExceptionGroup("several", [error]) if group else ValueError("no price") from error
    except (ValueError, ExceptionGroup):
        return traceback.format_exc().rstrip()


TRACES = {
    "KeyError": python_trace("KeyError: 'EUR'", "total"),
    "ValueError": raised(group=False),
    "ExceptionGroup": raised(group=True),
    "java.lang.IllegalStateException": JAVA,
    "TypeError": NODE,
    "panic": GO,
}
WRAPPERS = {
    "plain": lambda line: line,
    "cri": lambda line: f"{STAMP} stderr F {line}",
    "kubectl": lambda line: f"{STAMP} {line}",
    "compose": lambda line: f"api-1  | {line}",
    "syslog": lambda line: f"Mar 14 09:30:05 web1 api[7]: {line}",
    "docker": lambda line: json.dumps({"log": f"{line}\n", "stream": "stderr", "time": STAMP}),
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("error_type", TRACES)
def test_a_trace_stays_with_its_record(tmp_path, error_type, wrapper):
    text = f"2025-03-14 09:30:05 ERROR request failed\n{TRACES[error_type]}\n2025-03-14 09:30:06 INFO next"
    failed, following = records_of(tmp_path, "\n".join(map(WRAPPERS[wrapper], text.split("\n"))))
    assert failed.stack == parse_stack(TRACES[error_type])
    assert (failed.stack.error_type, failed.level) == (error_type, "error")
    assert (following.message, following.line) == ("next", text.count("\n") + 1)


@pytest.mark.parametrize("error_type", TRACES)
def test_a_trace_on_standard_error_is_a_record_of_its_own(tmp_path, error_type):
    before, crash = records_of(tmp_path, f"{STAMP} INFO serving\n{TRACES[error_type]}\n")
    assert before.stack is None
    assert (crash.line, crash.stack.error_type, crash.time) == (2, error_type, before.time)
    assert crash.level == ("critical" if error_type == "panic" else "error")


@pytest.mark.parametrize(
    ("trace", "path"), [(JAVA, "com/shop/Cart.java"), (NODE, "/app/src/cart.js"), (GO, "/app/cart.go")]
)
def test_the_innermost_frame_comes_last(trace, path):
    innermost = parse_stack(trace).frames[-1]
    assert (innermost.path, innermost.line) == (path, 42)


@pytest.mark.parametrize("group", [False, True])
def test_causes_are_kept(group):
    assert parse_stack(raised(group)).causes[-1].error_type == "KeyError"


def test_traces_survive_the_edges_of_the_pieces_that_a_file_is_read_in(tmp_path):
    records = records_of(tmp_path, f"{STAMP} ERROR failed\n{TRACES['ValueError']}\n" * 1200)
    assert len(records) == 1200
    assert len({record.raw for record in records}) == 1


def test_traces_are_grouped_by_error_and_place(tmp_path):
    errors = [
        ("KeyError: 'EUR'", "total"),
        ("KeyError: 'GBP'", "total"),
        ("KeyError: 'EUR'", "tax"),
        ("OSError", "tax"),
    ]
    lines = [json.dumps({"time": STAMP, "msg": "request failed", "exc_info": python_trace(*e)}) for e in errors]
    templates = [record.template for record in records_of(tmp_path, "\n".join(lines))]
    assert templates[0] == templates[1]
    assert len(set(templates)) == 3


def test_a_live_stream_is_joined_like_a_file():
    [record] = records_from_lines([(START, line) for line in TRACES["KeyError"].split("\n")], "Loki", "api")
    assert (record.time, record.service, record.stack.frames[-1].code) == (START, "api", "total = prices[code]")


def test_a_node_error_may_be_named_in_lower_case():
    stack = parse_stack('error: relation "carts" does not exist\n    at total (/app/src/cart.js:42:7)')
    assert (stack.language, stack.message) == ("node", 'relation "carts" does not exist')
