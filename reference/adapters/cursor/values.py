"""JSON to and from protobuf `Value`s, the form of tool schemas and arguments."""

from collections.abc import Iterable
from typing import Any

from google.protobuf.message import DecodeError

from reference.adapters.cursor.agent_pb2 import Field, Value
from reference.model.errors import build_invalid_request_error, build_malformed_error
from reference.model.json_codec import decode_provider_json
from reference.model.request import Json
from reference.model.schemas import MAX_DEPTH


def encode_fields(document: Json) -> list[Field]:
    """Encode the members of `document`. Raises a 400 if a number exceeds a double."""
    try:
        return _encode_members(document)
    except OverflowError:
        raise build_invalid_request_error(
            "A number in a tool's schema or arguments is too large."
        ) from None


def encode_value(document: Json) -> bytes:
    """Return `document` as a serialised `Value`."""
    return Value(object=Value.Object(fields=encode_fields(document))).SerializeToString()


def _encode_members(document: Json) -> list[Field]:
    return [Field(name=name, value=_encode_node(value)) for name, value in document.items()]


def _encode_node(value: Any) -> bytes:
    if type(value) is str:
        message = Value(text=value)
    elif type(value) is dict:
        message = Value(object=Value.Object(fields=_encode_members(value)))
    elif type(value) is list:
        message = Value(array=Value.Array(items=[_encode_node(item) for item in value]))
    elif type(value) is bool:
        message = Value(flag=value)
    else:
        message = Value(null=0) if value is None else Value(number=float(value))
    return message.SerializeToString()


def decode_fields(fields: Iterable[Field], depth: int = 1) -> Json:
    """Decode `fields` into a JSON object, at nesting level `depth`."""
    return {field.name: _decode_node(field.value, depth) for field in fields}


def _decode_node(data: bytes, depth: int) -> Any:
    """Decode the `Value` in `data`, which `depth` objects and arrays enclose."""
    if depth > MAX_DEPTH:
        raise build_malformed_error(f"a call's arguments nest more than {MAX_DEPTH} deep.")
    try:
        value = Value.FromString(data)
    except DecodeError:
        value = Value()
    match value.WhichOneof("kind"):
        case "text":
            return value.text
        case "number":
            # The wire has only doubles, and a client's parser may reject 3.0 for an integer.
            number = value.number
            return int(number) if number.is_integer() and abs(number) < 2**63 else number
        case "flag":
            return value.flag
        case "object":
            return decode_fields(value.object.fields, depth + 1)
        case "array":
            return [_decode_node(item, depth + 1) for item in value.array.items]
        case "null":
            return None
    return decode_provider_json(data, object)  # the service also sends JSON text here
