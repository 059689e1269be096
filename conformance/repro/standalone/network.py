"""An HTTP/1.1 client and server on asyncio streams, which print their traffic."""

import asyncio
import socket
import struct
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from conformance.clients.transport import ResponseBuffer
from conformance.model.http import Request, fold_headers
from conformance.model.http_stream import Handler, HttpStream
from conformance.model.legs import Leg
from conformance.report.summary import escape_unprintable

_READ_BYTES = 1 << 16
_MAX_PRINTED_LENGTH = 20_000
_CONNECTION_ERRORS = (OSError, EOFError, ValueError, asyncio.LimitOverrunError)


@dataclass
class TrafficLog:
    """A printer of messages that escapes control characters and redacts `secret_values`."""

    secret_values: Sequence[str] = ()
    is_enabled: bool = True

    def print_text(self, text: str) -> None:
        """Print `text`, truncated in the middle if it is long."""
        for secret in self.secret_values:
            text = text.replace(secret, "[secret]")
        if len(text) > _MAX_PRINTED_LENGTH:
            half_length = _MAX_PRINTED_LENGTH // 2
            text = f"{text[:half_length]}[... truncated ...]{text[-half_length:]}"
        print(escape_unprintable(text), flush=True)

    def print_message(self, leg: Leg, title: str, headers: Mapping[str, str], body: bytes) -> None:
        """Print the message on `leg` that has `title`, `headers` and `body`."""
        if self.is_enabled:
            lines = [f"{name}: {value}" for name, value in headers.items()]
            lines += ["", *body.decode(errors="backslashreplace").rstrip().split("\n")]
            self.print_text("\n    ".join([f"\n{leg}  {title}", *lines]))


async def _read_head(reader: asyncio.StreamReader) -> tuple[list[str], dict[str, str]]:
    start_line, *lines = (await reader.readuntil(b"\r\n\r\n")).strip().split(b"\r\n")
    fields = (line.partition(b":") for line in lines)
    headers = fold_headers((name, value.strip()) for name, _, value in fields)
    return start_line.decode("latin-1").split(" ", 2), headers


async def _iterate_body(
    reader: asyncio.StreamReader, headers: Mapping[str, str], *, is_request: bool
) -> AsyncIterator[bytes]:
    if "chunked" in headers.get("transfer-encoding", "").lower():
        while chunk_size := int((await reader.readuntil(b"\r\n")).partition(b";")[0], 16):
            yield (await reader.readexactly(chunk_size + 2))[:-2]
        while (await reader.readline()).strip():
            pass
    elif "content-length" in headers:
        yield await reader.readexactly(int(headers["content-length"]))
    elif not is_request:
        while data := await reader.read(_READ_BYTES):
            yield data


def _encode_head(start_line: str, headers: Mapping[str, str]) -> bytes:
    lines = [start_line, *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    return "\r\n".join(lines).encode()


class StreamTransport:
    """The client of the gateway at `url`. Each request uses a new connection."""

    def __init__(self, url: str, traffic_log: TrafficLog) -> None:
        self._url = urlsplit(url)
        self._traffic_log = traffic_log

    async def open_connection(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        """Connect to the gateway. Raise `OSError` on failure."""
        is_secure = self._url.scheme == "https"
        port = self._url.port or (443 if is_secure else 80)
        return await asyncio.open_connection(self._url.hostname, port, ssl=is_secure or None)

    async def send(self, request: Request, response_buffer: ResponseBuffer) -> None:
        """Send `request`, and store the response or transport error in `response_buffer`."""
        request_line = f"{request.method} {request.target}"
        self._traffic_log.print_message(Leg.TO_GATEWAY, request_line, request.headers, request.body)
        headers = {"host": self._url.netloc, "content-length": str(len(request.body))}
        writer, ending = None, ", then the client disconnects"
        try:
            reader, writer = await self.open_connection()
            writer.write(_encode_head(f"{request_line} HTTP/1.1", headers | request.headers))
            writer.write(request.body)
            status_line, response_buffer.headers = await _read_head(reader)
            response_buffer.status = int(status_line[1])
            async for data in _iterate_body(reader, response_buffer.headers, is_request=False):
                response_buffer.body += data
                response_buffer.on_data()
            ending = ""
        except _CONNECTION_ERRORS as error:
            response_buffer.transport_error = f"the connection failed ({type(error).__name__})"
            ending = f", then {response_buffer.transport_error}"
        finally:
            if writer:
                writer.close()
            response = response_buffer.build_response()
            title = (f"HTTP {response.status}" if response.status else "no response") + ending
            self._traffic_log.print_message(Leg.TO_CLIENT, title, response.headers, response.body)


class _ServerStream(HttpStream):
    def __init__(self, head: Request, writer: asyncio.StreamWriter) -> None:
        super().__init__(head)
        self._writer = writer
        self._is_chunked = False

    def _send_head(self, status: int, headers: Mapping[str, str]) -> None:
        self._is_chunked = "content-length" not in map(str.lower, headers)
        framing_headers = {"transfer-encoding": "chunked"} if self._is_chunked else {}
        self._writer.write(
            _encode_head(f"HTTP/1.1 {status} Recorded", {**headers, **framing_headers})
        )

    async def _send_body(self, chunks: Sequence[bytes]) -> None:
        if self._is_chunked:
            chunks = [b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in chunks if chunk]
        self._writer.write(b"".join(chunks))
        with suppress(OSError):
            await self._writer.drain()

    def finish(self) -> None:
        if self._is_chunked and not self.disconnected.is_set():
            self._writer.write(b"0\r\n\r\n")

    def close(self) -> None:
        self._writer.close()

    def reset(self) -> None:
        # A zero linger timeout makes the kernel send RST instead of FIN.
        with suppress(OSError):
            self._writer.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
            )
        self._writer.transport.abort()


async def serve_connection(
    handler: Handler, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    """Pass each request from `reader` to `handler`, until the gateway disconnects."""
    stream, tasks = None, []
    try:
        with suppress(*_CONNECTION_ERRORS, asyncio.CancelledError):
            while True:
                (method, target, _), headers = await _read_head(reader)
                if headers.get("expect") == "100-continue":
                    writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
                stream = _ServerStream(Request(method, target, headers), writer)
                async for data in _iterate_body(reader, headers, is_request=True):
                    stream.feed(data)
                stream.feed(b"")
                tasks.append(asyncio.create_task(handler(stream)))
    finally:
        if stream:
            stream.mark_disconnected()
        writer.close()
    with suppress(asyncio.CancelledError):
        await asyncio.gather(*tasks)
