import gzip
import time

import pytest

from inquest.domain.errors import SourceError
from inquest.sources import http
from inquest.sources.http import HttpSource, Page, collect, collect_each
from tests.support.http import FakeServer, Reply


def get(*replies):
    """The answer, or the error, and how many requests it took."""
    script = iter(replies)
    with FakeServer(lambda _: next(script)) as server, HttpSource("Service", server.url) as source:
        try:
            return source.get("/data"), len(server.requests)
        except SourceError as error:
            return str(error), len(server.requests)


@pytest.mark.parametrize(
    "headers", [{"Retry-After": 0}, {"X-RateLimit-Reset": 0}, {"X-Sentry-Rate-Limit-Reset": 1_700_000_000}]
)
def test_a_busy_service_is_asked_again(headers):
    assert get(Reply("", 429, headers), Reply("", 503, headers), Reply([1])) == ([1], 3)


@pytest.mark.parametrize("headers", [{"Retry-After": 3600}, {"X-Sentry-Rate-Limit-Reset": time.time() + 86_400}])
def test_a_long_wait_is_not_sat_out(headers):
    assert get(Reply("", 429, headers)) == ("Service is limiting requests (HTTP 429); try again later.", 1)


def test_a_refusal_is_one_line_and_is_not_repeated():
    message, requests = get(Reply("parse error\nat line 1", 400))
    assert "(HTTP 400: parse error at line 1)" in message
    assert requests == 1


def test_a_redirect_does_not_carry_the_key_elsewhere():
    with FakeServer(lambda _: Reply([])) as elsewhere:
        message, _ = get(Reply("", 302, {"Location": elsewhere.url}))
    assert "HTTP 302" in message
    assert elsewhere.requests == []


def test_the_size_limit_holds_after_decompression(monkeypatch):
    monkeypatch.setattr(http, "MAX_REPLY_BYTES", 2**20)
    assert get(Reply(gzip.compress(b"[1]"), headers={"Content-Encoding": "gzip"})) == ([1], 1)
    assert "more than 1 MiB" in get(Reply(gzip.compress(b" " * 2**21), headers={"Content-Encoding": "gzip"}))[0]


def test_a_path_in_the_url_is_kept():
    with FakeServer(lambda request: Reply([request.path])) as server, HttpSource("", f"{server.url}/proxy") as source:
        assert source.get("/api") == ["/proxy/api"]


def test_paging_stops_at_the_limit_and_says_that_there_is_more():
    found = collect(lambda cursor, _: Page([cursor or 0] * 2, (cursor or 0) + 1), limit=5)
    assert found.items == [0, 0, 1, 1, 2]
    assert found.more


def test_a_cursor_that_does_not_move_ends_the_paging():
    assert collect(lambda cursor, _: Page([] if cursor else [1], "same"), limit=100) == Page([1], "same")


def test_a_later_failure_keeps_what_was_read():
    def read(part):
        if part == "second":
            raise SourceError("It broke.")
        return Page([part])

    assert collect_each(read, ["first", "second", "third"]) == Page(["first"], None, ["It broke."])
    with pytest.raises(SourceError):
        collect_each(read, ["second"])
