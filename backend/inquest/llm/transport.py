"""One HTTP exchange, with back-off, a deadline, and an ear for cancellation."""

import json
import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cached_property
from typing import TYPE_CHECKING

from inquest.domain.errors import CancelledError
from inquest.llm.endpoints import Endpoint
from inquest.llm.errors import ModelError
from inquest.llm.refusals import Refusal
from inquest.llm.repair import storable
from inquest.llm.wire import Json

if TYPE_CHECKING:
    from openai import OpenAI

_ATTEMPTS_AT_A_FAULT = 3
_LONGEST_PAUSE = 60
_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.25


class UnreachableError(ModelError):
    """Nothing answered at the address, or not in time."""


class Transport:
    def __init__(self, endpoint: Endpoint, is_cancelled: Callable[[], bool], note: Callable[[str], None]) -> None:
        self._endpoint = endpoint
        self._is_cancelled = is_cancelled
        self._note = note

    def post(self, path: str, body: Json, timeout: float, patience: float) -> object:
        """The reply's JSON, or None if it is none. Waits out a busy server for up to `patience` seconds."""
        attempt = 0
        while True:
            attempt += 1
            try:
                return self._within(timeout, lambda: self._exchange(path, body, timeout))
            except TimeoutError as error:
                raise UnreachableError(
                    f"{self._endpoint.model} did not answer in {timeout:.4g} s; raise INQUEST_MODEL_TIMEOUT."
                ) from error
            except (Refusal, UnreachableError) as error:
                pause = _pause_after(error, attempt)
                if pause is None or pause > patience:
                    raise
                patience -= pause
                if isinstance(error, Refusal):
                    self._note(f"{self._endpoint.model} is unavailable ({error}); waiting {pause:.0f} s.")
                self._pause(pause)

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()

    @cached_property
    def _client(self) -> "OpenAI":
        from openai import OpenAI

        # Without a key of ours, the package would send OPENAI_API_KEY to whatever server this is.
        return OpenAI(api_key=self._endpoint.key or "none", base_url=self._endpoint.base_url, max_retries=0)

    def _exchange(self, path: str, body: Json, timeout: float) -> object:
        import openai

        limits = openai.Timeout(timeout + 1, connect=_CONNECT_SECONDS)
        try:
            content = self._client.post(path, cast_to=bytes, body=body, options={"timeout": limits})
        except openai.APIStatusError as error:
            raise Refusal(error.status_code, error.response.text, error.response.headers) from error
        except openai.APIError as error:
            cause, setting = error.__cause__ or error, self._endpoint.setting("base_url")
            raise UnreachableError(f"Cannot reach {self._endpoint.base_url} ({cause}); check {setting}.") from error
        try:
            reply = storable(json.loads(content))
        except (ValueError, RecursionError):
            return None
        if refusal := Refusal.inside(reply):
            raise refusal
        return reply

    def _within(self, seconds: float, exchange: Callable[[], object]) -> object:
        """A socket's timeout would neither end a reply that trickles in nor notice a cancellation."""
        _ = self._client  # Importing the package takes about a second, which is not the server's time.
        outcome: Future[object] = Future()

        def run() -> None:
            try:
                outcome.set_result(exchange())
            except Exception as error:  # noqa: BLE001 (raised again in the caller's thread)
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        self._wait(outcome, seconds)
        return outcome.result(timeout=0)

    def _pause(self, seconds: float) -> None:
        self._wait(Future(), seconds)

    def _wait(self, outcome: Future[object], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not outcome.done() and (left := deadline - time.monotonic()) > 0:
            if self._is_cancelled():
                raise CancelledError("The run was cancelled.")
            wait([outcome], timeout=min(left, _POLL_SECONDS))


def _pause_after(error: Refusal | UnreachableError, attempt: int) -> float | None:
    """Seconds before the next attempt, or None when there should be none."""
    back_off = min(_LONGEST_PAUSE, 2.0 ** (attempt - 2)) * random.uniform(0.5, 1)
    if isinstance(error, Refusal) and error.is_busy:
        return max((error.retry_after or 0) * random.uniform(1, 1.1), back_off)
    may_pass = isinstance(error, UnreachableError) or error.is_server_fault
    return back_off if may_pass and attempt < _ATTEMPTS_AT_A_FAULT else None
