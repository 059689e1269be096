"""Encoding of valid and corrupt AWS eventstream frames, and a parser for recorded ones."""

import struct
import zlib
from collections.abc import Iterator, Mapping

CONTENT_TYPE = "application/vnd.amazon.eventstream"
_STRING_TYPE = 7
# The size of each header value type. Bytes (6) and strings (7) have a length prefix.
_VALUE_SIZES = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}


def _append_checksum(data: bytes) -> bytes:
    return data + zlib.crc32(data).to_bytes(4)


def encode_prelude(total_length: int, headers_length: int) -> bytes:
    """Encode the checksummed prelude with `total_length` and `headers_length`."""
    return _append_checksum(struct.pack(">II", total_length, headers_length))


def encode_header(name: str, value_type: int, value: bytes) -> bytes:
    """Encode the header `name` with `value_type` and `value`."""
    size = b"" if value_type in _VALUE_SIZES else len(value).to_bytes(2)
    return bytes([len(name), *name.encode(), value_type]) + size + value


def encode_frame(headers: Mapping[str, str], payload: bytes, encoded_headers: bytes = b"") -> bytes:
    """Encode a frame with the string `headers`, `payload` and pre-encoded `encoded_headers`."""
    string_headers = (
        encode_header(name, _STRING_TYPE, value.encode()) for name, value in headers.items()
    )
    header_bytes = encoded_headers + b"".join(string_headers)
    return _append_checksum(
        encode_prelude(16 + len(header_bytes) + len(payload), len(header_bytes))
        + header_bytes
        + payload
    )


def encode_all_header_types() -> bytes:
    """Encode one header of each value type."""
    sizes = _VALUE_SIZES | {6: 3, _STRING_TYPE: 3}
    return b"".join(
        encode_header(f"x-{value_type}", value_type, bytes(size))
        for value_type, size in sizes.items()
    )


def parse_frames(data: bytes) -> Iterator[tuple[dict[str, str], bytes]]:
    """Yield the string headers and payload of each frame in `data`.

    Raises `ValueError` if a frame is invalid.
    """
    start = 0
    while start < len(data):
        total_length, headers_length = (
            int.from_bytes(data[offset : offset + 4]) for offset in (start, start + 4)
        )
        frame_bytes = data[start : start + total_length]
        if (
            frame_bytes[:12] != encode_prelude(total_length, headers_length)
            or len(frame_bytes) < total_length
        ):
            raise ValueError(f"{len(data) - start} bytes that are not a complete frame")
        if frame_bytes != _append_checksum(frame_bytes[:-4]):
            raise ValueError("a frame with a wrong checksum")
        yield (
            _parse_string_headers(frame_bytes[12 : 12 + headers_length]),
            frame_bytes[12 + headers_length : -4],
        )
        start += total_length


def format_frames(data: bytes) -> str:
    """Format the frames in `data` for a transcript, with a blank line between them."""
    lines = []
    try:
        for headers, payload in parse_frames(data):
            event_type = headers.get(":event-type") or f"exception {headers.get(':exception-type')}"
            lines.append(f"{event_type} {payload.decode(errors='replace')}")
    except ValueError as error:
        lines.append(f"[{error}]")
    return "\n\n".join(lines)


def _parse_string_headers(header_bytes: bytes) -> dict[str, str]:
    string_headers = {}
    while header_bytes:
        name, remainder = header_bytes[1 : 1 + header_bytes[0]], header_bytes[1 + header_bytes[0] :]
        if not remainder:
            raise ValueError("a frame with truncated headers")
        end = 1 + _VALUE_SIZES.get(remainder[0], 2 + int.from_bytes(remainder[1:3]))
        if remainder[0] == _STRING_TYPE:
            string_headers[name.decode()] = remainder[3:end].decode()
        header_bytes = remainder[end:]
    return string_headers
