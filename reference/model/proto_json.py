"""The alternative field names that Google's JSON parser accepts in a Gemini request."""

import re
from typing import Any

from msgspec import Raw

from reference.model.errors import ProxyError
from reference.model.json_codec import decode_client_json, encode

_SNAKE_CASE_BOUNDARY_PATTERN = re.compile(r"(?<=[a-z])_([a-z])")
# The values of these fields have user-defined keys.
_OPAQUE_FIELDS = frozenset(
    {
        *("args", "response", "partMetadata", "labels"),
        *("parameters", "parametersJsonSchema", "responseSchema", "responseJsonSchema"),
    }
)
_REPEATED_FIELDS = frozenset(
    {"contents", "parts", "tools", "functionDeclarations", "safetySettings", "stopSequences"}
)


def convert_to_camel_case(name: str) -> str:
    """Return the JSON name of the field `name`."""
    return (
        _SNAKE_CASE_BOUNDARY_PATTERN.sub(lambda match: match[1].upper(), name)
        if "_" in name
        else name
    )


def normalize_value(name: str, value: Any) -> Any:
    """Return the `value` of field `name` in camelCase, with repeated fields as lists."""
    if name in _OPAQUE_FIELDS:
        return value
    if name in _REPEATED_FIELDS and not isinstance(value, list):
        value = [value]
    if isinstance(value, list):
        return [normalize_value("", element) for element in value]
    if not isinstance(value, dict):
        return value
    members = ((convert_to_camel_case(key), member) for key, member in value.items())
    return {key: normalize_value(key, member) for key, member in members if member is not None}


def decode_proto_field[T](name: str, data: Raw, value_type: type[T]) -> T:
    """Decode the field `name` from `data` as `value_type`, or raise a 400 `ProxyError`.

    Structs in `value_type` must forbid unknown fields: that is how snake_case names are detected.
    """
    try:
        return decode_client_json(data, value_type, name)
    except ProxyError:
        value = normalize_value(name, decode_client_json(data, object, name))
    return decode_client_json(encode(value), value_type, name)
