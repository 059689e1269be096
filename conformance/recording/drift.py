"""Detection of response events, fields and stop reasons that the wire models do not define."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet

from conformance.codecs import connect, eventstream, sse
from conformance.model.json_data import as_object, as_string, parse_json
from conformance.recording.recordings import Recording
from conformance.wires.base import Wire
from conformance.wires.cursor.agent_pb2 import ServerMessage
from conformance.wires.devin.devin_pb2 import ChatResponse

_SCHEMAS: dict[str, type[Message]] = {"cursor": ServerMessage, "devin": ChatResponse}


@dataclass(frozen=True)
class _KnownNames:
    stops: frozenset[str] = frozenset()
    types: frozenset[str] = frozenset()
    fields: frozenset[str] = frozenset()


@cache
def _load_known_names(wire: Wire) -> _KnownNames:
    tables = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
    table: dict[str, str] = defaultdict(str)
    for name in {wire.protocol, wire.name}:
        for category, names in tables.get(name, {}).items():
            table[category] += f" {names}"
    return _KnownNames(**{category: frozenset(names.split()) for category, names in table.items()})


def find_drift(recording: Recording) -> set[str]:
    """Return the unknown elements of `recording`, such as "field choices.delta.aroma".

    The children of an unknown element are not listed.
    """
    wire, response = recording.wire, recording.interaction.response
    if response.status != 200:
        return set()
    known_names = _load_known_names(wire)
    if schema := _SCHEMAS.get(wire.name):
        payloads = (
            frame.payload for frame in connect.split_frames(response.body)[0] if not frame.is_end
        )
        messages = filter(None, (connect.parse_message(schema, payload) for payload in payloads))
        drift = {
            element for message in messages for element in _find_unknown_field_numbers(message)
        }
    else:
        drift = {
            element
            for event in _parse_events(wire.unwrap_body(response.body))
            for element in _find_unknown_names(event, known_names)
        }
    stop_reason = recording.answer.stop_reason
    is_unknown = (
        stop_reason
        and stop_reason not in wire.stop_reasons
        and stop_reason not in known_names.stops
    )
    if is_unknown and recording.answer.status not in ("failed", "cut"):
        drift.add(f"stop reason {stop_reason}")
    return drift


def _parse_events(body: bytes) -> Iterator[Any]:
    if sse.is_stream(body):
        for event in sse.parse_events(body + b"\n\n"):
            yield event.body if event.name == "message" else {"type": event.name, **event.body}
    elif body.startswith(b"\0"):
        with suppress(ValueError):
            for headers, payload in eventstream.parse_frames(body):
                yield {
                    **as_object(parse_json(payload)),
                    "type": headers.get(":event-type", "error"),
                }
    else:
        yield parse_json(body) or [parse_json(line) for line in body.splitlines()]


def _find_unknown_names(event: Any, known_names: _KnownNames) -> Iterator[str]:
    queue = [("", event)]
    for path, value in queue:
        if isinstance(value, list):
            queue += ((path, member) for member in value)
        elif (
            type_name := as_string(as_object(value).get("type"))
        ) and type_name not in known_names.types:
            if f"{type_name}*" not in known_names.types:
                yield f"type {type_name} in {path[:-1]}" if path else f"event {type_name}"
        else:
            for name, member in as_object(value).items():
                if name in known_names.fields:
                    queue.append((f"{path}{name}.", member))
                elif f"{name}*" not in known_names.fields:
                    yield f"field {path}{name}"


def _find_unknown_field_numbers(message: Message) -> Iterator[str]:
    for unknown_field in UnknownFieldSet(message):  # type: ignore[attr-defined]
        yield f"field {unknown_field.field_number} of {message.DESCRIPTOR.name}"
    for field, value in message.ListFields():
        if field.message_type and not field.message_type.GetOptions().map_entry:
            for member in [value] if isinstance(value, Message) else value:
                yield from _find_unknown_field_numbers(member)
