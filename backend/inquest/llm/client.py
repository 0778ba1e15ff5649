"""The one way to ask a model: tiers, fallbacks, caps, and replay of finished calls."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from inquest.domain.events import Event
from inquest.domain.evidence import ToolCall
from inquest.domain.incident import Gap
from inquest.domain.journal import Journal
from inquest.domain.report import Usage
from inquest.llm.budget import Budget
from inquest.llm.connection import Connection, Run
from inquest.llm.endpoints import Endpoint, Tier, chains
from inquest.llm.errors import CapReachedError, ModelError
from inquest.llm.prompts import Prompt
from inquest.llm.questions import Question, ShapeQuestion, ToolQuestion
from inquest.llm.repair import Shape
from inquest.llm.tool_calls import ToolSpec
from inquest.settings.config import Config

_GAPS_KEY = "model:gaps"
_ANSWERED_KEY = "model:answered"


def open_model(config: Config, journal: Journal | None = None) -> "ModelClient | None":
    """A client for one run, or None when no model is configured. Wrong settings surface as ModelError on use."""
    endpoints = chains(config)
    return ModelClient(config, endpoints, journal) if endpoints else None


class ModelClient:
    """Every request stands alone, with earlier results as data. So any model of the chain can take any step, and no
    provider's rules for replaying a conversation apply."""

    def __init__(self, config: Config, endpoints: dict[Tier, list[Endpoint]], journal: Journal | None) -> None:
        timeout = config.environment.model_timeout or config.model.timeout
        self._journal = journal
        self._cache = config.environment.cache / "model-replies" if config.model.cache else None
        self._has_answered = False
        self._budget = Budget(config.model, timeout, journal)
        self.gaps = [Gap.model_validate(gap) for gap in (journal and journal.recall(_GAPS_KEY)) or []]
        """What the reader of the result should know although answers came: a truncated prompt, a fallback."""
        is_cancelled = journal.is_cancelled if journal else lambda: False
        run = Run(self._budget, timeout, config.model.retry_seconds, self._emit, self._add_gap, is_cancelled)
        self._connections = {endpoint: Connection(endpoint, run) for chain in endpoints.values() for endpoint in chain}
        self._chains = {tier: [self._connections[endpoint] for endpoint in chain] for tier, chain in endpoints.items()}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for connection in self._connections.values():
            connection.transport.close()

    @property
    def name(self) -> str:
        return ", ".join(dict.fromkeys(chain[0].endpoint.model for chain in self._chains.values()))

    @property
    def has_answered(self) -> bool:
        return self._has_answered or bool(self._journal and self._journal.recall(_ANSWERED_KEY))

    @property
    def usage(self) -> Usage:
        return self._budget.usage.model_copy()

    def room(self, tier: Tier = "medium") -> int:
        """How many tokens a prompt may have before its fenced data is shortened."""
        chain = self._chains[tier]
        return next((connection for connection in chain if not connection.fault), chain[0]).room

    def ask(
        self,
        step: str,
        prompt: Prompt,
        shape: type[Shape],
        tier: Tier = "medium",
        check: Callable[[Shape], object] | None = None,
    ) -> Shape:
        """An answer of this shape. `check` may raise UnusableReplyError, which goes back to the model once."""
        return shape.model_validate(self._answer(step, prompt, ShapeQuestion(shape, check), tier, None))

    def choose_tools(
        self, step: str, prompt: Prompt, tools: list[ToolSpec], tier: Tier = "medium", limit: int | None = None
    ) -> list[ToolCall]:
        """The next calls, with valid arguments; none when the model has finished. `limit` caps the prompt's tokens."""
        return [ToolCall.model_validate(call) for call in self._answer(step, prompt, ToolQuestion(tools), tier, limit)]

    def _answer(self, step: str, prompt: Prompt, question: Question, tier: Tier, limit: int | None) -> Any:
        first = self._chains[tier][0].endpoint
        identity = [first.base_url, first.model, step, prompt.instructions, prompt.task, question.identity]
        digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()
        key = f"model:answer:{digest}"
        if self._journal and (replayed := self._journal.recall(key)) is not None:
            return replayed
        answer = self._cached(digest)
        if answer is None:
            answer = self._down_the_chain(step, prompt, question, tier, limit)
            self._keep(digest, answer)
        self._has_answered = True
        if self._journal:
            self._journal.remember(key, answer)
            self._journal.remember(_ANSWERED_KEY, True)
        return answer

    def _down_the_chain(self, step: str, prompt: Prompt, question: Question, tier: Tier, limit: int | None) -> Any:
        failures: list[str] = []
        for connection in self._chains[tier]:
            try:
                answer = connection.answer(step, prompt, question, limit)
            except CapReachedError:
                raise
            except ModelError as error:
                failures.append(str(error))
            else:
                if failures:
                    self._add_gap(Gap(what=f"{connection.endpoint.model} stood in for another model", why=failures[0]))
                return answer
        raise ModelError(" ".join(dict.fromkeys(failures)))

    def _cached(self, digest: str) -> Any:
        with suppress(OSError, ValueError):
            return json.loads((self._cache / digest).read_bytes()) if self._cache else None
        return None

    def _keep(self, digest: str, answer: Any) -> None:
        # A cache that cannot be written costs a later call, and must not cost this answer.
        with suppress(OSError):
            if self._cache:
                self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
                (self._cache / digest).write_text(json.dumps(answer))

    def _emit(self, event: Event) -> None:
        if self._journal:
            self._journal.emit(event)

    def _add_gap(self, gap: Gap) -> None:
        if all(known.what != gap.what for known in self.gaps):
            self.gaps.append(gap)
            if self._journal:
                self._journal.remember(_GAPS_KEY, [known.model_dump() for known in self.gaps])
