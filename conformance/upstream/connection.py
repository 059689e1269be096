"""An accepted socket, with detection of HTTP/1.1 and HTTP/2."""

import asyncio
import socket
import struct
from collections.abc import Callable
from typing import Protocol, cast

_H2_PREFACE = b"PRI * HTTP/2.0"


class ProtocolHandler(Protocol):
    """The handler of one protocol on one connection."""

    def handle_data(self, data: bytes) -> None:
        """Process `data` received from the peer."""

    def handle_disconnect(self) -> None:
        """Process the loss of the connection."""


class Connection(asyncio.Protocol):
    """A connection that batches writes and dispatches reads to a `ProtocolHandler`."""

    def __init__(
        self,
        create_handler: Callable[[Connection, bool], ProtocolHandler],
        open_connections: set[Connection],
    ) -> None:
        self._create_handler = create_handler
        self._open_connections = open_connections
        self._handler: ProtocolHandler | None = None
        self._first_bytes = b""
        self._writable = asyncio.Event()
        self._writable.set()
        self._write_buffer: list[bytes] = []
        self.transport: asyncio.Transport | None = None
        self.closed = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self._open_connections.add(self)
        # A TLS client's first request can arrive before `start_tls` has returned its transport.
        self.data_received(b"")

    def data_received(self, data: bytes) -> None:
        if self._handler is None:
            data = self._first_bytes = self._first_bytes + data
            if self.transport is None or _H2_PREFACE.startswith(data):
                return
            self._handler = self._create_handler(self, data.startswith(_H2_PREFACE))
        self._handler.handle_data(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._open_connections.discard(self)
        self._writable.set()
        self.closed.set()
        if self._handler:
            self._handler.handle_disconnect()

    def pause_writing(self) -> None:
        self._writable.clear()

    def resume_writing(self) -> None:
        self._writable.set()

    def send(self, data: bytes | None) -> None:
        """Queue `data`. All data queued in one event loop iteration is sent in one write."""
        if data:
            if not self._write_buffer:
                asyncio.get_running_loop().call_soon(self.flush)
            self._write_buffer.append(data)

    def flush(self) -> None:
        """Write the queued data to the socket."""
        data = b"".join(self._write_buffer)
        self._write_buffer.clear()
        if data and self.transport and not self.transport.is_closing():
            self.transport.write(data)

    async def drain(self) -> None:
        """Wait until the socket is writable."""
        await self._writable.wait()

    def close(self) -> None:
        """Flush the queued data and close the socket."""
        self.flush()
        if self.transport:
            self.transport.close()

    def reset(self) -> None:
        """Flush the queued data and send a TCP reset."""
        self.flush()
        if self.transport and not self.transport.is_closing():
            # A zero linger timeout makes the kernel send RST instead of FIN.
            linger = struct.pack("ii", 1, 0)
            self.transport.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, linger
            )
            self.transport.abort()

    def switch_handler(self, handler: ProtocolHandler | None = None) -> None:
        """Pass further data to `handler`, or detect the HTTP version again if it is None."""
        self._handler, self._first_bytes = handler, b""

    def detach_transport(self) -> asyncio.Transport:
        """Return the transport for a TLS upgrade, and mark this connection as closed."""
        self.flush()
        self._open_connections.discard(self)
        self.closed.set()
        return cast(asyncio.Transport, self.transport)
