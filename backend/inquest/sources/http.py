"""Reading from an HTTP API: time-outs, retries, size limits, paging and truncation notices, for every adapter."""

import json
import ssl
import time
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from inquest.domain.errors import SourceError

MAX_REPLY_BYTES = 64 * 2**20
MAX_PAGES = 200
MAX_RETRY_WAIT_SECONDS = 30
_BUSY = {429, 502, 503, 504}
_YEAR_SECONDS = 365 * 86_400

Item = TypeVar("Item")
Part = TypeVar("Part")


class _BusyError(SourceError):
    def __init__(self, message: str, wait: float | None) -> None:
        super().__init__(message)
        self.wait = wait


class HttpSource:
    """One service. Every failure is a SourceError that names it. Use it in a `with` block, from any thread.

    Requests are retried, so they must be safe to repeat; pass `attempts=1` for those that are not.
    """

    def __init__(
        self,
        name: str,
        url: str,
        headers: Mapping[str, str] | None = None,
        *,
        timeout: float = 30,
        attempts: int = 3,
        ca_file: Path | None = None,
    ) -> None:
        self.name = name
        self._timeout = timeout
        self._attempts = attempts
        try:
            trust = ssl.create_default_context(cafile=ca_file) if ca_file else url.startswith("https")
            # Redirects are not followed: they would carry vendors' key headers to another host.
            self._client = httpx.Client(base_url=url, headers=headers, timeout=timeout, verify=trust)
        except (OSError, ValueError, httpx.InvalidURL) as error:
            raise SourceError(f"{name} is set up wrongly ({error}); check its url, ca_file and credentials.") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def get(self, path: str, params: Mapping[str, Any] | None = None) -> Any:
        return self.decode(self.request("GET", path, params=params))

    def post(self, path: str, body: Any) -> Any:
        return self.decode(self.request("POST", path, body=body))

    def request(
        self,
        method: str,
        path: str,
        *,
        params: Mapping[str, Any] | None = None,
        body: Any = None,
        headers: Mapping[str, str] | None = None,
        accept: Container[int] = (),
    ) -> httpx.Response:
        """A successful reply, or one whose status is in `accept`. Parameters that are None are left out."""
        given = {key: value for key, value in (params or {}).items() if value is not None}
        request = self._client.build_request(method, path, params=given or None, json=body, headers=headers)
        retrying = Retrying(
            retry=retry_if_exception_type(_BusyError), stop=stop_after_attempt(self._attempts), wait=_wait, reraise=True
        )
        return retrying(self._attempt, request, accept)

    def decode(self, reply: httpx.Response) -> Any:
        with well_formed(self.name):
            return json.loads(reply.content)

    def _attempt(self, request: httpx.Request, accept: Container[int]) -> httpx.Response:
        try:
            reply = self._send(request)
        except httpx.TimeoutException as error:
            raise SourceError(
                f"{self.name} did not answer within {self._timeout:g} s; narrow the query, or raise its timeout."
            ) from error
        except (httpx.RemoteProtocolError, httpx.ReadError) as error:
            raise _BusyError(f"{self.name} broke off its reply ({error}); try again.", None) from error
        except httpx.HTTPError as error:
            raise SourceError(
                f"{self.name} cannot be reached at {request.url.host} ({error}); check its url."
            ) from error
        if reply.is_success or reply.status_code in accept:
            return reply
        raise self._refusal(reply)

    def _send(self, request: httpx.Request) -> httpx.Response:
        # The client's time-out is per read, which a reply that trickles never trips.
        deadline = time.monotonic() + self._timeout
        reply = self._client.send(request, stream=True)
        content = bytearray()
        try:
            for chunk in reply.iter_bytes():
                content += chunk
                if len(content) > MAX_REPLY_BYTES:
                    raise SourceError(f"{self.name} sent more than {MAX_REPLY_BYTES >> 20} MiB; narrow the query.")
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("the reply did not end")
        finally:
            reply.close()
        reply.headers.pop("content-encoding", None)
        return httpx.Response(reply.status_code, headers=reply.headers, content=bytes(content), request=request)

    def _refusal(self, reply: httpx.Response) -> SourceError:
        status = reply.status_code
        said = f"HTTP {status}: {' '.join(reply.text[:300].split())}".removesuffix(": ")
        if status in (401, 403):
            return SourceError(f"{self.name} refused the credentials ({said}); check the token and its permissions.")
        if status not in _BUSY:
            return SourceError(f"{self.name} refused the request ({said}); check its url and the query.")
        state = "is limiting requests" if status == 429 else "is unavailable"
        message, wait = f"{self.name} {state} ({said}); try again later.", _asked_wait(reply.headers)
        return SourceError(message) if wait and wait > MAX_RETRY_WAIT_SECONDS else _BusyError(message, wait)


def _asked_wait(headers: httpx.Headers) -> float | None:
    for name in ("retry-after", "x-ratelimit-reset", "x-sentry-rate-limit-reset"):
        try:
            seconds = float(headers[name])
        except (KeyError, ValueError):
            continue
        # Some vendors count from now, others from 1970.
        return max(0, seconds - time.time() if seconds > _YEAR_SECONDS else seconds)
    return None


def _wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.wait if isinstance(error, _BusyError) else None
    return 0.5 * state.attempt_number if asked is None else asked


@contextmanager
def well_formed(name: str) -> Iterator[None]:
    """Lets an adapter read a reply as documented: any other shape becomes a SourceError."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise SourceError(
            f"{name} sent a malformed reply ({type(error).__name__}: {error}); check that its url names the API."
        ) from error


@dataclass
class Page(Generic[Item]):
    items: list[Item] = field(default_factory=list)
    more: Any = None
    """The cursor of the next page; None on the last."""
    notices: list[str] = field(default_factory=list)
    """The ways in which the service says that this answer is incomplete."""

    def absorb(self, read: "Callable[[], Page[Item]]") -> "Page[Item] | None":
        """Add another page. A failure keeps what was read before it, with a notice, and gives None."""
        try:
            page = read()
        except SourceError as error:
            if not self.items:
                raise
            self.notices.append(str(error))
            return None
        self.items += page.items
        self.notices = list(dict.fromkeys(self.notices + page.notices))
        return page


def collect(read_page: Callable[[Any, int], Page[Item]], limit: int) -> Page[Item]:
    """Follow cursors up to `limit` items; `more` is left set when there were more.

    `read_page` takes a cursor, None at first, and how many items are still wanted.
    """
    whole: Page[Item] = Page()
    for _ in range(MAX_PAGES):
        page = whole.absorb(partial(read_page, whole.more, limit - len(whole.items)))
        if page is None:
            return Page(whole.items, None, whole.notices)
        is_stuck, whole.more = page.more == whole.more, page.more
        if page.more is None or is_stuck or len(whole.items) >= limit:
            break
    if len(whole.items) > limit:
        whole.items, whole.more = whole.items[:limit], whole.more or True
    return whole


def collect_each(read_part: Callable[[Part], Page[Item]], parts: Iterable[Part]) -> Page[Item]:
    """Join the answers to several queries. It stops at a failure, since each further one may cost a time-out."""
    whole: Page[Item] = Page()
    for part in parts:
        if whole.absorb(partial(read_part, part)) is None:
            break
    return whole
