"""HTTP/2, on h2: full duplex, with flow control."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from enum import IntEnum, IntFlag

import h2.config
import h2.connection
import h2.errors
import h2.events
import h2.exceptions
import h2.settings

from conformance.model.http import Request, fold_headers
from conformance.model.http_stream import HttpStream
from conformance.upstream.connection import Connection


class FrameType(IntEnum):
    """The HTTP/2 frame types that `encode_frame` is used with."""

    DATA = 0
    GOAWAY = 7


class Flag(IntFlag):
    """HTTP/2 frame flags."""

    END_STREAM = 1
    PADDED = 8


# The high bit of a stream id, which a receiver must ignore (RFC 9113, 4.1).
RESERVED_BIT = 1 << 31


def encode_frame(frame_type: FrameType, stream_id: int, payload: bytes, flags: int = 0) -> bytes:
    """Encode a frame that h2 cannot send. Pass it to `Connection.send`, bypassing flow control."""
    return len(payload).to_bytes(3) + bytes([frame_type, flags]) + stream_id.to_bytes(4) + payload


class Http2:
    """The HTTP/2 handler of one connection.

    A case with exclusive use of the connection may set `on_event` and `renews_windows`.
    """

    def __init__(self, connection: Connection, on_request: Callable[[HttpStream], None]) -> None:
        self.connection = connection
        self.state_machine = h2.connection.H2Connection(
            h2.config.H2Configuration(client_side=False)
        )
        self.streams: dict[int, Http2Stream] = {}
        self.on_event: Callable[[h2.events.Event], None] = lambda event: None
        self.renews_windows = True
        self._on_request = on_request
        self._ping_acknowledged = asyncio.Event()
        self.state_machine.initiate_connection()
        self.flush()

    def handle_data(self, data: bytes) -> None:
        try:
            for event in self.state_machine.receive_data(data):
                self._process_event(event)
                self.on_event(event)
        except h2.exceptions.ProtocolError:
            self.flush()
            self.connection.close()
        self.flush()

    def handle_disconnect(self) -> None:
        self._ping_acknowledged.set()
        while self.streams:
            self.streams.popitem()[1].mark_disconnected()

    def flush(self) -> None:
        """Queue the state machine's pending output on the connection."""
        self.connection.send(self.state_machine.data_to_send())

    async def ping(self) -> bool:
        """Wait until the gateway has processed all sent frames. Return False if it disconnects."""
        if not self.connection.closed.is_set():
            self._ping_acknowledged.clear()
            self.state_machine.ping(bytes(8))
            self.flush()
            await self._ping_acknowledged.wait()
        return not self.connection.closed.is_set()

    def change_setting(self, setting: h2.settings.SettingCodes, value: int) -> None:
        """Send a SETTINGS frame that sets `setting` to `value`."""
        self.state_machine.update_settings({setting: value})
        self.flush()

    def send_goaway(self, last_stream_id: int) -> None:
        """Send GOAWAY. Unlike h2's method, this lets streams up to `last_stream_id` continue."""
        self.connection.send(
            encode_frame(FrameType.GOAWAY, 0, last_stream_id.to_bytes(4) + bytes(4))
        )

    def _process_event(self, event: h2.events.Event) -> None:
        match event:
            case h2.events.RequestReceived():
                self._start_request(event.stream_id, fold_headers(event.headers))
            case h2.events.DataReceived():
                if self.renews_windows:
                    byte_count = event.flow_controlled_length
                    self.state_machine.acknowledge_received_data(byte_count, event.stream_id)
                if event.data and (stream := self.streams.get(event.stream_id)):
                    stream.feed(event.data)
            case h2.events.StreamEnded() if event.stream_id in self.streams:
                self.streams[event.stream_id].feed(b"")
            case h2.events.StreamReset() if event.stream_id in self.streams:
                self.streams.pop(event.stream_id).mark_disconnected()
            case h2.events.WindowUpdated() | h2.events.RemoteSettingsChanged():
                for stream in self.streams.values():
                    stream.window_opened.set()
            case h2.events.PingAckReceived():
                self._ping_acknowledged.set()

    def _start_request(self, stream_id: int, fields: dict[str, str]) -> None:
        headers = {name: value for name, value in fields.items() if not name.startswith(":")}
        headers.setdefault("host", fields.get(":authority", ""))
        head = Request(fields[":method"], fields.get(":path", ""), headers, http_version="2")
        self.streams[stream_id] = stream = Http2Stream(head, self, stream_id)
        self._on_request(stream)


class Http2Stream(HttpStream):
    """One HTTP/2 stream."""

    def __init__(self, head: Request, http: Http2, stream_id: int) -> None:
        super().__init__(head)
        self.window_opened = asyncio.Event()
        self.http = http
        self._state_machine = http.state_machine
        self.id = stream_id

    def mark_disconnected(self) -> None:
        super().mark_disconnected()
        self.window_opened.set()

    @property
    def window(self) -> int:
        """The number of bytes that flow control currently allows to be sent."""
        return self._state_machine.local_flow_control_window(self.id)

    def increase_window(self, byte_count: int) -> None:
        """Increase the stream's receive window by `byte_count`."""
        self._send_frames(
            lambda: self._state_machine.increment_flow_control_window(byte_count, self.id)
        )

    def _send_frames(self, action: Callable[[], None]) -> None:
        # The gateway may have just reset the stream or the connection.
        with suppress(h2.exceptions.ProtocolError):
            action()
        self.http.flush()

    def _send_head(self, status: int, headers: Mapping[str, str]) -> None:
        fields = [(":status", str(status)), *headers.items()]
        self._send_frames(lambda: self._state_machine.send_headers(self.id, fields))

    async def _send_body(self, chunks: Sequence[bytes]) -> None:
        with suppress(h2.exceptions.ProtocolError):
            for chunk in chunks:
                await self._write_within_window(memoryview(chunk))
        self.http.flush()
        await self.http.connection.drain()

    async def _write_within_window(self, remaining_data: memoryview) -> None:
        while remaining_data and not self.disconnected.is_set():
            if (byte_count := min(self.window, self._state_machine.max_outbound_frame_size)) > 0:
                self._state_machine.send_data(self.id, bytes(remaining_data[:byte_count]))
                remaining_data = remaining_data[byte_count:]
            else:
                self.http.flush()
                self.window_opened.clear()
                await self.window_opened.wait()

    def finish(self) -> None:
        self.http.streams.pop(self.id, None)
        self._send_frames(lambda: self._state_machine.end_stream(self.id))

    def close(self) -> None:
        # Other cases may share this connection, so only the stream is closed.
        self.reset_with_code(h2.errors.ErrorCodes.CANCEL)

    def reset(self) -> None:
        self.reset_with_code(h2.errors.ErrorCodes.INTERNAL_ERROR)

    def reset_with_code(self, code: h2.errors.ErrorCodes) -> None:
        """Send RST_STREAM with the error `code`."""
        self.http.streams.pop(self.id, None)
        self._send_frames(lambda: self._state_machine.reset_stream(self.id, code))
