"""Reduces JSON schemas to what every provider accepts. The full schema is still enforced on the reply."""

import json
from typing import Any

Schema = dict[str, Any]

_MAX_DEPTH = 8


def portable(schema: Schema) -> Schema:
    """No references, bounds, defaults or titles."""
    return _reduced(schema, schema.get("$defs", {}), _MAX_DEPTH)


def closed(schema: Schema) -> Schema:
    """The strict form of a portable schema: all properties required, no others allowed, no descriptions."""
    strict = {key: value for key, value in schema.items() if key != "description"}
    if "properties" in schema:
        properties = {name: closed(value) for name, value in schema["properties"].items()}
        strict |= {"properties": properties, "required": list(properties), "additionalProperties": False}
    if "items" in schema:
        strict["items"] = closed(schema["items"])
    if "anyOf" in schema:
        strict["anyOf"] = [closed(option) for option in schema["anyOf"]]
    return strict


def is_closed(schema: Schema) -> bool:
    """False when it holds a free-form value, which strict mode cannot express."""
    parts = [*schema.get("properties", {}).values(), *schema.get("anyOf", [])]
    parts += [schema["items"]] if "items" in schema else []
    is_free = not schema or (schema.get("type") == "object" and "properties" not in schema)
    return not is_free and all(map(is_closed, parts))


def sketch(schema: Schema) -> str:
    """A portable schema in a few tokens, for the prompt: some servers enforce a schema without showing it."""
    if "enum" in schema:
        shape = "|".join(map(json.dumps, schema["enum"]))
    elif "anyOf" in schema:
        shape = "|".join(map(sketch, schema["anyOf"]))
    elif "properties" in schema:
        shape = "{" + ", ".join(f'"{name}": {sketch(value)}' for name, value in schema["properties"].items()) + "}"
    elif "items" in schema:
        shape = f"[{sketch(schema['items'])}]"
    else:
        shape = str(schema.get("type", "any"))
    return f"{shape} ({schema['description']})" if "description" in schema else shape


def _reduced(schema: object, definitions: Schema, depth: int) -> Schema:
    if not isinstance(schema, dict) or depth == 0:
        return {}
    if "$ref" in schema:
        siblings = {key: value for key, value in schema.items() if key != "$ref"}
        return _reduced(definitions.get(schema["$ref"].rpartition("/")[2], {}) | siblings, definitions, depth - 1)
    reduced = {key: schema[key] for key in ("type", "enum", "required") if key in schema}
    if "const" in schema:
        reduced["enum"] = [schema["const"]]
    if "properties" in schema:
        reduced["properties"] = {
            name: _reduced(value, definitions, depth - 1) for name, value in schema["properties"].items()
        }
    elif "description" in schema:
        reduced["description"] = schema["description"]
    if schema.get("type") == "array":
        reduced["items"] = _reduced(schema.get("items", {"type": "string"}), definitions, depth - 1)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        reduced["anyOf"] = [_reduced(option, definitions, depth - 1) for option in options]
    return reduced
