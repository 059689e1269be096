"""An HTTP/1.1 connection pool for httpx, on asyncio and httptools.

It is kept in place of a library for measured reasons. With 32 concurrent loopback requests, CPU
time per request (server included) is 0.24 ms with this pool, 0.49 ms with aiohttp 3.14 and 2.2 ms
with httpx's transport. aiohttp also discards the body data that precedes an invalid chunk header in
the same read, which a transcript must show.
"""

import asyncio
import ssl
import time
from collections.abc import AsyncIterator
from functools import cache
from typing import cast

import httptools
import httpx

# Shorter than the idle timeout of common servers, so that a reused connection is still open.
_IDLE_TIMEOUT_SECONDS = 2
_SWITCHING_PROTOCOLS = 101


@cache
def _get_tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()


class _PooledConnection(asyncio.Protocol):
    """A connection with one request in flight. The `on_` methods are the parser's callbacks."""

    def __init__(self) -> None:
        self.status = 0
        self.headers: list[tuple[bytes, bytes]] = []
        self.chunks: list[bytes] = []
        self.is_complete = False
        self.error_message: str | None = None
        self.idle_since = 0.0
        self._parser = httptools.HttpResponseParser(self)
        self._progress = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def send(self, request: httpx.Request) -> None:
        self.status, self.is_complete = 0, False
        line = b"%b %b HTTP/1.1" % (request.method.encode(), request.extensions["target"])
        headers = (b"%b: %b" % header for header in request.headers.raw)
        self.transport.write(b"\r\n".join([line, *headers, b"", request.content]))

    async def wait_for_data(self) -> None:
        """Wait until more data is parsed. Raise `httpx.ReadError` if the connection failed."""
        if self.error_message:
            raise httpx.ReadError(self.error_message)
        self._progress.clear()
        await self._progress.wait()

    def data_received(self, data: bytes) -> None:
        try:
            self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
            self.error_message = f"the response is not HTTP: {error}"
            self.transport.abort()
        self._progress.set()

    def connection_lost(self, exc: Exception | None) -> None:
        framing_headers = {b"content-length", b"transfer-encoding"}
        ends_by_closing = framing_headers.isdisjoint(name.lower() for name, _ in self.headers)
        self.is_complete |= bool(
            self.status and ends_by_closing and not (exc or self.error_message)
        )
        action = "was reset" if exc else "closed"
        self.error_message = (
            self.error_message or f"the connection {action} before the response had ended"
        )
        self._progress.set()

    def on_message_begin(self) -> None:
        self.headers = []

    def on_header(self, name: bytes, value: bytes) -> None:
        # Headers after the status are trailers, which are ignored.
        if not self.status:
            self.headers.append((name, value))

    def on_headers_complete(self) -> None:
        status = self._parser.get_status_code()
        if status >= httpx.codes.OK or status == _SWITCHING_PROTOCOLS:
            self.status = status

    def on_body(self, body: bytes) -> None:
        self.chunks.append(body)

    def on_message_complete(self) -> None:
        self.is_complete = bool(self.status)
        if self.status and not self._parser.should_keep_alive():
            self.transport.close()


class _BodyStream(httpx.AsyncByteStream):
    def __init__(
        self, connection: _PooledConnection, idle_connections: list[_PooledConnection]
    ) -> None:
        self._connection = connection
        self._idle_connections = idle_connections

    async def __aiter__(self) -> AsyncIterator[bytes]:
        connection = self._connection
        while connection.chunks or not connection.is_complete:
            if connection.chunks:
                chunks, connection.chunks = connection.chunks, []
                yield b"".join(chunks)
            else:
                await connection.wait_for_data()

    async def aclose(self) -> None:
        connection = self._connection
        if connection.is_complete and not connection.chunks:
            connection.idle_since = time.monotonic()
            self._idle_connections.append(connection)
        else:
            connection.transport.close()


class Pool(httpx.AsyncBaseTransport):
    """HTTP/1.1 to one origin. The path is the `target` extension, which is sent unmodified."""

    def __init__(self) -> None:
        self._idle_connections: list[_PooledConnection] = []

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        connection = self._pop_reusable_connection() or await _connect(request.url)
        try:
            connection.send(request)
            while not connection.status:
                await connection.wait_for_data()
        except BaseException:
            connection.transport.close()
            raise
        body = _BodyStream(connection, self._idle_connections)
        return httpx.Response(connection.status, headers=connection.headers, stream=body)

    async def aclose(self) -> None:
        while self._idle_connections:
            self._idle_connections.pop().transport.close()

    def _pop_reusable_connection(self) -> _PooledConnection | None:
        while self._idle_connections:
            connection = self._idle_connections.pop()
            is_fresh = time.monotonic() - connection.idle_since < _IDLE_TIMEOUT_SECONDS
            if is_fresh and not connection.transport.is_closing():
                return connection
            connection.transport.close()
        return None


async def _connect(url: httpx.URL) -> _PooledConnection:
    is_secure = url.scheme == "https"
    try:
        _, connection = await asyncio.get_running_loop().create_connection(
            _PooledConnection,
            url.host,
            url.port or (443 if is_secure else 80),
            ssl=_get_tls_context() if is_secure else None,
        )
    except OSError as error:
        raise httpx.ConnectError(f"no connection: {error.strerror or error}") from None
    return connection
