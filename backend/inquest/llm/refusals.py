"""What a server's refusal means. Providers differ in status, shape and wording."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Self

from inquest.domain.masking import mask
from inquest.llm.endpoints import Endpoint
from inquest.llm.wire import Dialect, Request

_OVERFLOW = re.compile(
    r"context[ _](?:length|size|window)|prompt is too long|maximum number of tokens|exceed the configured limit"
    r"|too many tokens|reduce the length"
)
_WINDOW = re.compile(r'(?:n_ctx"?:|context (?:length|size|window)(?: is| of)?) ?\(?(\d{4,7})')
_QUOTA = re.compile(r"insufficient_quota|credit balance|billing_hard_limit|insufficient (?:credits|balance)|perday")
_BAD_KEY = re.compile(r"api[ _-]?key.{0,20}(?:not valid|invalid)|(?:invalid|incorrect|valid).{0,3}api[ _-]?key")
_BAD_MODEL = re.compile(r"model_not_found|(?:unknown|invalid) model|model.{0,80}(?:not found|not exist)")
_WAIT_IN_TEXT = re.compile(r"(?:retry|try again) in ([\d.]+) ?(ms|s)")
# llama.cpp and Ollama answer 500 when they cannot read their own model's call.
_FAULTS_OF_TOOL_CALLS = ("--jinja", "parse tool call", "parsing tool call")
_BUSY = (408, 409, 429, 503, 529)


class Refusal(Exception):  # noqa: N818
    """A reply with an error status."""

    def __init__(self, status: int, body: str, headers: Mapping[str, str]) -> None:
        super().__init__(f"HTTP {status}: {_gist(body)}")
        self.status = status
        self._text = body[:4000].lower()
        self._headers = headers

    @classmethod
    def inside(cls, reply: object) -> Self | None:
        """A gateway that has already sent its 200 puts the provider's refusal in the body."""
        error = reply.get("error") if isinstance(reply, dict) and not reply.get("choices") else None
        if not (error and isinstance(error, dict)):
            return None
        code = error.get("code")
        return cls(code if isinstance(code, int) and 400 <= code < 600 else 500, json.dumps(reply), {})

    @property
    def may_pass(self) -> bool:
        """Whether another request may well be answered: this one met an outage, or was itself objected to."""
        return not self.is_quota and (self.status in (400, 422) or self.is_server_fault) and not self.is_busy

    @property
    def is_quota(self) -> bool:
        return self.status == 402 or bool(_QUOTA.search(self._text))

    @property
    def is_overflow(self) -> bool:
        return self.status == 413 or (self.status != 429 and bool(_OVERFLOW.search(self._text)))

    @property
    def is_busy(self) -> bool:
        return self.status in _BUSY and not self.is_quota

    @property
    def is_server_fault(self) -> bool:
        return self.status >= 500 and not self.is_overflow and not self._mentions(*_FAULTS_OF_TOOL_CALLS)

    @property
    def window(self) -> int | None:
        """The context window that an overflow names."""
        found = _WINDOW.search(self._text)
        return int(found[1]) if found else None

    @property
    def retry_after(self) -> float | None:
        with suppress(KeyError, ValueError):
            return max(0, float(self._headers["retry-after-ms"]) / 1000)
        with suppress(KeyError, ValueError):
            return max(0, float(self._headers["retry-after"]))
        with suppress(KeyError, ValueError, TypeError):
            return max(0, (parsedate_to_datetime(self._headers["retry-after"]) - datetime.now(UTC)).total_seconds())
        with suppress(ValueError):
            if found := _WAIT_IN_TEXT.search(self._text):
                return float(found[1]) / (1000 if found[2] == "ms" else 1)
        return None

    def adapt(self, endpoint: Endpoint, dialect: Dialect, request: Request) -> str | None:
        """Change the dialect so that asking again may help. When nothing can, return one line for the user."""
        if (fault := self._lasting_fault(endpoint)) or self._give_up_a_feature(dialect, request):
            return fault
        return f"{endpoint.model} refused a plain request ({self}); check {endpoint.setting('name')}."

    def _lasting_fault(self, endpoint: Endpoint) -> str | None:
        if self.is_quota:
            return f"The quota for {endpoint.model} is spent ({self}); top it up, or set model.fallbacks."
        if self.status in (401, 403) or _BAD_KEY.search(self._text):
            return f"{endpoint.base_url} refused the key ({self}); check {endpoint.key_variable}."
        if self._asks_for_responses:
            return None
        if _BAD_MODEL.search(self._text) or (self.status == 404 and self._mentions("model")):
            return f"{endpoint.base_url} has no model {endpoint.model} ({self}); check {endpoint.setting('name')}."
        if self.status in (404, 405) or self.status < 400:
            return no_model_api(endpoint, str(self))
        if self.is_busy or self.is_server_fault:
            return f"{endpoint.model} stayed unavailable ({self}); try later, or set model.fallbacks."
        return None

    def _give_up_a_feature(self, dialect: Dialect, request: Request) -> bool:
        """The one that is objected to, or else the likeliest. False when there is none left."""
        if self._asks_for_responses and not dialect.always_responses:
            dialect.always_responses = True
        elif dialect.cap_fields and self._mentions("max_tokens", "max_completion_tokens", "max_output_tokens"):
            del dialect.cap_fields[0]
        elif dialect.reasoning_effort and self._mentions("reasoning", "thinking"):
            dialect.reasoning_effort = None
        elif dialect.system_role and self._mentions("system role", "developer instruction", "roles must alternate"):
            dialect.system_role = False
        elif request.tools:
            dialect.native_tools = False
        elif request.schema and dialect.schemas:
            dialect.schemas = False
        else:
            return False
        return True

    @property
    def _asks_for_responses(self) -> bool:
        return self._mentions("in v1/responses", "use /v1/responses", "tools with reasoning_effort")

    def _mentions(self, *words: str) -> bool:
        return any(word in self._text for word in words)


def no_model_api(endpoint: Endpoint, sign: str) -> str:
    return (
        f"{endpoint.base_url} is no model API ({sign}); check {endpoint.setting('base_url')}, which often ends in /v1."
    )


def _gist(body: str) -> str:
    found = re.search(r'"(?:message|error|detail)"\s*:\s*("(?:[^"\\]|\\.)*")', body)
    with suppress(ValueError):
        body = json.loads(found[1]) if found else body
    return " ".join(mask(body[:4000]).encode(errors="replace").decode().split())[:160].rstrip(".") or "no reason given"
