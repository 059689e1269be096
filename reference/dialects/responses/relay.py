"""Pass-through of a provider's Responses events, with a terminal event added if it is missing."""

import time

from msgspec import Raw, Struct

from reference.dialects.relay import RelayContext
from reference.dialects.responses.writer import HEARTBEAT, build_stream_error
from reference.framing.sse import encode_sse_event
from reference.model.errors import (
    ProxyError,
    build_truncation_error,
    classify_provider_error,
    redact_secrets,
)
from reference.model.events import Event, Finish, RelayedEvent
from reference.model.json_codec import decode_provider_json, encode
from reference.model.names import generate_id
from reference.model.request import Json

TERMINAL_EVENT_TYPES = ("response.completed", "response.incomplete", "response.failed")


class _Event(Struct):
    sequence_number: int | None = None
    response: dict[str, Raw] | None = None
    item: Raw = Raw(b"null")


class Relay:
    """The `Sink` of an untranslated turn. It redacts `secrets` from error events."""

    def __init__(self, context: RelayContext) -> None:
        self._model = context.model
        self._budget = context.budget
        self._secrets = context.secrets
        self._stream = context.stream
        self._chunks: list[bytes] = []
        self._created_event = self._last_event = b"{}"
        self._done_events: list[bytes] = []
        self._terminal_event: RelayedEvent | None = None
        self._is_started = False

    def push_event(self, event: Event) -> None:
        assert type(event) is RelayedEvent
        if self._terminal_event is not None:
            return
        event_type, data = event.type, event.data
        if not event_type.endswith(".delta"):
            if event_type in ("error", "response.failed"):
                data = redact_secrets(data.decode(errors="replace"), self._secrets).encode()
            if event_type == "response.created":
                self._created_event = data
            elif event_type == "response.output_item.done":
                self._budget.reserve_bytes(len(data))
                self._done_events.append(data)
            elif event_type in TERMINAL_EVENT_TYPES:
                data = self._fill_output(data)
                self._terminal_event = RelayedEvent(event_type, data)
        self._last_event = data
        if self._stream:
            self._is_started = True
            name = event_type.encode() if event_type.isprintable() else b"message"
            if 10 in data or 13 in data:  # LF or CR; searching for an integer is faster
                data = b" ".join(data.splitlines())
            self._chunks.append(encode_sse_event(name, data))

    def take_output(self) -> bytes:
        data = b"".join(self._chunks)
        self._chunks.clear()
        return data

    def render_heartbeat(self) -> bytes:
        self._is_started = True
        return HEARTBEAT

    def render_finish(self, finish: Finish) -> bytes:
        if self._terminal_event is None:
            raise build_truncation_error()
        if self._stream:
            return self.take_output()
        response = decode_provider_json(self._terminal_event.data, _Event).response or {}
        if self._terminal_event.type == "response.failed":
            raise classify_provider_error(
                decode_provider_json(encode(response), Json).get("error") or "The response failed."
            )
        return encode(response)

    def render_failure(self, error: ProxyError) -> bytes:
        if not self._is_started:
            return b""
        if self._terminal_event is None:
            self._chunks.append(
                encode_sse_event(b"response.failed", self._build_failure_event(error))
            )
        return self.take_output()

    def get_final_response(self) -> bytes | None:
        """Return the response object, once the turn has finished."""
        response = (
            self._terminal_event and _parse_event_leniently(self._terminal_event.data).response
        )
        return encode(response) if response else None

    def _fill_output(self, terminal_event: bytes) -> bytes:
        """Add `output` to `terminal_event`: streaming-only services omit it, but SDKs need it."""
        response = _parse_event_leniently(terminal_event).response if self._done_events else None
        if response is None or len(response.get("output", b"")) > len(b"null"):
            return terminal_event
        event = decode_provider_json(terminal_event, dict[str, Raw])
        return encode({**event, "response": {**response, "output": self._get_done_items()}})

    def _get_done_items(self) -> list[Raw]:
        return [_parse_event_leniently(data).item for data in self._done_events]

    def _build_failure_event(self, error: ProxyError) -> bytes:
        response: Json = {"id": generate_id("resp"), "object": "response", "model": self._model}
        response["created_at"] = int(time.time())
        response |= _parse_event_leniently(self._created_event).response or {}
        response |= {
            "status": "failed",
            "output": self._get_done_items(),
            "error": build_stream_error(error),
        }
        last_sequence_number = _parse_event_leniently(self._last_event).sequence_number
        event = {
            "type": "response.failed",
            "sequence_number": 0 if last_sequence_number is None else last_sequence_number + 1,
        }
        return b" ".join(encode(event | {"response": response}).splitlines())


def _parse_event_leniently(data: bytes) -> _Event:
    """Parse `data`, or return an empty event: the stream needs a terminal event regardless."""
    try:
        return decode_provider_json(data, _Event)
    except ProxyError:
        return _Event()
