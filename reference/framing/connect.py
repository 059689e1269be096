"""Connect's streaming envelope and its errors. See https://connectrpc.com/docs/protocol."""

import struct
import zlib
from collections.abc import Iterator, Mapping

from google.protobuf.message import DecodeError, Message
from msgspec import Struct

from reference.model.errors import (
    ProxyError,
    build_limit_error,
    build_malformed_error,
    classify_provider_error,
    parse_retry_after,
)
from reference.model.json_codec import decode_provider_json

STREAM_HEADERS = {
    "content-type": "application/connect+proto",
    "connect-protocol-version": "1",
    "connect-accept-encoding": "gzip",
}
UNARY_HEADERS = {"content-type": "application/proto", "connect-protocol-version": "1"}

_COMPRESSED_FLAG, _END_FLAG = 1, 2
_FRAME_HEADER = struct.Struct(">BI")
_STATUS_BY_CODE = {
    "invalid_argument": 400,
    "failed_precondition": 400,
    "out_of_range": 400,
    "unauthenticated": 401,
    "permission_denied": 403,
    "not_found": 404,
    "resource_exhausted": 429,
    "unavailable": 503,
    "deadline_exceeded": 504,
}


class Detail(Struct, frozen=True):
    """One entry of a Connect error's `details`."""

    type: str = ""
    value: str = ""  # a message, in base64 without padding


class Status(Struct, frozen=True):
    """A Connect error. `message` may quote the request and its API key."""

    code: str = "unknown"
    message: str | None = None
    details: list[Detail] | None = None


class EndFrame(Struct, frozen=True):
    """The last frame of a response."""

    error: Status | None = None


def encode_frame(payload: bytes) -> bytes:
    """Return `payload` in an uncompressed Connect envelope."""
    return _FRAME_HEADER.pack(0, len(payload)) + payload


def read_message[M: Message](message_type: type[M], payload: bytes) -> M:
    """Parse `payload` as `message_type`. Raises `ProxyError` if it is not valid protobuf."""
    try:
        return message_type.FromString(payload)
    except DecodeError:
        raise build_malformed_error("a message is not valid protobuf.") from None


class ConnectDecoder:
    """A decoder that yields payloads, then `EndFrame`. A stream without one is truncated."""

    __slots__ = ("_buffer", "_max_bytes", "_required_bytes")

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._buffer = bytearray()
        self._required_bytes = 0

    def feed(self, data: bytes) -> Iterator[bytes | EndFrame]:
        if self._buffer:
            self._buffer += data
            if len(self._buffer) < self._required_bytes:
                return
            data = bytes(self._buffer)
            self._buffer.clear()
        start, available_bytes, required_bytes = 0, len(data), _FRAME_HEADER.size
        while available_bytes - start >= _FRAME_HEADER.size:
            flags, size = _FRAME_HEADER.unpack_from(data, start)
            if size > self._max_bytes:
                raise self._build_size_error()
            end = start + _FRAME_HEADER.size + size
            if end > available_bytes:
                required_bytes = end - start
                break
            payload, start = data[end - size : end], end
            yield self._decode_payload(flags, payload) if flags else payload
        self._buffer += data[start:]
        self._required_bytes = required_bytes

    @property
    def has_partial_frame(self) -> bool:
        return bool(self._buffer)

    def _decode_payload(self, flags: int, payload: bytes) -> bytes | EndFrame:
        if flags & ~(_COMPRESSED_FLAG | _END_FLAG):
            raise build_malformed_error(f"a frame has the unknown flags {flags:#04x}.")
        if flags & _COMPRESSED_FLAG:
            payload = self._decompress_payload(payload)
        return decode_provider_json(payload, EndFrame) if flags & _END_FLAG else payload

    def _decompress_payload(self, payload: bytes) -> bytes:
        inflater = zlib.decompressobj(wbits=31)
        try:
            data = inflater.decompress(payload, self._max_bytes + 1)
        except zlib.error:
            raise build_malformed_error("a compressed frame is not gzip.") from None
        if len(data) > self._max_bytes:
            raise self._build_size_error()
        if not inflater.eof or inflater.unused_data:
            raise build_malformed_error("a compressed frame is not one complete gzip stream.")
        return data

    def _build_size_error(self) -> ProxyError:
        return build_limit_error("one event from the provider", self._max_bytes)


def build_public_error(error: Status, status: int | None = None) -> ProxyError:
    """Classify `error` by its message, and return an error that does not quote that message."""
    classified_error = classify_provider_error(
        error.message or "", status or _STATUS_BY_CODE.get(error.code, 502)
    )
    message = f"The provider failed the request: {classified_error.code.replace('_', ' ')}."
    return ProxyError(message, classified_error.status, code=classified_error.code)


def parse_error_body(body: bytes) -> Status:
    """Parse the error in `body`. Any other body, such as a load balancer's, is `unknown`."""
    try:
        return decode_provider_json(body, Status)
    except ProxyError:
        return Status()


def classify_error(status: int, headers: Mapping[str, str], body: bytes) -> ProxyError:
    """Return the error for an HTTP response with `status`, `headers` and `body`."""
    error = build_public_error(parse_error_body(body), status if status >= 400 else 502)
    error.retry_after_seconds = parse_retry_after(headers)
    return error
