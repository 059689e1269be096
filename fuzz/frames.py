"""Edits to the frames of a provider's response."""

import base64
import re
from dataclasses import replace

from hypothesis import strategies as st

from conformance.codecs import connect, eventstream
from conformance.model.json_data import encode_json, parse_json
from conformance.model.script import Ending, Pause
from fuzz.inputs import (
    apply_byte_edits,
    apply_json_edits,
    byte_edits,
    generate_json_edits,
    generate_messages,
    generate_objects,
    positions,
)
from reference.adapters.cursor import agent_pb2
from reference.adapters.devin import devin_pb2

ADAPTERS = {
    "openai-chat": "chat",
    "openai-responses": "responses",
    "azure-openai": "responses",
    "anthropic": "anthropic",
    "azure-chat": "chat",
    "vertex-anthropic": "anthropic",
    "bedrock-anthropic": "anthropic",
    "bedrock-converse": "bedrock",
    "google": "google",
    "ollama-native": "ollama",
    "kiro": "kiro",
    "devin": "devin",
    "cursor": "cursor",
}
_PROTOBUF_TYPES = {"cursor": agent_pb2.ServerMessage, "devin": devin_pb2.ChatResponse}
_JSON_OBJECT_PATTERN = re.compile(rb"\{.*\}")


def generate_frame_edits(wire):
    """Return a strategy for lists of edits to the frames of `wire`."""
    package = f"reference.adapters.{ADAPTERS[wire]}"
    payload_edits, new_frames = generate_json_edits(package), generate_objects(package)
    if message_type := _PROTOBUF_TYPES.get(wire):
        payload_edits, new_frames = byte_edits, generate_messages(message_type.DESCRIPTOR)
    edit = st.one_of(
        st.tuples(st.just("edit"), positions, payload_edits),
        st.tuples(st.just("edit"), positions, payload_edits),
        st.tuples(st.just("remove"), positions, st.none()),
        st.tuples(st.just("repeat"), positions, positions),
        st.tuples(st.just("splice"), positions, byte_edits),
        st.tuples(st.just("insert"), positions, new_frames),
    )
    return st.lists(edit, min_size=1, max_size=3)


def get_body(response):
    """Return the concatenated bytes of `response`."""
    return b"".join(step for step in response.steps if isinstance(step, bytes))


def apply_frame_edits(response, wire, edits):
    """Apply `edits` to `response` on `wire`, and replace an indefinite stall with a pause."""
    if not response.status:  # a step sends the headers, and editing would drop that step
        return response
    frames = [step for step in response.steps if isinstance(step, bytes)]
    for action, position, operand in edits:
        if not frames:
            break
        index = position % len(frames)
        match action:
            case "remove":
                del frames[index]
            case "repeat":
                frames.insert(operand % len(frames), frames[index])
            case "splice":
                frames[index] = apply_byte_edits(frames[index], operand)
            case "insert" if wire in _PROTOBUF_TYPES:
                frames.insert(index, connect.encode_frame(_PROTOBUF_TYPES[wire](**operand)))
            case "insert":
                frames.insert(
                    index, _edit_json(frames[index], lambda _, new_value=operand: new_value)
                )
            case "edit" if wire in _PROTOBUF_TYPES:
                frames[index] = _edit_payload(frames[index], operand)
            case "edit":
                frames[index] = _edit_json(
                    frames[index],
                    lambda document, json_edits=operand: apply_json_edits(document, json_edits),
                )
    endings = (step for step in response.steps if isinstance(step, Ending))
    return replace(
        response,
        steps=[*frames, *(Pause(1) if ending is Ending.SILENCE else ending for ending in endings)],
    )


def _edit_payload(frame, edits):
    return connect.encode_frame(apply_byte_edits(frame[5:], edits), frame[0]) if frame else frame


def _edit_json(frame, transform):
    def transform_json(data):
        document = parse_json(data)
        return encode_json(transform(document)) if isinstance(document, dict) else data

    if frame.startswith(b"\0"):  # an eventstream frame
        try:
            ((headers, payload),) = eventstream.parse_frames(frame)
        except ValueError:
            return frame
        if chunk := re.fullmatch(rb'(\{"bytes":")((?:[\w+/=]{4})*)(".*)', payload):
            event = base64.b64encode(transform_json(base64.b64decode(chunk[2])))
            return eventstream.encode_frame(headers, chunk[1] + event + chunk[3])
        return eventstream.encode_frame(headers, transform_json(payload))
    return _JSON_OBJECT_PATTERN.sub(lambda match: transform_json(match[0]), frame)
