import asyncio
import ssl
from contextlib import asynccontextmanager

import h2.config
import h2.connection
import h2.events
import pytest
import trustme
from h2.errors import ErrorCodes
from hyperframe.frame import GoAwayFrame

from reference.framing.connect import STREAM_HEADERS
from reference.model.commands import HttpRequest
from reference.model.errors import Fault, TransportError
from reference.transport import connector
from reference.transport.http2 import STREAM_WINDOW_BYTES, Http2Transport

OK_HEADERS = [(":status", "200")]


class Http2Server(asyncio.Protocol):
    """One server connection, which passes each h2 event to `handle_event`."""

    def __init__(self, handle_event):
        self.handle_event = handle_event
        self.h2 = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
        self.h2.initiate_connection()
        self.body = bytearray()

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        for event in self.h2.receive_data(data):
            if isinstance(event, h2.events.DataReceived):
                self.body += event.data
                self.h2.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
            self.handle_event(self, event)
        self.flush()

    def flush(self):
        self.transport.write(self.h2.data_to_send())


@asynccontextmanager
async def run_server(handle_event, tls=None):
    """Yield a function that opens a stream, and the list of server connections."""
    peers, transport = [], Http2Transport()

    def accept_connection():
        peers.append(Http2Server(handle_event))
        return peers[-1]

    server = await asyncio.get_running_loop().create_server(
        accept_connection, "127.0.0.1", 0, ssl=tls
    )
    url = f"http{'s' if tls else ''}://127.0.0.1:{server.sockets[0].getsockname()[1]}/run"

    def open_stream(body=b"", headers=STREAM_HEADERS, proxy=None):
        return transport.open(HttpRequest(url, headers, body), proxy)

    try:
        async with asyncio.timeout(20):
            yield open_stream, peers
    finally:
        await transport.aclose()
        server.close()


def send_ok_headers(peer, event):
    if isinstance(event, h2.events.RequestReceived):
        peer.h2.send_headers(event.stream_id, OK_HEADERS)


def echo_data(peer, event):
    send_ok_headers(peer, event)
    if isinstance(event, h2.events.DataReceived) and event.data:
        peer.h2.send_data(event.stream_id, event.data, pad_length=7)


async def read_body(stream):
    chunks = []
    while data := await stream.read():
        chunks.append(data)
    return b"".join(chunks)


async def test_stream_is_full_duplex():
    async with run_server(echo_data) as (open_stream, _):
        stream = await open_stream(b"one")
        assert await stream.read() == b"one"
        await stream.write(b"two")
        assert await stream.read() == b"two"


async def test_unary_body_larger_than_window_is_sent_and_ended():
    def send_body_size(peer, event):
        if isinstance(event, h2.events.StreamEnded):
            peer.h2.send_headers(event.stream_id, OK_HEADERS)
            peer.h2.send_data(event.stream_id, b"%d" % len(peer.body), end_stream=True)

    async with run_server(send_body_size) as (open_stream, _):
        assert await read_body(await open_stream(bytes(300_000), {})) == b"300000"


async def test_unread_data_is_limited_to_one_window():
    remaining_bytes = total_bytes = 3 * STREAM_WINDOW_BYTES

    def fill_window(peer, event):
        nonlocal remaining_bytes
        send_ok_headers(peer, event)
        while (
            remaining_bytes and peer.h2.streams and (window := peer.h2.local_flow_control_window(1))
        ):
            size = min(remaining_bytes, window, 16_000)
            remaining_bytes -= size
            peer.h2.send_data(1, bytes(size), end_stream=not remaining_bytes)

    async with run_server(fill_window) as (open_stream, _):
        stream = await open_stream()
        assert total_bytes - remaining_bytes == STREAM_WINDOW_BYTES
        assert len(await read_body(stream)) == total_bytes


async def test_open_stream_finishes_after_goaway():
    async with run_server(send_ok_headers) as (open_stream, peers):
        stream = await open_stream()
        peers[0].transport.write(GoAwayFrame(last_stream_id=1).serialize())
        peers[0].h2.send_data(1, b"remainder", end_stream=True)
        peers[0].flush()

        assert await read_body(stream) == b"remainder"
        await open_stream()
        assert len(peers) == 2


async def test_data_before_reset_is_read():
    def send_data_and_reset(peer, event):
        if isinstance(event, h2.events.RequestReceived):
            peer.h2.send_headers(1, OK_HEADERS)
            peer.h2.send_data(1, b"half")
            peer.h2.reset_stream(1, ErrorCodes.INTERNAL_ERROR)

    async with run_server(send_data_and_reset) as (open_stream, _):
        stream = await open_stream()
        assert await stream.read() == b"half"
        with pytest.raises(TransportError):
            await stream.read()


@pytest.mark.parametrize(
    ("code", "fault"),
    [(ErrorCodes.REFUSED_STREAM, Fault.CONNECT), (ErrorCodes.INTERNAL_ERROR, Fault.RESET)],
)
async def test_only_refused_stream_counts_as_unsent(code, fault):
    def send_reset(peer, event):
        if isinstance(event, h2.events.RequestReceived):
            peer.h2.reset_stream(1, code)

    async with run_server(send_reset) as (open_stream, _):
        with pytest.raises(TransportError) as exception_info:
            await open_stream()

    assert exception_info.value.fault is fault


async def test_streams_share_connections_up_to_limit():
    async with run_server(send_ok_headers) as (open_stream, peers):
        await asyncio.gather(*(open_stream() for _ in range(250)))

        assert len(peers) == 3


async def test_ended_streams_release_capacity():
    def send_response(peer, event):
        if isinstance(event, h2.events.RequestReceived):
            peer.h2.send_headers(event.stream_id, OK_HEADERS)
            peer.h2.send_data(event.stream_id, b"done", end_stream=True)

    async with run_server(send_response) as (open_stream, peers):
        for _ in range(150):
            stream = await open_stream()
            await read_body(stream)
            stream.close(finished=True)

        assert len(peers) == 1


@pytest.fixture
def authority(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    connector._get_tls_context.cache_clear()
    yield authority
    connector._get_tls_context.cache_clear()


def create_server_context(authority, protocol):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.set_alpn_protocols([protocol])
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return context


async def test_tls_connects_without_proxy(authority):
    async with run_server(echo_data, create_server_context(authority, "h2")) as (open_stream, _):
        assert await (await open_stream(b"one")).read() == b"one"


@pytest.mark.parametrize(
    ("is_trusted", "protocol", "expected_message"),
    [(False, "h2", "SSL_CERT_FILE"), (True, "http/1.1", "upstreamHttpVersion")],
)
async def test_handshake_error_names_remedy(authority, is_trusted, protocol, expected_message):
    tls = create_server_context(authority if is_trusted else trustme.CA(), protocol)

    async with run_server(echo_data, tls) as (open_stream, _):
        with pytest.raises(TransportError, match=expected_message):
            await open_stream()


async def test_proxy_credentials_are_sent_and_omitted_from_error():
    request_heads = []

    async def reject_tunnel(reader, writer):
        request_heads.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(b"HTTP/1.1 407 No\r\n\r\n")
        writer.close()

    proxy = await asyncio.start_server(reject_tunnel, "127.0.0.1", 0)
    async with proxy, run_server(echo_data) as (open_stream, _):
        with pytest.raises(TransportError, match="407") as exception_info:
            await open_stream(
                proxy=f"http://user:secret@127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
            )

    assert b"Basic dXNlcjpzZWNyZXQ=" in request_heads[0]
    assert "secret" not in exception_info.value.message
