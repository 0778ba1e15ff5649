"""Offers tools to a model, and reads its calls in whatever form it wrote them."""

import ast
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from inquest.domain.evidence import ToolCall
from inquest.llm.errors import UnusableReplyError
from inquest.llm.repair import describe, json_objects, literal, without_nulls
from inquest.llm.schemas import Schema, portable, sketch
from inquest.llm.wire import Json, RawCall

_REASON = "why"
_XML_CALL = re.compile(r"<function=([\w.-]+)>(.*?)</function>", re.DOTALL)
_XML_ARGUMENT = re.compile(r"<parameter=(\w+)>\n?(.*?)\n?</parameter>", re.DOTALL)


@dataclass
class ToolSpec:
    name: str
    description: str
    schema: Schema
    validate: Callable[[dict[str, Any]], object] = lambda arguments: None
    """Raises ValidationError for arguments that the tool would refuse."""

    @cached_property
    def parameters(self) -> dict[str, Schema]:
        """Leaving an argument out says the same as null, in fewer tokens."""
        return {name: _not_null(value) for name, value in portable(self.schema).get("properties", {}).items()}

    @property
    def required(self) -> list[str]:
        return list(self.schema.get("required", []))

    @property
    def definition(self) -> Json:
        properties = {_REASON: {"type": "string"}, **self.parameters}
        parameters = {"type": "object", "properties": properties, "required": self.required}
        return {"name": self.name, "description": " ".join(self.description.split()), "parameters": parameters}

    @property
    def call(self) -> str:
        marked = (f"{n}{'' if n in self.required else '?'}: {sketch(value)}" for n, value in self.parameters.items())
        return f"{self.name}({', '.join(marked)})"

    @property
    def signature(self) -> str:
        return f"{self.call}: {self.definition['description']}"


def calls_in(text: str) -> list[RawCall] | None:
    """Calls written as text: JSON, the XML of some chat templates, or Python. None when it holds no such thing."""
    objects = list(json_objects(text))
    for value in objects:
        if isinstance(listed := value.get("calls", value.get("tool_calls")), list):
            return [_from_object(item) if isinstance(item, dict) else RawCall(item, {}) for item in listed]
    xml = [RawCall(name, dict(_XML_ARGUMENT.findall(body)) or body) for name, body in _XML_CALL.findall(text)]
    named = [call for call in map(_from_object, objects) if call.name]
    return xml or named or list(_python_calls(text)) or None


def read_call(name: object, written: object, tools: list[ToolSpec]) -> ToolCall:
    """A valid call, repaired where the intent is plain. Raises UnusableReplyError otherwise."""
    arguments = _arguments(name, written)
    tool = _tool(name, arguments.keys() - {_REASON}, tools)
    reason = "" if _REASON in tool.parameters else arguments.pop(_REASON, "")
    is_open = tool.schema.get("additionalProperties") is True
    if not is_open and (invented := sorted(arguments.keys() - tool.parameters.keys())):
        raise UnusableReplyError(f"{tool.name} has no argument {invented[0]}; it takes {', '.join(tool.parameters)}.")
    if missing := [needed for needed in tool.required if needed not in arguments]:
        raise UnusableReplyError(f"{tool.name} needs the argument {missing[0]}.")
    try:
        tool.validate(arguments)
    except ValidationError as error:
        raise UnusableReplyError(f"Wrong arguments for {tool.name}: {describe(error)}.") from error
    return ToolCall(tool=tool.name, arguments=arguments, reason=" ".join(str(reason).split())[:200])


def _arguments(name: object, written: object) -> dict[str, Any]:
    value = written or {}
    if isinstance(value, str):
        encoded_twice = literal(value) if value.startswith('"') else None
        value = next(json_objects(encoded_twice if isinstance(encoded_twice, str) else value), None)
    if not isinstance(value, dict):
        raise UnusableReplyError(f"The arguments of {name or 'your call'} were not a complete JSON object.")
    return dict(without_nulls(value))


def _tool(name: object, arguments: set[str], tools: list[ToolSpec]) -> ToolSpec:
    if name:
        wanted = _letters(str(name).partition("<")[0].removeprefix("functions."))
        matches = [tool for tool in tools if tool.name == name] or [t for t in tools if _letters(t.name) == wanted]
    else:
        matches = [tool for tool in tools if arguments and set(tool.required) <= arguments <= set(tool.parameters)]
    if len(matches) != 1:
        fault = f"There is no tool {str(name)[:80]}" if name else "Your call named no tool"
        raise UnusableReplyError(f"{fault}; use one of {', '.join(tool.name for tool in tools)}.")
    return matches[0]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _from_object(value: Json) -> RawCall:
    call = value["function"] if isinstance(value.get("function"), dict) else value
    arguments: object = next((call[key] for key in ("arguments", "parameters", "args", "input") if key in call), {})
    if isinstance(arguments, dict) and _REASON in call:
        arguments = {_REASON: call[_REASON], **arguments}
    return RawCall(call.get("tool") or call.get("name"), arguments)


def _python_calls(text: str) -> Iterator[RawCall]:
    for line in re.findall(r"^[ `\[]*([\w.]+\(\w+=.*\))[ `\]]*$", text, re.MULTILINE):
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            if isinstance(call := ast.parse(line, mode="eval").body, ast.Call):
                yield RawCall(ast.unparse(call.func), {word.arg: literal(word.value) for word in call.keywords})


def _not_null(schema: Schema) -> Schema:
    options = [option for option in schema.get("anyOf", []) if option.get("type") != "null"]
    return options[0] | {key: schema[key] for key in schema.keys() & {"description"}} if len(options) == 1 else schema
