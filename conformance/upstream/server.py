"""The listening socket. It is also the gateway's HTTPS proxy, and never connects outbound."""

import asyncio
import errno
import ssl
import time
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from functools import cached_property
from typing import assert_never

lazy import trustme

from conformance.model.errors import SetupError
from conformance.model.http import Request
from conformance.model.http_stream import Handler, HttpStream
from conformance.upstream.connection import Connection, ProtocolHandler
from conformance.upstream.http1 import Http1
from conformance.upstream.http2 import Http2
from conformance.upstream.tunnels import (
    ConnectAttempt,
    ResetHandler,
    Tunnel,
    TunnelBehavior,
    TunnelScript,
)

HOST = "127.0.0.1"
# Each address that listens on all interfaces, with the loopback address of its family.
WILDCARD_HOSTS = {"0.0.0.0": HOST, "::": "::1"}
_PAUSE_DURATION_SECONDS = 0.05


def format_origin(host: str, port: int) -> str:
    """Return the HTTP origin of `host` and `port`."""
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Server:
    """The HTTP server and proxy of the scripted provider.

    `unreachable_hosts` contains the hosts whose tunnels are currently reset. `tunnels` contains the
    script of each host that one case uses exclusively.
    """

    def __init__(self, handler: Handler, host: str = HOST) -> None:
        self.host = host
        self.port = 0
        self.unreachable_hosts: set[str] = set()
        self.tunnels: dict[str, TunnelScript] = {}
        self._handler = handler
        self._listener: asyncio.Server | None = None
        self._connections: set[Connection] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._contexts: dict[tuple[str, bool], ssl.SSLContext] = {}

    @property
    def origin(self) -> str:
        """The origin for clients on this machine."""
        return format_origin(WILDCARD_HOSTS.get(self.host, self.host), self.port)

    @cached_property
    def authority(self) -> trustme.CA:
        """A temporary certificate authority for the vendors' host names."""

        return trustme.CA()

    @asynccontextmanager
    async def listen(self, port: int = 0) -> AsyncIterator[None]:
        """Listen on `port` until the context exits. Raise `SetupError` if binding fails."""
        loop = asyncio.get_running_loop()
        try:
            server = await loop.create_server(
                self._create_connection, self.host, port, backlog=2048
            )
        except OSError as error:
            cause = "the port is in use" if error.errno == errno.EADDRINUSE else error.strerror
            address = f"port {port}" if self.host == HOST else f"port {port} of {self.host}"
            raise SetupError(f"The scripted provider cannot use {address}: {cause}.") from None
        self._listener, self.port = server, server.sockets[0].getsockname()[1]
        try:
            yield
        finally:
            self.stop_listening()
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def stop_listening(self) -> None:
        """Release the port, and reset every open connection."""
        if self._listener:
            self._listener.close()
        for connection in list(self._connections):
            connection.reset()

    def _create_connection(self) -> Connection:
        return Connection(self._create_protocol_handler, self._connections)

    def _create_protocol_handler(self, connection: Connection, is_http2: bool) -> ProtocolHandler:
        if is_http2:
            return Http2(connection, self._handle_request)
        return Http1(connection, self._handle_request, self._handle_connect)

    def _spawn_task(self, coroutine: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _handle_request(self, stream: HttpStream) -> None:
        self._spawn_task(self._handler(stream))

    def _handle_connect(self, connection: Connection, request: Request) -> None:
        host = request.target.rpartition(":")[0]
        script = self.tunnels.get(host) or TunnelScript([Tunnel()])
        tunnel = script.select_tunnel(ConnectAttempt(request, connection, time.monotonic()))
        self._spawn_task(self._run_tunnel(connection, host, tunnel))

    async def _run_tunnel(self, connection: Connection, host: str, tunnel: Tunnel) -> None:
        for index, chunk in enumerate(tunnel.response_chunks):
            if index:
                await asyncio.sleep(_PAUSE_DURATION_SECONDS)
            connection.send(chunk)
        if host in self.unreachable_hosts:
            connection.reset()
            return
        match behavior := tunnel.behavior:
            case TunnelBehavior.CLEARTEXT:
                connection.switch_handler()
            case TunnelBehavior.TLS | TunnelBehavior.TLS_WITHOUT_HTTP2:
                await self._start_tls(
                    connection, self._get_tls_context(host, http2=behavior is TunnelBehavior.TLS)
                )
            case TunnelBehavior.WRONG_CERTIFICATE:
                await self._start_tls(connection, self._get_tls_context(f"not.{host}", http2=True))
            case TunnelBehavior.RESET:
                connection.switch_handler(ResetHandler(connection))
            case TunnelBehavior.CLOSE:
                connection.close()
            case TunnelBehavior.SILENCE:
                pass
            case _:
                assert_never(behavior)

    async def _start_tls(self, connection: Connection, context: ssl.SSLContext) -> None:
        if connection.closed.is_set():
            return
        transport, tls_connection = connection.detach_transport(), self._create_connection()
        with suppress(OSError, ValueError):
            tls_transport = await asyncio.get_running_loop().start_tls(
                transport, tls_connection, context, server_side=True
            )
            if tls_transport:
                tls_connection.connection_made(tls_transport)
                return
        transport.abort()

    def _get_tls_context(self, host: str, *, http2: bool) -> ssl.SSLContext:
        if (host, http2) not in self._contexts:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.set_alpn_protocols(["h2", "http/1.1"] if http2 else ["http/1.1"])
            self.authority.issue_cert(host.strip("[]")).configure_cert(context)
            self._contexts[host, http2] = context
        return self._contexts[host, http2]
