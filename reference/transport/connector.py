"""Connections for HTTP/2: direct, or through an outbound proxy's CONNECT tunnel."""

import asyncio
import base64
import os
import ssl
from functools import cache

from yarl import URL

from reference.model.errors import Fault, TransportError

_CONNECT_TIMEOUT_SECONDS = 30
_MAX_PROXY_RESPONSE_BYTES = 64 * 1024


@cache
def _get_tls_context(protocol: str) -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.set_alpn_protocols([protocol])
    return context


class _HandshakeProtocol(asyncio.Protocol):
    """Buffers the data of a new connection until the HTTP/2 protocol is attached."""

    def __init__(self) -> None:
        self.buffer = bytearray()
        self.is_closed = False
        self._change_event = asyncio.Event()

    def data_received(self, data: bytes) -> None:
        self.buffer += data
        self._change_event.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.is_closed = True
        self._change_event.set()

    async def read_proxy_status(self) -> int:
        """Consume the proxy's response to CONNECT, and return its status."""
        while b"\r\n\r\n" not in self.buffer:
            if self.is_closed or len(self.buffer) > _MAX_PROXY_RESPONSE_BYTES:
                raise ConnectionError
            self._change_event.clear()
            await self._change_event.wait()
        head, _, self.buffer = self.buffer.partition(b"\r\n\r\n")
        return int(head[9:12])


async def connect_protocol(url: URL, proxy: str | None, protocol: asyncio.Protocol) -> None:
    """Connect `protocol` to the origin of `url` through `proxy`.

    Raise `TransportError` on failure, in which case no request bytes have been sent.
    """
    handshake = _HandshakeProtocol()
    try:
        async with asyncio.timeout(_CONNECT_TIMEOUT_SECONDS):
            transport = await _open_transport(url, URL(proxy) if proxy else None, handshake)
    except (OSError, ValueError) as error:
        raise TransportError(
            Fault.CONNECT, f"{url.host}:{url.port}: {_describe_error(error)}."
        ) from None
    transport.set_protocol(protocol)
    protocol.connection_made(transport)
    protocol.data_received(bytes(handshake.buffer))
    if handshake.is_closed:
        protocol.connection_lost(None)


async def _open_transport(
    url: URL, proxy: URL | None, handshake: _HandshakeProtocol
) -> asyncio.Transport:
    loop, first_hop = asyncio.get_running_loop(), proxy or url
    proxy_tls = _get_tls_context("http/1.1") if proxy and proxy.scheme == "https" else None
    transport, _ = await loop.create_connection(
        lambda: handshake, first_hop.raw_host or "", first_hop.port or 0, ssl=proxy_tls
    )
    try:
        if proxy:
            transport.write(_build_connect_request(url, proxy))
            if (status := await handshake.read_proxy_status()) != 200:
                raise TransportError(Fault.CONNECT, f"the outbound proxy returned HTTP {status}")
        if url.scheme != "https":
            return transport
        tls_transport = await loop.start_tls(
            transport, handshake, _get_tls_context("h2"), server_hostname=url.raw_host
        )
        if (
            not tls_transport
            or tls_transport.get_extra_info("ssl_object").selected_alpn_protocol() != "h2"
        ):
            detail = 'it does not support HTTP/2; set `upstreamHttpVersion` to "http1.1".'
            raise TransportError(Fault.CONNECT, detail)
        return tls_transport
    except BaseException:
        transport.abort()
        raise


def _build_connect_request(url: URL, proxy: URL) -> bytes:
    target = f"{url.host_subcomponent}:{url.port}"
    lines = [f"CONNECT {target} HTTP/1.1", f"host: {target}"]
    if proxy.user:
        credentials = base64.b64encode(f"{proxy.user}:{proxy.password or ''}".encode()).decode()
        lines.append(f"proxy-authorization: Basic {credentials}")
    return "\r\n".join([*lines, "", ""]).encode()


def _describe_error(error: Exception) -> str:
    if isinstance(error, ssl.SSLError):
        return "TLS failed; for a private certificate authority, set SSL_CERT_FILE"
    error_number = getattr(error, "errno", None) or 0
    return os.strerror(error_number) if error_number > 0 else "the connection failed"
