"""Conversion between JSON and protobuf `Value` messages, for tool schemas and arguments."""

from collections.abc import Iterable
from typing import Any

from conformance.codecs.connect import parse_message
from conformance.model.json_data import Json, parse_json
from conformance.wires.cursor.agent_pb2 import Elements, Member, Members, Value


def encode_members(fields: Json) -> list[Member]:
    """Encode the JSON object `fields` as members."""
    return [Member(key=key, value=_encode_value(value)) for key, value in fields.items()]


def _encode_value(value: Any) -> bytes:
    match value:
        case None:
            message = Value(null=0)
        case bool():
            message = Value(bool=value)
        case str():
            message = Value(string=value)
        case dict():
            message = Value(object=Members(members=encode_members(value)))
        case list():
            message = Value(array=Elements(values=map(_encode_value, value)))
        case _:
            message = Value(number=value)
    return message.SerializeToString()


def decode_members(members: Iterable[Member]) -> Json:
    """Decode `members` as a JSON object."""
    return {member.key: decode_value(member.value) for member in members}


def decode_value(data: bytes) -> Any:
    """Decode `data` as a `Value`, or else as JSON text, as the service's clients do."""
    value = parse_message(Value, data) or Value()
    try:
        match value.WhichOneof("kind"):
            case "null":
                return None
            case "number":
                return int(value.number) if value.number.is_integer() else value.number
            case "string":
                return value.string
            case "bool":
                return value.bool
            case "object":
                return decode_members(value.object.members)
            case "array":
                return [decode_value(element) for element in value.array.values]
    except RecursionError:
        return None
    return parse_json(data)
