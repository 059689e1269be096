"""The HTTP/1.1 transport on real sockets."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from reference.model.commands import HttpRequest
from reference.model.errors import TransportError
from reference.transport import http1
from reference.transport.http1 import Http1Transport


@pytest.fixture(autouse=True, params=["default", "stock"])
def stream_reader(request, monkeypatch):
    if request.param == "stock":
        monkeypatch.setattr(http1, "_USES_BATCHING_READER", False)


@asynccontextmanager
async def open_response(response_bytes):
    """Yield the stream of a server that sends a status line and `response_bytes`, then closes."""

    async def handle_connection(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\n" + response_bytes)
        writer.close()

    transport = Http1Transport()
    async with (
        await asyncio.start_server(handle_connection, "127.0.0.1", 0) as server,
        asyncio.timeout(60),
    ):
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        try:
            yield await transport.open(HttpRequest(url, {}, method="GET"), None)
        finally:
            await transport.aclose()


async def wait_until(condition):
    while not condition():  # noqa: ASYNC110
        await asyncio.sleep(0.001)


async def test_data_before_truncation_is_read():
    async with open_response(b"content-length: 100\r\n\r\nlast event") as stream:
        await wait_until(stream._response.content.exception)

        assert await stream.read() == b"last event"
        with pytest.raises(TransportError):
            await stream.read()


async def test_reading_resumes_after_backpressure():
    payloads = [b"%04d" % index * 256 for index in range(3000)]
    chunks = b"".join(b"400\r\n%b\r\n" % payload for payload in payloads)
    async with open_response(b"transfer-encoding: chunked\r\n\r\n%b0\r\n\r\n" % chunks) as stream:
        await wait_until(lambda: not stream._response.connection.transport.is_reading())
        body = bytearray()
        while data := await stream.read():
            body += data

    assert body == b"".join(payloads)


async def test_large_bodies_are_intact_in_both_directions():
    """The request has `content-length`, and the response resumes after backpressure."""
    body = bytes(range(256)) * 20_000
    payloads = [body[start : start + 1000] for start in range(0, len(body), 1000)]

    async def handle_connection(reader, writer):
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        has_content_length = (
            b"content-length: %d\r\n" % len(body) in head and b"chunked" not in head
        )
        status = 200 if has_content_length and await reader.readexactly(len(body)) == body else 400
        writer.write(b"HTTP/1.1 %d X\r\ntransfer-encoding: chunked\r\n\r\n" % status)
        writer.write(
            b"".join(b"%x\r\n%b\r\n" % (len(payload), payload) for payload in [*payloads, b""])
        )
        writer.close()

    transport = Http1Transport()
    async with (
        await asyncio.start_server(handle_connection, "127.0.0.1", 0) as server,
        asyncio.timeout(60),
    ):
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        stream = await transport.open(HttpRequest(url, {}, body), None)
        try:
            assert stream.status == 200
            await wait_until(lambda: not stream._response.connection.transport.is_reading())
            response_body = bytearray()
            while data := await stream.read():
                response_body += data

            assert response_body == body
        finally:
            stream.close(finished=False)
            await transport.aclose()
