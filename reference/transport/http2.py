"""A full-duplex HTTP/2 client on h2: cleartext with prior knowledge, or over TLS.

A library client is too slow here. In `wireproof bench --wire cursor`, pyqwest 0.16 used 3.1 times
the CPU per request on the `small` load, 2.3 times on `agent` and 14 times on `burst`.

Two frame types bypass h2. DATA is most of the traffic, and h2 spends longer on a frame than the
proxy does on the delta in it. On GOAWAY, h2 would end streams that can still finish.
"""

import asyncio
import struct
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import cast

import h2.config
import h2.connection
import h2.events
from h2.errors import ErrorCodes
from h2.exceptions import ProtocolError
from h2.settings import SettingCodes
from yarl import URL

from reference.framing.connect import STREAM_HEADERS
from reference.model.commands import HttpRequest
from reference.model.errors import Fault, TransportError, build_invalid_request_error
from reference.model.limits import MIB
from reference.transport.connector import connect_protocol
from reference.transport.http1 import USER_AGENT

# The maximum unread response data per stream.
STREAM_WINDOW_BYTES = MIB
_CONNECTION_WINDOW_BYTES = 1 << 30
_MAX_STREAMS = 100
_MAX_STREAM_ID = 1 << 30
_IDLE_TIMEOUT_SECONDS = 30
_FRAME_HEADER = struct.Struct(">HBBBI")  # length (two parts), type, flags, stream id
_DATA, _HEADERS, _GOAWAY, _WINDOW_UPDATE = 0, 1, 7, 8
_END_STREAM, _END_HEADERS, _PADDED = 1, 4, 8
_STREAM_ID_MASK = 0x7FFFFFFF
_parse_url = lru_cache(maxsize=256)(URL)


class Http2Stream:
    """A `Stream` on an HTTP/2 `connection`."""

    def __init__(self, connection: Connection, stream_id: int, *, is_duplex: bool) -> None:
        self.id = stream_id
        self.status = 0
        self.headers: Mapping[str, str] = {}
        self.inbound_chunks: list[bytes] = []
        self.outbound_buffer = bytearray()
        self.is_duplex = is_duplex
        self.unacknowledged_bytes = 0  # received since the last WINDOW_UPDATE
        self.has_ended = False
        self.error: TransportError | None = None
        self._connection = connection
        self._waiters: list[asyncio.Future[None]] = []

    def notify_waiters(self) -> None:
        """Resume every caller of `wait_for_change`."""
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_result(None)
        self._waiters.clear()

    def wait_for_change(self) -> asyncio.Future[None]:
        """Return a future for the next state change, or raise the stream's error."""
        if self.error:
            raise self.error
        self._waiters.append(waiter := self._connection.loop.create_future())
        return waiter

    def set_error(self, error: TransportError) -> None:
        """Record `error`, unless there is one already, and discard unsent data."""
        self.error = self.error or error
        self.outbound_buffer.clear()
        self.notify_waiters()

    async def read(self) -> bytes:
        while not (self.inbound_chunks or self.has_ended):
            await self.wait_for_change()
        data = b"".join(self.inbound_chunks)
        self.inbound_chunks.clear()
        if self.unacknowledged_bytes > STREAM_WINDOW_BYTES // 2 and not (
            self.has_ended or self.error
        ):
            self._connection.send_window_update(self.id, self.unacknowledged_bytes)
            self.unacknowledged_bytes = 0
        return data

    async def write(self, data: bytes) -> None:
        """Queue `data`. After the response ends or is reset, do nothing: `read` reports that."""
        while self.outbound_buffer and not (self.has_ended or self.error):
            await self.wait_for_change()
        if not (self.has_ended or self.error):
            self.outbound_buffer += data
            self._connection.send_pending_data(self)

    def close(self, *, finished: bool) -> None:
        self._connection.release_stream(self)


class Connection(asyncio.Protocol):
    """One HTTP/2 connection and its streams."""

    _transport: asyncio.Transport

    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.is_draining = False
        self.pending_stream_count = 0  # requests that are waiting for the connection
        self._h2_connection = h2.connection.H2Connection(h2.config.H2Configuration())
        self._streams: dict[int, Http2Stream] = {}
        self._partial_frame = bytearray()
        self._unacknowledged_bytes = 0
        self._idle_timer: asyncio.TimerHandle | None = None
        self._h2_connection.initiate_connection()
        self._h2_connection.update_settings(
            {SettingCodes.ENABLE_PUSH: 0, SettingCodes.INITIAL_WINDOW_SIZE: STREAM_WINDOW_BYTES}
        )
        self._h2_connection.increment_flow_control_window(_CONNECTION_WINDOW_BYTES)

    @property
    def has_capacity(self) -> bool:
        max_streams = min(_MAX_STREAMS, self._h2_connection.remote_settings.max_concurrent_streams)
        return not self.is_draining and len(self._streams) + self.pending_stream_count < max_streams

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._flush_output()
        self._schedule_idle_close()

    def connection_lost(self, exc: Exception | None) -> None:
        self.is_draining = True
        for stream in self._streams.values():
            stream.set_error(TransportError(Fault.RESET))

    def close(self) -> None:
        """Abort the connection."""
        self.is_draining = True
        self._transport.abort()

    def start_stream(self, url: URL, request: HttpRequest) -> Http2Stream:
        """Send `request` to `url` on a new stream, or raise `ProxyError`."""
        if not self.has_capacity:
            raise TransportError(Fault.CONNECT, "the HTTP/2 connection accepts no new streams.")
        stream_id = self._h2_connection.get_next_available_stream_id()
        fields = {
            ":method": request.method,
            ":scheme": url.scheme,
            ":authority": url.host_port_subcomponent or "",
            ":path": url.raw_path_qs,
            "user-agent": USER_AGENT,
            **request.headers,
        }
        try:
            self._h2_connection.send_headers(stream_id, list(fields.items()))
        except ProtocolError:
            self._start_draining()  # the HPACK table may be partially updated
            raise build_invalid_request_error(
                "The request produces an invalid header for the provider."
            ) from None
        is_duplex = fields.get("content-type") == STREAM_HEADERS["content-type"]
        stream = self._streams[stream_id] = Http2Stream(self, stream_id, is_duplex=is_duplex)
        self.is_draining = stream_id > _MAX_STREAM_ID
        stream.outbound_buffer += request.body
        self.send_pending_data(stream)
        return stream

    def send_pending_data(self, stream: Http2Stream) -> None:
        """Send as much buffered data of `stream` as the flow-control window allows."""
        h2_connection, outbound_buffer = self._h2_connection, stream.outbound_buffer
        with suppress(ProtocolError):  # the provider has just ended the stream
            while (
                outbound_buffer
                and (window_bytes := h2_connection.local_flow_control_window(stream.id)) > 0
            ):
                size_bytes = min(window_bytes, h2_connection.max_outbound_frame_size)
                h2_connection.send_data(stream.id, bytes(outbound_buffer[:size_bytes]))
                del outbound_buffer[:size_bytes]
            if not (outbound_buffer or stream.is_duplex):
                h2_connection.end_stream(stream.id)
        self._flush_output()

    def send_window_update(self, stream_id: int, size_bytes: int) -> None:
        """Increase the receive window of `stream_id` by `size_bytes` bytes."""
        self._write_bytes(
            _FRAME_HEADER.pack(0, 4, _WINDOW_UPDATE, 0, stream_id) + size_bytes.to_bytes(4)
        )

    def release_stream(self, stream: Http2Stream) -> None:
        """End or reset `stream`, and remove it from the connection."""
        self._streams.pop(stream.id, None)
        with suppress(ProtocolError):  # both peers have already closed `stream`
            # Servers count resets against a client, so a completed stream is ended normally.
            if stream.has_ended and stream.is_duplex and not stream.outbound_buffer:
                self._h2_connection.end_stream(stream.id)
            else:
                self._h2_connection.reset_stream(stream.id, ErrorCodes.CANCEL)
        self._flush_output()
        self._schedule_idle_close()

    def data_received(self, data: bytes) -> None:
        if self._partial_frame:
            data = bytes(self._partial_frame + data)
        try:
            self._partial_frame[:] = data[self._process_frames(data) :]
        except ProtocolError, ValueError, LookupError:
            self.close()
        if self._unacknowledged_bytes > STREAM_WINDOW_BYTES:
            self.send_window_update(0, self._unacknowledged_bytes)
            self._unacknowledged_bytes = 0

    def _process_frames(self, data: bytes) -> int:
        """Handle the complete frames in `data`, and return the offset at which they end."""
        start, data_size = 0, len(data)
        while data_size - start >= _FRAME_HEADER.size:
            length_high, length_low, frame_type, flags, stream_id = _FRAME_HEADER.unpack_from(
                data, start
            )
            size_bytes = length_high << 8 | length_low
            if size_bytes > self._h2_connection.max_inbound_frame_size:
                raise ProtocolError(f"frame size {size_bytes} exceeds `max_inbound_frame_size`")
            end = start + _FRAME_HEADER.size + size_bytes
            if end > data_size:
                break
            if frame_type == _DATA:
                self._handle_data_frame(
                    stream_id & _STREAM_ID_MASK, flags, data[end - size_bytes : end]
                )
            elif frame_type == _GOAWAY:
                self._handle_goaway(
                    int.from_bytes(data[end - size_bytes : end][:4]) & _STREAM_ID_MASK
                )
            else:
                self._forward_frame_to_h2(data[start:end])
            start = end
        return start

    def _handle_data_frame(self, stream_id: int, flags: int, payload: bytes) -> None:
        self._unacknowledged_bytes += len(payload)
        if (stream := self._streams.get(stream_id)) is None:
            return
        stream.unacknowledged_bytes += len(payload)
        if stream.unacknowledged_bytes > STREAM_WINDOW_BYTES:
            raise ProtocolError(
                f"stream {stream_id} exceeded its {STREAM_WINDOW_BYTES}-byte window"
            )
        if flags & _PADDED:
            payload = payload[1 : len(payload) - payload[0]]
        if payload:
            if not stream.inbound_chunks:
                stream.notify_waiters()
            stream.inbound_chunks.append(payload)
        if flags & _END_STREAM:
            # Sent as empty trailers: for a DATA frame, h2 would check `content-length`.
            self._forward_frame_to_h2(
                _FRAME_HEADER.pack(0, 0, _HEADERS, _END_STREAM | _END_HEADERS, stream_id)
            )

    def _handle_goaway(self, last_stream_id: int) -> None:
        for stream in self._streams.values():
            if stream.id > last_stream_id:
                stream.set_error(TransportError(Fault.CONNECT, "the server sent GOAWAY."))
        self._start_draining()

    def _forward_frame_to_h2(self, frame: bytes) -> None:
        for event in self._h2_connection.receive_data(frame):
            if isinstance(event, h2.events.WindowUpdated | h2.events.RemoteSettingsChanged):
                for blocked_stream in [
                    stream for stream in self._streams.values() if stream.outbound_buffer
                ]:
                    self.send_pending_data(blocked_stream)
                    blocked_stream.notify_waiters()
            elif stream := self._streams.get(getattr(event, "stream_id", 0)):
                _apply_event(event, stream)
        self._flush_output()

    def _start_draining(self) -> None:
        self.is_draining = True
        self._schedule_idle_close()

    def _schedule_idle_close(self) -> None:
        """Close when idle, since a request sent on a stale connection cannot be retried."""
        if self._streams:
            return
        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = self.loop.call_later(
            0 if self.is_draining else _IDLE_TIMEOUT_SECONDS, self._close_if_idle
        )

    def _close_if_idle(self) -> None:
        if not self._streams:
            self.close()

    def _flush_output(self) -> None:
        self._write_bytes(self._h2_connection.data_to_send())

    def _write_bytes(self, data: bytes) -> None:
        if data and not self._transport.is_closing():
            self._transport.write(data)


def _apply_event(event: h2.events.Event, stream: Http2Stream) -> None:
    if isinstance(event, h2.events.ResponseReceived):
        stream.headers = {name.decode(): value.decode("latin-1") for name, value in event.headers}
        stream.status = int(stream.headers[":status"])
    elif isinstance(event, h2.events.StreamEnded):
        stream.has_ended = True
    elif isinstance(event, h2.events.StreamReset):
        is_unprocessed = event.error_code == ErrorCodes.REFUSED_STREAM and not stream.status
        stream.set_error(TransportError(Fault.CONNECT if is_unprocessed else Fault.RESET))
    stream.notify_waiters()


class Http2Transport:
    """A `Transport` with one connection pool for each origin and proxy."""

    def __init__(self) -> None:
        self._pools: dict[tuple[URL, str | None], dict[Connection, asyncio.Task[None]]] = {}

    async def open(self, request: HttpRequest, proxy: str | None) -> Http2Stream:
        url = _parse_url(request.url)
        stream = (await self._acquire_connection(url, proxy)).start_stream(url, request)
        try:
            while not stream.status:
                await stream.wait_for_change()
        except BaseException:
            stream.close(finished=False)
            raise
        return stream

    async def _acquire_connection(self, url: URL, proxy: str | None) -> Connection:
        pool = self._pools.setdefault((url.origin(), proxy), {})
        for draining_connection in [connection for connection in pool if connection.is_draining]:
            del pool[draining_connection]
        connection = next((connection for connection in pool if connection.has_capacity), None)
        if connection is None:
            connection = Connection()
            pool[connection] = asyncio.create_task(connect_protocol(url, proxy, connection))
            pool[connection].add_done_callback(
                lambda task: _discard_failed_connection(connection, task)
            )
        connection.pending_stream_count += 1
        try:
            await asyncio.shield(pool[connection])
        finally:
            connection.pending_stream_count -= 1
        return connection

    async def aclose(self) -> None:
        for pool in self._pools.values():
            for connection, connect_task in pool.items():
                if not connect_task.cancel() and not connection.is_draining:
                    connection.close()


def _discard_failed_connection(connection: Connection, connect_task: asyncio.Task[None]) -> None:
    if connect_task.cancelled() or connect_task.exception():
        connection.is_draining = True
