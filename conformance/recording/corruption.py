"""Detection of an unparsable frame in a recorded text stream."""

import json
import re

from conformance.codecs import sse
from conformance.model.capabilities import Can
from conformance.model.json_data import parse_json
from conformance.wires.base import Wire

_SSE_FRAME_PATTERN = re.compile(rb".*?(?:\r\n\r\n|\n\n|\r\r)", re.DOTALL)
_NDJSON_FRAME_PATTERN = re.compile(rb".*\n")


def has_unparsable_frame(wire: Wire, body: bytes) -> bool:
    """Return whether a complete frame before the terminal record of `body` is not JSON.

    The parser of a binary `wire` detects this itself.
    """
    if Can.TEXT_FRAMING not in wire.capabilities or parse_json(body) is not None:
        return False
    is_sse = sse.is_stream(body)
    frame_pattern, offset = _SSE_FRAME_PATTERN if is_sse else _NDJSON_FRAME_PATTERN, 0
    while frame := frame_pattern.match(body, offset):
        payloads = [event.data for event in sse.parse_events(frame[0])] if is_sse else [frame[0]]
        if not all(map(_is_valid_payload, payloads)):
            return wire.parse_response(body[:offset]).status == "cut"
        offset = frame.end()
    return False


def _is_valid_payload(payload: str | bytes) -> bool:
    if not payload.strip() or payload.strip() == "[DONE]":
        return True
    try:
        json.loads(payload)
    except ValueError, RecursionError:
        return False
    return True
