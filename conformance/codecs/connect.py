"""The Connect streaming envelope.

A frame is a flags byte, a four-byte length and a payload. The last frame of a response contains
JSON. See https://connectrpc.com/docs/protocol.
"""

import base64
import gzip
import struct
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import Any

from google.protobuf import text_format
from google.protobuf.message import DecodeError, Message

from conformance.model.http import Request
from conformance.model.json_data import Json, encode_json, parse_json
from conformance.model.script import Canned, Fault, build_json_response

STREAM_TYPE = "application/connect+proto"
UNARY_TYPE = "application/proto"
GZIP_HEADERS = {"connect-content-encoding": "gzip"}
COMPRESSED, END = 1, 2
_FRAME_HEADER = struct.Struct(">BI")
HEADER_BYTES = _FRAME_HEADER.size
_MAX_INFLATED_BYTES = 64 << 20
# Protobuf's text format takes seconds per megabyte, which would block every other case.
_MAX_FORMATTED_BYTES = 128 << 10

CODES = {
    Fault.INVALID: "invalid_argument",
    Fault.CONTEXT_OVERFLOW: "invalid_argument",
    Fault.UNAUTHENTICATED: "unauthenticated",
    Fault.FORBIDDEN: "permission_denied",
    Fault.NOT_FOUND: "not_found",
    Fault.RATE_LIMITED: "resource_exhausted",
    Fault.QUOTA_SPENT: "resource_exhausted",
    Fault.SERVER_ERROR: "internal",
    Fault.OVERLOADED: "unavailable",
}
# A bytes field whose declared length exceeds the data.
NOT_PROTOBUF = b"\x0a\x7fcut"


def encode_frame(payload: Message | bytes, flags: int = 0) -> bytes:
    """Encode `payload` as a frame. If `flags` has `COMPRESSED`, also send `GZIP_HEADERS`."""
    data = payload if isinstance(payload, bytes) else payload.SerializeToString()
    if flags & COMPRESSED:
        data = gzip.compress(data, mtime=0)
    return _FRAME_HEADER.pack(flags, len(data)) + data


CLEAN_END = encode_frame(b"{}", END)


def encode_error_frame(
    code: str, message: str, details: Mapping[str, Message] | None = None
) -> bytes:
    """Encode an end frame with the error `code`, `message`, and `details` keyed by type name."""
    error: Json = {"code": code, "message": message}
    if details:
        error["details"] = [
            {
                "type": name,
                "value": base64.b64encode(detail.SerializeToString()).decode().rstrip("="),
            }
            for name, detail in details.items()
        ]
    return encode_frame(encode_json({"error": error}), END)


def accepts_gzip(request: Request) -> bool:
    """Return whether `request` accepts gzip-compressed frames."""
    return "gzip" in request.headers.get("connect-accept-encoding", "")


def build_unary_response(message: Message) -> Canned:
    """Build a unary response containing `message`."""
    return Canned(200, {"content-type": UNARY_TYPE}, [message.SerializeToString()])


def build_unary_error(status: int, code: str, message: str) -> Canned:
    """Build a unary error response with the HTTP `status`, Connect `code` and `message`."""
    return build_json_response({"code": code, "message": message}, status)


class CorruptFrame(Enum):
    """Corrupt frames that a client must reject. Send them with `GZIP_HEADERS`."""

    HUGE_LENGTH = "a frame that declares a length of 3 GiB"
    GZIP_BOMB = "a frame that inflates to 48 MiB"
    BAD_GZIP = "a compressed frame that is not gzip"
    BAD_END = "an end frame that is not JSON"

    @property
    def data(self) -> bytes:
        match self:
            case CorruptFrame.HUGE_LENGTH:
                return _FRAME_HEADER.pack(0, 3 << 30) + b"the first few bytes"
            case CorruptFrame.GZIP_BOMB:
                return _build_gzip_bomb()
            case CorruptFrame.BAD_GZIP:
                return _FRAME_HEADER.pack(COMPRESSED, 8) + b"not gzip"
            case CorruptFrame.BAD_END:
                return encode_frame(b'{"error":{"code":"inter', END)


@cache
def _build_gzip_bomb() -> bytes:
    """Build a valid message with one zero-filled unknown field. It fits one HTTP/2 window."""
    field_header, mebibyte = b"\x82\x7d\x80\x80\x80\x18", bytes(1 << 20)
    deflate = zlib.compressobj(wbits=31)
    data = deflate.compress(field_header) + deflate.flush(zlib.Z_FULL_FLUSH)
    # A block after a full flush is independent, so it can be repeated without recompressing.
    data += (deflate.compress(mebibyte) + deflate.flush(zlib.Z_FULL_FLUSH)) * 48
    checksum = zlib.crc32(field_header)
    for _ in range(48):
        checksum = zlib.crc32(mebibyte, checksum)
    data += deflate.flush()[:-8] + struct.pack("<II", checksum, len(field_header) + (48 << 20))
    return _FRAME_HEADER.pack(COMPRESSED, len(data)) + data


@dataclass(frozen=True)
class Envelope:
    """A parsed frame. `payload` is decompressed, or None if decompression failed."""

    flags: int
    payload: bytes | None

    @property
    def is_end(self) -> bool:
        return bool(self.flags & END)

    @property
    def error(self) -> dict[str, Any] | None:
        """The error in an end frame, or None on success."""
        document = parse_json(self.payload or b"")
        if not isinstance(document, dict):
            return {"code": "internal", "message": "The end frame is not a JSON object."}
        error = document.get("error")
        return error if error is None or isinstance(error, dict) else {"message": str(error)}


def split_frames(data: bytes) -> tuple[list[Envelope], bytes]:
    """Return the complete frames at the start of `data`, and the remaining bytes."""
    envelopes, start = [], 0
    while len(data) - start >= HEADER_BYTES:
        flags, size = _FRAME_HEADER.unpack_from(data, start)
        end = start + HEADER_BYTES + size
        if end > len(data):
            break
        payload = data[end - size : end]
        envelopes.append(
            Envelope(flags, _decompress_payload(payload) if flags & COMPRESSED else payload)
        )
        start = end
    return envelopes, data[start:]


def _decompress_payload(payload: bytes) -> bytes | None:
    inflater = zlib.decompressobj(wbits=31)
    try:
        data = inflater.decompress(payload, _MAX_INFLATED_BYTES)
    except zlib.error:
        return None
    return data if inflater.eof else None


def parse_message[M: Message](message_class: type[M], payload: bytes | None) -> M | None:
    """Parse `payload` as `message_class`. Return None if it is invalid."""
    try:
        return None if payload is None else message_class.FromString(payload)
    except DecodeError:
        return None


def format_frames(data: bytes, message_class: type[Message]) -> str:
    """Format the `message_class` frames in `data` as text, separated by blank lines."""
    envelopes, remainder = split_frames(data)
    lines = [_format_frame(envelope, message_class) for envelope in envelopes]
    if remainder:
        lines.append(f"{len(remainder)} bytes of an incomplete frame: {remainder[:200]!r}")
    return "".join(f"{line}\n\n" for line in lines)


def _format_frame(envelope: Envelope, message_class: type[Message]) -> str:
    if envelope.payload is None:
        return "a compressed frame that is corrupt, or too large to inflate"
    if envelope.is_end:
        return f"end: {envelope.payload.decode(errors='replace')}"
    return format_message(envelope.payload, message_class)


def format_message(payload: bytes, message_class: type[Message]) -> str:
    """Format `payload`, a serialized `message_class`, as one line of text."""
    if len(payload) > _MAX_FORMATTED_BYTES:
        return f"a message of {len(payload)} bytes, which starts {payload[:200]!r}"
    message = parse_message(message_class, payload)
    if message is None:
        return f"not protobuf: {payload[:200]!r}"
    return text_format.MessageToString(message, as_one_line=True, print_unknown_fields=True)
