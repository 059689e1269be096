"""Conversion of Google's `Schema`, a subset of OpenAPI 3.0, to JSON Schema."""

from contextlib import suppress
from typing import Any

from reference.model.proto_json import convert_to_camel_case
from reference.model.request import Json

# These have the type `int64`, which JSON encodes as a string.
_COUNT_KEYWORDS = frozenset(
    {"minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties"}
)
_PARSERS_BY_TYPE = {"integer": int, "number": float}


def convert_schema(schema: Any) -> Any:
    """Return `schema` as JSON Schema. A value that is not an object is returned unchanged."""
    if not isinstance(schema, dict):
        return schema
    node: Json = {}
    for name, value in schema.items():
        if value is not None:
            node |= _convert_keyword(convert_to_camel_case(name), value)
    ordering, properties = node.pop("propertyOrdering", None), node.get("properties")
    if isinstance(ordering, list) and isinstance(properties, dict):
        names = [name for name in map(str, ordering) if name in properties]
        node["properties"] = dict.fromkeys(names) | properties
    _convert_enum(node)
    if node.pop("nullable", None) is True:
        _allow_null(node)
    return node


def _convert_keyword(keyword: str, value: Any) -> Json:
    match keyword, value:
        case "type", str():
            return {} if value.upper() == "TYPE_UNSPECIFIED" else {"type": value.lower()}
        case "properties" | "defs" | "$defs", dict():
            schemas = {name: convert_schema(child) for name, child in value.items()}
            return {"$defs" if keyword == "defs" else keyword: schemas}
        case "anyOf" | "oneOf" | "allOf", list():
            return {keyword: [convert_schema(child) for child in value]}
        case "items" | "additionalProperties", _:
            return {keyword: convert_schema(value)}
        case "ref", str():
            return {"$ref": value.replace("#/defs/", "#/$defs/", 1)}
        case "example", _:
            return {"examples": [value]}
        case "format", "enum":
            return {}
        case _, str() if keyword in _COUNT_KEYWORDS and value.isdecimal() and len(value) < 20:
            return {keyword: int(value)}
    return {keyword: value}


def _convert_enum(node: Json) -> None:
    """Parse the `enum` of a numeric `node`, whose values Google requires as strings."""
    parse_value, values = _PARSERS_BY_TYPE.get(str(node.get("type"))), node.get("enum")
    if parse_value and isinstance(values, list):
        with suppress(ValueError):
            node["enum"] = [parse_value(value) if type(value) is str else value for value in values]


def _allow_null(node: Json) -> None:
    if isinstance(node.get("type"), str) and node["type"] != "null":
        node["type"] = [node["type"], "null"]
    if isinstance(node.get("anyOf"), list):
        node["anyOf"] = [*node["anyOf"], {"type": "null"}]
    if isinstance(node.get("enum"), list):
        node["enum"] = [*node["enum"], None]
