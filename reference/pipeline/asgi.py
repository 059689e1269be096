"""Request bodies and JSON responses on plain ASGI."""

import io
import zlib
from collections.abc import Iterator, Mapping, Sequence
from compression import zstd

from starlette.types import Receive, Send

from reference.model.errors import ProxyError, build_invalid_request_error
from reference.model.limits import MIB
from reference.pipeline.admission import Reservation

Headers = Sequence[tuple[bytes, bytes]]
MAX_CONTAINERS = 2_000_000
_BLOCK_BYTES = 1 << 16


def build_disconnect_error() -> ProxyError:
    """Return the error of a turn whose client disconnected."""
    return ProxyError("The client disconnected.", 499, code="client_closed_request")


def encode_headers(headers: Mapping[str, str]) -> Headers:
    """Return `headers` in ASGI form."""
    return [(name.encode(), value.encode()) for name, value in headers.items()]


async def send_json(send: Send, status: int, body: bytes, headers: Headers = ()) -> None:
    """Send a complete JSON response with `status`, `body` and additional `headers`."""
    headers = [
        (b"content-type", b"application/json"),
        (b"content-length", b"%d" % len(body)),
        *headers,
    ]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


async def read_body(
    receive: Receive, headers: dict[str, str], max_bytes: int, reservation: Reservation
) -> bytes:
    """Return the decompressed request body, and grow `reservation` to its size.

    Raise `ProxyError` if it is invalid, or exceeds `max_bytes` before or after decompression.
    """

    async def reserve_bytes(size_bytes: int) -> None:
        if size_bytes > max_bytes:
            message = f"The request is larger than {max_bytes} bytes."
            raise ProxyError(message, 413, code="request_too_large")
        await reservation.grow_to_size(size_bytes)

    await reserve_bytes(int(headers.get("content-length", 0)))
    buffer, has_more_body = io.BytesIO(), True
    while has_more_body:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise build_disconnect_error()
        buffer.write(message.get("body", b""))
        if buffer.tell() > reservation.size_bytes:
            await reserve_bytes(buffer.tell())
        has_more_body = message.get("more_body", False)
    encoding = headers.get("content-encoding", "identity").lower()
    if encoding != "identity":
        blocks, buffer = _decompress_body(buffer, encoding), io.BytesIO()
        for block in blocks:
            buffer.write(block)
            await reserve_bytes(buffer.tell())
    body = buffer.getvalue()
    # Two bytes of JSON can allocate a 100-byte object, so size alone does not bound memory.
    if len(body) > 2 * MAX_CONTAINERS and _count_containers(body) > MAX_CONTAINERS:
        reason = f"The request has more than {MAX_CONTAINERS} objects and arrays."
        raise ProxyError(reason, 413, code="request_too_large")
    return body


def _count_containers(body: bytes) -> int:
    """Count `{` and `[` in `body`. `find` is faster than `count`, and skips blocks of base64."""
    spans = [(start, start + _BLOCK_BYTES) for start in range(0, len(body), _BLOCK_BYTES)]
    return sum(
        body.count(bracket, *span)
        for span in spans
        for bracket in b"{["
        if body.find(bracket, *span) >= 0
    )


def _decompress_body(source: io.BytesIO, encoding: str) -> Iterator[bytes]:
    source.seek(0)
    try:
        if encoding in ("gzip", "deflate"):
            decompressor = zlib.decompressobj(zlib.MAX_WBITS | 32)
            while not decompressor.eof:
                data = decompressor.unconsumed_tail or source.read(_BLOCK_BYTES)
                block = decompressor.decompress(data, MIB)
                if not (data or block):
                    raise EOFError
                yield block
        elif encoding == "zstd":
            with zstd.open(source) as reader:
                while block := reader.read(MIB):
                    yield block
        else:
            raise ProxyError(
                f"`content-encoding` must be gzip, deflate or zstd, not {encoding[:80]!r}.", 415
            )
    except zlib.error, zstd.ZstdError, EOFError:
        raise build_invalid_request_error(f"The request body is not valid {encoding}.") from None
