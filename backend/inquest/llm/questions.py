"""The two things a model is asked for: an answer of a given shape, or its next tool calls."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from pydantic import BaseModel

from inquest.llm.errors import UnusableReplyError
from inquest.llm.fencing import fence
from inquest.llm.repair import parse
from inquest.llm.schemas import Schema, closed, portable, sketch
from inquest.llm.tokens import estimate_tokens
from inquest.llm.tool_calls import ToolSpec, calls_in, read_call
from inquest.llm.wire import Completion, Json

_FINISH = ToolSpec("finish", "Call this alone when no further call would change your answer.", {})


@dataclass
class Form:
    """How the reply is requested."""

    rule: str
    schema: Schema | None = None
    tools: list[Json] = field(default_factory=list)


class ToolsIgnoredError(UnusableReplyError):
    """Native tools were offered, and the reply was prose."""


class Question(Protocol):
    @property
    def identity(self) -> object:
        """What, besides the prompt, makes two questions the same."""

    def form(self, native_tools: bool, room: int) -> Form: ...

    def read(self, completion: Completion, form: Form, is_last_chance: bool) -> Any:
        """The answer as a JSON value. Raises UnusableReplyError."""


@dataclass
class ShapeQuestion:
    shape: type[BaseModel]
    check: Callable[[Any], object] | None

    @property
    def identity(self) -> Schema:
        return portable(self.shape.model_json_schema())

    def form(self, native_tools: bool, room: int) -> Form:
        schema = self.identity
        return Form(f"Reply with one JSON object and nothing else: {sketch(schema)}", closed(schema))

    def read(self, completion: Completion, form: Form, is_last_chance: bool) -> Any:
        answer = parse(completion.text, self.shape)
        if self.check:
            self.check(answer)
        return answer.model_dump(mode="json", by_alias=True)


@dataclass
class ToolQuestion:
    tools: list[ToolSpec]

    @property
    def identity(self) -> list[str]:
        return [tool.name for tool in self.tools]

    def form(self, native_tools: bool, room: int) -> Form:
        definitions = [tool.definition for tool in [*self.tools, _FINISH]]
        # Signatures take about half the tokens of schemas, which matters once other servers add their tools.
        if native_tools and estimate_tokens(json.dumps(definitions)) <= room * 0.6:
            return Form("Reply with tool calls, each with `why`: its purpose in a few plain words.", tools=definitions)
        call = {"why": {"type": "string"}, "tool": {"type": "string", "enum": self.identity}}
        calls = {"type": "array", "items": {"type": "object", "properties": call | {"arguments": {"type": "object"}}}}
        return Form(
            fence("\n".join(tool.signature for tool in self.tools), "tools you can call")
            + '\nReply with one JSON object and nothing else: {"calls": [{"why": its purpose in a few plain words, '
            '"tool": name, "arguments": object}]}. Leave "calls" empty when no further call would change your answer.',
            closed({"type": "object", "properties": {"calls": calls}}),
        )

    def read(self, completion: Completion, form: Form, is_last_chance: bool) -> Any:
        written = completion.calls or calls_in(completion.text)
        if written is None:
            fault = ToolsIgnoredError if form.tools else UnusableReplyError
            raise fault("The reply held no tool call.")
        calls, faults = [], []
        for raw in written:
            try:
                calls.append(read_call(raw.name, raw.arguments, [*self.tools, _FINISH]))
            except UnusableReplyError as error:
                faults += [] if raw.name == _FINISH.name else [str(error)]
        if faults and not (is_last_chance and calls):
            raise UnusableReplyError(" ".join([*dict.fromkeys(faults[:3]), "No call was made; send them all again."]))
        return [call.model_dump() for call in calls if call.tool != _FINISH.name]
