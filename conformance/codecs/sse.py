"""Encoding and parsing of server-sent events."""

import re
from dataclasses import dataclass
from typing import Any

import httpx
import httpx_sse

from conformance.model.json_data import Json, as_object, encode_json, parse_json

CONTENT_TYPE = "text/event-stream"
DONE = b"data: [DONE]\n\n"
_STREAM_PREFIX_PATTERN = re.compile(rb"(\xef\xbb\xbf)?\s*(data|event|id|retry)?:")


@dataclass(frozen=True)
class Event:
    """A parsed event. `name` is its `event:` line. `body` is empty unless `data` is an object."""

    name: str
    data: str
    body: Json

    @property
    def type(self) -> Any:
        return self.body.get("type")


def encode_event(payload: Any, name: str | None = None) -> bytes:
    """Encode `payload` as a JSON event, with `name` as its event type."""
    event_line = f"event: {name}\n".encode() if name else b""
    return event_line + b"data: " + encode_json(payload) + b"\n\n"


def is_stream(body: bytes) -> bool:
    """Return whether `body` is an event stream. Content types are unreliable."""
    return _STREAM_PREFIX_PATTERN.match(body) is not None


def parse_events(body: bytes) -> list[Event]:
    """Parse the complete `body`, dropping an unterminated last event as the standard requires."""
    response = httpx.Response(200, headers={"content-type": CONTENT_TYPE}, content=body)
    events = httpx_sse.EventSource(response).iter_sse()
    return [
        Event(event.event, event.data, as_object(parse_json(event.data)))
        for event in events
        if event.data
    ]
