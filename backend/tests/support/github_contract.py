"""GitHub's own OpenAPI description, as a judge of requests and replies."""

import json
import re
from functools import cache

from jsonschema import Draft4Validator

from tests.support.waiting import RIGS, absent

_BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False}


@cache
def description():
    file = RIGS / "share/api.github.com.json"
    if not file.exists():
        absent("GitHub's OpenAPI description is not installed; scripts/install_test_rigs.sh installs it")
    return json.loads(file.read_bytes(), object_hook=_as_json_schema)


class Operation:
    def __init__(self, method, template):
        self._method = method
        self._pattern = re.sub(r"\{\w+\}", "([^/]+)", re.sub(r"\{(ref|basehead)\}", "(.+)", template))
        self._spec = description()["paths"][template][method.lower()]

    def match(self, request):
        return request.method == self._method and re.fullmatch(self._pattern, request.path.removeprefix("/api/v3"))

    def faults_in_request(self, request):
        parameters = {p["name"]: p for p in map(_resolved, self._spec.get("parameters", [])) if p["in"] == "query"}
        faults = [f"unknown parameter {name}" for name in request.query.keys() - parameters.keys()]
        for name, parameter in parameters.items():
            if (value := request.query.get(name)) is not None:
                faults += _faults(parameter["schema"], int(value) if value.isdecimal() else value)
            elif parameter.get("required"):
                faults.append(f"missing parameter {name}")
        if request.body:
            schema = _resolved(self._spec["requestBody"]["content"]["application/json"]["schema"])
            faults += _faults(schema, request.json)
            faults += [f"unknown field {name}" for name in request.json.keys() - schema["properties"].keys()]
        return faults

    def completed(self, status, body):
        """The body, with a blank for each required field that the fake has no use for."""
        return _completed(self._reply_schema(status), body)

    def faults_in_reply(self, status, body):
        return _faults(self._reply_schema(status), body)

    def _reply_schema(self, status):
        # Any operation can meet bad credentials, a rate limit or an outage, though few of them list these.
        reply = _resolved(self._spec["responses"].get(str(status), {}))
        if status >= 400 and "content" not in reply:
            return {"$ref": "#/components/schemas/basic-error"}
        return reply["content"]["application/json"]["schema"]


def _as_json_schema(node):
    if node.get("nullable") is True and isinstance(node.get("type"), str):
        node["type"] = [node["type"], "null"]
        if "enum" in node:
            node["enum"].append(None)
    return node


def _resolved(node):
    while "$ref" in node:
        _, _, kind, name = node["$ref"].split("/")
        node = description()["components"][kind][name]
    return node


def _faults(schema, value):
    validator = Draft4Validator({"allOf": [schema], "components": description()["components"]})
    return [f"{error.json_path}: {error.message[:200]}" for error in validator.iter_errors(value)]


def _completed(schema, given=None):
    schema = _resolved(schema)
    schema = _resolved((schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf") or [schema])[0])
    kind = schema.get("type", "object")
    if given is None and ("null" in kind or "enum" in schema):
        return None if "null" in kind else schema["enum"][0]
    if "array" in kind:
        return [_completed(schema["items"], item) for item in given or []]
    if "object" in kind:
        fields = {**dict.fromkeys(schema.get("required", [])), **(given or {})}
        known = schema.get("properties", {})
        return {name: _completed(known[name], value) if name in known else value for name, value in fields.items()}
    return _BLANKS[kind] if given is None else given
