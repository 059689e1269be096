"""The gateway's messages, read from the run's stream or from HTTP/1.1 append requests."""

import asyncio
from contextlib import suppress
from weakref import WeakKeyDictionary, WeakValueDictionary

from conformance.codecs import connect
from conformance.model.http_stream import HttpStream
from conformance.model.script import Canned
from conformance.wires.cursor import agent_pb2 as pb

_PAIRING_TIMEOUT_SECONDS = 2


class _RequestPair:
    """Reorders the appends of one request id into the request body of its response stream."""

    def __init__(self) -> None:
        self.request_body = bytearray()
        self.stream_registered = asyncio.Event()
        self.data_available = asyncio.Event()
        self._pending_messages: dict[int, bytes] = {}
        self._next_sequence_number = 0

    def add_message(self, sequence_number: int, message: bytes) -> None:
        self._pending_messages[sequence_number] = message
        while self._next_sequence_number in self._pending_messages:
            self.request_body += connect.encode_frame(
                self._pending_messages.pop(self._next_sequence_number)
            )
            self._next_sequence_number += 1
        self.data_available.set()


_pairs_by_stream: WeakKeyDictionary[HttpStream, _RequestPair] = WeakKeyDictionary()
_pairs_by_request_id: WeakValueDictionary[str, _RequestPair] = WeakValueDictionary()


async def register_response_stream(stream: HttpStream) -> None:
    """Register `stream` as the response half of a pair, and make the appends its request body."""
    envelopes, _ = connect.split_frames((await stream.read_request()).body)
    request_id = connect.parse_message(pb.TextValue, envelopes[0].payload if envelopes else None)
    pair = _pairs_by_stream[stream] = _pairs_by_request_id.setdefault(
        request_id.text if request_id else "", _RequestPair()
    )
    stream.received_body = pair.request_body
    pair.stream_registered.set()


async def handle_append(stream: HttpStream) -> Canned:
    """Add the append request on `stream` to its pair, and return the response to it."""
    append = connect.parse_message(pb.Append, (await stream.read_request()).body) or pb.Append()
    with suppress(ValueError, TimeoutError):
        message = append.data or bytes.fromhex(append.hex)
        pair = _pairs_by_request_id.setdefault(append.request_id.text, _RequestPair())
        async with asyncio.timeout(_PAIRING_TIMEOUT_SECONDS):
            await pair.stream_registered.wait()
        pair.add_message(append.number, message)
        return connect.build_unary_response(pb.Empty())
    return connect.build_unary_error(400, "invalid_argument", "The append matches no run.")


class Channel:
    """A message channel that reads from the gateway's first message, regardless of prior reads."""

    def __init__(self, stream: HttpStream) -> None:
        self._stream = stream
        self._offset = 0

    async def send(self, *messages: pb.ServerMessage) -> None:
        """Send `messages` to the gateway."""
        if messages:
            await self._stream.write(b"".join(map(connect.encode_frame, messages)))

    async def read(self) -> list[bytes | None]:
        """Return the next payloads, or an empty list once the gateway has stopped sending."""
        received_body = self._stream.received_body
        while len(received_body) - self._offset < self._get_next_frame_size():
            if not await self._wait_for_data():
                return []
        envelopes, remainder = connect.split_frames(bytes(received_body[self._offset :]))
        self._offset = len(received_body) - len(remainder)
        return [envelope.payload for envelope in envelopes]

    def _get_next_frame_size(self) -> int:
        length = self._stream.received_body[self._offset + 1 : self._offset + connect.HEADER_BYTES]
        return connect.HEADER_BYTES + int.from_bytes(length)

    async def _wait_for_data(self) -> bool:
        pair = _pairs_by_stream.get(self._stream)
        if pair is None:
            return bool(await self._stream.read())
        pair.data_available.clear()
        return await pair.data_available.wait()
