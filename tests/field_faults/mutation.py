"""Applies a fault to the bytes of one exchange. Traffic that it does not change stays identical."""

import json
import logging
from collections.abc import AsyncIterable, AsyncIterator

from tests.field_faults.fault import Fault, Json, JsonResponse

logger = logging.getLogger(__name__)


def parse_object(data: bytes) -> Json | None:
    """Return `data` as a JSON object, or None if it is not one."""
    try:
        value = json.loads(data)
    except ValueError, RecursionError:
        return None
    return value if isinstance(value, dict) else None


def encode_json(value: Json) -> bytes:
    """Return `value` as compact JSON."""
    return json.dumps(value, separators=(",", ":")).encode()


def mutate_request(fault: Fault, data: bytes) -> bytes:
    """Return the request body `data` with `fault` applied."""
    if fault.stage != "request" or (body := parse_object(data)) is None:
        return data
    try:
        fault.mutate(body)
    except AttributeError, KeyError, TypeError:
        # Rejecting a malformed request is left to the reference.
        logger.warning("Fault %s skipped a malformed request body.", fault.name, exc_info=True)
        return data
    return data if body == parse_object(data) else encode_json(body)


def mutate_response(fault: Fault, status: int, data: bytes) -> tuple[int, bytes]:
    """Return the response's `status` and body `data` with `fault` applied."""
    if (body := parse_object(data)) is None:
        return status, data
    response = JsonResponse(status, body)
    if fault.stage == "response":
        fault.mutate(response)
    elif fault.stage == "output" and status == 200:
        fault.mutate(body)
    is_unchanged = response.body == parse_object(data)
    return response.status, data if is_unchanged else encode_json(response.body)


def mutate_frame(fault: Fault, frame: bytes, state: Json) -> bytes:
    """Return the replacement of `frame`, a server-sent event with one `data` line."""
    name_line, _, data = frame.partition(b"data: ")
    if (event := parse_object(data)) is None:
        return frame
    events = fault.mutate(event, state) if fault.stage == "event" else fault.mutate(event)
    if events is None:
        events = [event]
    if events == [parse_object(data)]:
        return frame
    return b"".join(
        (b"event: %b\n" % event["type"].encode() if name_line else b"")
        + b"data: %b\n\n" % encode_json(event)
        for event in events
    )


async def mutate_stream(fault: Fault, chunks: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    """Yield each event of `chunks`, mutated, as soon as it is complete."""
    state: Json = {}
    buffer = b""
    async for chunk in chunks:
        *frames, buffer = (buffer + chunk).split(b"\n\n")
        yield b"".join(mutate_frame(fault, frame + b"\n\n", state) for frame in frames)
    yield buffer
