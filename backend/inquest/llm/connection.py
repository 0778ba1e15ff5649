"""Gets one usable answer from one endpoint, learning on the way what that endpoint can take."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from inquest.domain.events import Event, ModelUsed, Noted
from inquest.domain.incident import Gap
from inquest.domain.masking import mask, mask_json
from inquest.llm.budget import Budget
from inquest.llm.endpoints import Endpoint
from inquest.llm.errors import ModelError, UnusableReplyError
from inquest.llm.fencing import fence, fit, shorten
from inquest.llm.prompts import Prompt
from inquest.llm.questions import Form, Question, ToolsIgnoredError
from inquest.llm.refusals import Refusal, no_model_api
from inquest.llm.tokens import estimate_tokens, was_truncated
from inquest.llm.transport import Transport, UnreachableError
from inquest.llm.wire import Completion, Dialect, Request, decode, encode

_ASSUMED_WINDOW = 8000
_SMALLEST_WINDOW = 1024
_LARGEST_PROMPT = 12_000
_LARGEST_REPLY = 16_000
_FRAMING_TOKENS = 60
_REPLIES_PER_QUESTION = 2
_FAILURES_BEFORE_RETIRING = 3


@dataclass
class Run:
    """What the connections of one run share."""

    budget: Budget
    timeout: float
    patience: float
    emit: Callable[[Event], None]
    add_gap: Callable[[Gap], None]
    is_cancelled: Callable[[], bool]


class Connection:
    def __init__(self, endpoint: Endpoint, run: Run) -> None:
        self.endpoint = endpoint
        self.fault = endpoint.fault
        """Why it is not called again in this run."""
        self.transport = Transport(endpoint, run.is_cancelled, lambda text: run.emit(Noted(text=text)))
        self._run = run
        self._window = endpoint.settings.context_window or endpoint.preset.context_window
        self._failures = 0
        self._has_worked = False
        self._thinks_at_length = False
        self._dialect = Dialect.of(endpoint)
        self._has_called_natively = False

    @property
    def room(self) -> int:
        """Tokens for a prompt. The rest of the window is for the reply, and for the estimate's error."""
        return min(_LARGEST_PROMPT, (self._window or _ASSUMED_WINDOW) * 7 // 10)

    def answer(self, step: str, prompt: Prompt, question: Question, limit: int | None) -> Any:
        if self.fault:
            raise ModelError(self.fault)
        correction, problem, chances = "", "", _REPLIES_PER_QUESTION
        while chances:
            completion, form = self._complete(step, prompt, question, correction, limit)
            self._has_called_natively |= bool(completion.calls)
            try:
                answer = question.read(self._whole(completion), form, is_last_chance=chances == 1)
            except UnusableReplyError as error:
                if isinstance(error, ToolsIgnoredError):
                    if self._has_called_natively and completion.text:
                        return []
                    self._dialect.native_tools = False
                    continue
                problem, correction, chances = str(error), _correction(completion, error), chances - 1
            else:
                self._failures, self._has_worked = 0, True
                return answer
        told = problem.splitlines()[0][:200].rstrip(".")
        setting = self.endpoint.setting("name")
        raise self._failed(f"{self.endpoint.model} gave no usable reply ({told}); if that lasts, change {setting}.")

    def _whole(self, completion: Completion) -> Completion:
        if completion.is_cut_off:
            self._thinks_at_length = True
            raise UnusableReplyError("The reply was cut off at the length limit, and must be briefer.")
        return completion

    def _complete(
        self, step: str, prompt: Prompt, question: Question, correction: str, limit: int | None
    ) -> tuple[Completion, Form]:
        """Every pass of the loop gives up a feature or a part of the window, so it ends."""
        while True:
            room = min(self.room, limit or self.room)
            form = question.form(self._dialect.native_tools, room)
            request, size = self._request(prompt, form, correction, room)
            try:
                completion = self._send(step, request, size)
            except Refusal as refusal:
                self._learn(refusal, request, size)
            else:
                if not self._narrowed_by_truncation(request, completion):
                    return completion, form

    def _request(self, prompt: Prompt, form: Form, correction: str, room: int) -> tuple[Request, int]:
        instructions = mask(prompt.instructions)
        overhead = estimate_tokens(instructions + json.dumps(form.tools or form.schema)) + _FRAMING_TOKENS
        task = mask("\n\n".join(filter(None, [prompt.task, correction, form.rule])))
        task = fit(task.encode(errors="replace").decode(), room - overhead)
        size = overhead + estimate_tokens(task)
        window = self._window or _ASSUMED_WINDOW
        if size > window * 0.9:
            raise ModelError(f"The prompt does not fit {window:,} tokens; enlarge the window and model.context_window.")
        # A model that thinks before it answers may need more than an assumed window leaves.
        reply = _LARGEST_REPLY // 2 if self._thinks_at_length and not self._window else (window - size) * 3 // 4
        return Request(instructions, task, min(reply, _LARGEST_REPLY), form.schema, mask_json(form.tools)), size

    def _send(self, step: str, request: Request, size: int) -> Completion:
        run, endpoint = self._run, self.endpoint
        run.budget.check(size, endpoint.cost(size, 0))
        path, body = encode(request, endpoint.model, self._dialect)
        started, left = time.monotonic(), run.budget.seconds_left
        try:
            completion = decode(self.transport.post(path, body, min(run.timeout, left), min(run.patience, left)))
        except UnreachableError as error:
            raise self._faltered(str(error)) from error
        finally:
            run.budget.spend_time(time.monotonic() - started)
        if completion is None:
            raise self._faltered(no_model_api(endpoint, "it sent no completion"))
        sent = completion.prompt_tokens or size
        written = completion.completion_tokens or estimate_tokens(_as_text(completion))
        cost = completion.cost if completion.cost is not None else endpoint.cost(sent, written)
        run.budget.spend(sent, written, cost)
        run.emit(ModelUsed(step=step, model=endpoint.model, prompt_tokens=sent, completion_tokens=written, cost=cost))
        return completion

    def _learn(self, refusal: Refusal, request: Request, size: int) -> None:
        if refusal.is_overflow and not refusal.is_quota:
            asked = min(self._window or _ASSUMED_WINDOW, size + request.reply_tokens)
            is_news = refusal.window is not None and refusal.window < (self._window or size + request.reply_tokens)
            self._window = refusal.window if is_news else asked * 2 // 3
        elif fault := refusal.adapt(self.endpoint, self._dialect, request):
            raise (self._faltered if refusal.may_pass else self._retired)(fault) from refusal

    def _narrowed_by_truncation(self, request: Request, completion: Completion) -> bool:
        """Report a prompt that was cut silently. True when a shorter one is worth sending."""
        read = completion.prompt_tokens
        if not was_truncated(request.instructions + request.task, read):
            return False
        why = (
            f"The server of {self.endpoint.model} silently truncated a prompt to {read:,} tokens. Enlarge its context "
            "window (OLLAMA_CONTEXT_LENGTH for Ollama), or state the real one in model.context_window."
        )
        self._run.add_gap(Gap(what="The model did not see all of a prompt", why=why))
        if not _SMALLEST_WINDOW <= read < (self._window or _ASSUMED_WINDOW):
            return False
        self._window = read
        return True

    def _faltered(self, failure: str) -> ModelError:
        """One slow or broken reply from a server that works is no reason to give it up."""
        return self._failed(failure) if self._has_worked else self._retired(failure)

    def _failed(self, failure: str) -> ModelError:
        self._failures += 1
        return self._retired(failure) if self._failures >= _FAILURES_BEFORE_RETIRING else ModelError(mask(failure))

    def _retired(self, fault: str) -> ModelError:
        self.fault = mask(fault)
        return ModelError(self.fault)


def _as_text(completion: Completion) -> str:
    return "\n".join(filter(None, [completion.text, *(f"{call.name}({call.arguments})" for call in completion.calls)]))


def _correction(completion: Completion, error: UnusableReplyError) -> str:
    reply = fence(shorten(mask(_as_text(completion)), 600), "your last reply")
    return f"{reply}\nThat reply could not be used. {error}"
