"""Requests and replies of the two APIs: chat completions and responses."""

from dataclasses import dataclass, field
from typing import Any, Self

from inquest.llm.endpoints import Endpoint
from inquest.llm.repair import without_thinking
from inquest.llm.schemas import Schema, is_closed

Json = dict[str, Any]


@dataclass
class Dialect:
    """What an endpoint accepts. It starts from the preset, and loses whatever the server refuses."""

    cap_fields: list[str]
    native_tools: bool
    tools_need_responses: bool
    reasoning_effort: str | None
    always_responses: bool = False
    schemas: bool = True
    system_role: bool = True

    @classmethod
    def of(cls, endpoint: Endpoint) -> Self:
        return cls(
            cap_fields=list(dict.fromkeys([endpoint.preset.cap_field, "max_completion_tokens", "max_tokens"])),
            native_tools=endpoint.settings.tool_calls == "native",
            tools_need_responses=endpoint.preset.tools_need_responses,
            reasoning_effort=endpoint.settings.reasoning_effort,
        )


@dataclass
class Request:
    instructions: str
    task: str
    reply_tokens: int
    schema: Schema | None = None
    tools: list[Json] = field(default_factory=list)


@dataclass
class RawCall:
    name: object
    arguments: object


@dataclass
class Completion:
    text: str = ""
    calls: list[RawCall] = field(default_factory=list)
    is_cut_off: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float | None = None
    """Gateways report it; vendors do not."""


def encode(request: Request, model: str, dialect: Dialect) -> tuple[str, Json]:
    """The path and the body. Sampling settings are never sent: newer models refuse them."""
    output = None
    if request.schema and dialect.schemas:
        output = {"name": "answer", "strict": is_closed(request.schema), "schema": request.schema}
    if dialect.always_responses or (request.tools and dialect.tools_need_responses):
        path, body = "/responses", _responses_body(request, dialect, output)
    else:
        path, body = "/chat/completions", _chat_body(request, dialect, output)
    return path, {"model": model} | {key: value for key, value in body.items() if value not in (None, [])}


def decode(body: object) -> Completion | None:
    """None when it is no reply of either API. No part of it is trusted to have its documented type."""
    reply = _object(body)
    if choices := _objects(reply.get("choices")):
        completion = _from_chat(choices[0])
    elif isinstance(reply.get("output"), list):
        completion = _from_responses(reply)
    else:
        return None
    usage = {key: value for key, value in _object(reply.get("usage")).items() if _is_amount(value)}
    completion.prompt_tokens = int(usage.get("prompt_tokens") or usage.get("input_tokens") or 0)
    written = usage.get("completion_tokens") or usage.get("output_tokens") or 0
    # Gemini counts its thinking in the total alone.
    completion.completion_tokens = int(max(written, usage.get("total_tokens", 0) - completion.prompt_tokens))
    completion.cost = usage.get("cost")
    return completion


def _chat_body(request: Request, dialect: Dialect, output: Json | None) -> Json:
    messages = [{"role": "system", "content": request.instructions}, {"role": "user", "content": request.task}]
    if not dialect.system_role:
        messages = [{"role": "user", "content": f"{request.instructions}\n\n{request.task}"}]
    return {
        "messages": messages,
        "tools": [{"type": "function", "function": tool} for tool in request.tools],
        "response_format": output and {"type": "json_schema", "json_schema": output},
        "reasoning_effort": dialect.reasoning_effort,
        **dict.fromkeys(dialect.cap_fields[:1], request.reply_tokens),
    }


def _responses_body(request: Request, dialect: Dialect, output: Json | None) -> Json:
    return {
        "instructions": request.instructions,
        "input": request.task,
        "store": False,
        "tools": [{"type": "function", "strict": False, **tool} for tool in request.tools],
        "text": output and {"format": {"type": "json_schema", **output}},
        "reasoning": dialect.reasoning_effort and {"effort": dialect.reasoning_effort},
        "max_output_tokens": request.reply_tokens if dialect.cap_fields else None,
    }


def _from_chat(choice: Json) -> Completion:
    message = _object(choice.get("message"))
    functions = [_object(call.get("function")) for call in _objects(message.get("tool_calls"))]
    return Completion(
        text=_text(message.get("content")),
        calls=[RawCall(function.get("name"), function.get("arguments")) for function in functions],
        is_cut_off=choice.get("finish_reason") in ("length", "content_filter"),
    )


def _from_responses(reply: Json) -> Completion:
    items = _objects(reply["output"])
    return Completion(
        text="".join(_text(item.get("content")) for item in items if item.get("type") == "message"),
        calls=[
            RawCall(item.get("name"), item.get("arguments")) for item in items if item.get("type") == "function_call"
        ],
        is_cut_off=reply.get("status") == "incomplete",
    )


def _text(content: object) -> str:
    parts = [content] if isinstance(content, str) else [part.get("text") for part in _objects(content)]
    return without_thinking("".join(part for part in parts if isinstance(part, str)))


def _is_amount(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value < 1e9


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
