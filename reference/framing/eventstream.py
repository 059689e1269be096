"""AWS eventstream: length-prefixed frames with two checksums, and no end marker."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from struct import Struct
from zlib import crc32

from reference.model.errors import build_limit_error, build_malformed_error, build_truncation_error

_PRELUDE_BYTES = 12
_OVERHEAD_BYTES = _PRELUDE_BYTES + 4
_MAX_HEADER_BYTES = 128 * 1024  # the format's own limit
_read_prelude = Struct(">III").unpack_from
_read_checksum = Struct(">I").unpack_from
_BYTES, _STRING = 6, 7
_VALUE_SIZES = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}


class EventStreamDecoder:
    """A decoder that yields the string headers and payload of frames of up to `max_bytes`."""

    __slots__ = ("_buffer", "_max_bytes", "_required_bytes")

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._buffer = bytearray()
        self._required_bytes = 0

    def feed(self, data: bytes) -> Iterator[tuple[Mapping[str, str], bytes]]:
        if self._buffer:
            self._buffer += data
            if len(self._buffer) < self._required_bytes:
                return
            data = bytes(self._buffer)
            self._buffer.clear()
        start, size = 0, len(data)
        self._required_bytes = _PRELUDE_BYTES
        while size - start >= _PRELUDE_BYTES:
            frame_size, headers_size, checksum = _read_prelude(data, start)
            if crc32(data[start : start + 8]) != checksum:
                raise build_malformed_error("a frame's length fails its checksum")
            if frame_size > self._max_bytes:
                raise build_limit_error("one frame", self._max_bytes)
            if headers_size > frame_size - _OVERHEAD_BYTES or headers_size > _MAX_HEADER_BYTES:
                raise build_malformed_error("a frame's lengths are inconsistent")
            end = start + frame_size - 4
            if end + 4 > size:
                self._required_bytes = frame_size
                break
            if crc32(data[start:end]) != _read_checksum(data, end)[0]:
                raise build_malformed_error("a frame fails its checksum")
            payload_start = start + _PRELUDE_BYTES + headers_size
            yield (
                _parse_string_headers(data[start + _PRELUDE_BYTES : payload_start]),
                data[payload_start:end],
            )
            start += frame_size
        self._buffer += data[start:]

    def close(self) -> None:
        if self._buffer:
            raise build_truncation_error()


@lru_cache(maxsize=32)  # a stream repeats the same few header sections
def _parse_string_headers(header_bytes: bytes) -> Mapping[str, str]:
    headers = {}
    offset = 0
    try:
        while offset < len(header_bytes):
            name_end = offset + 1 + header_bytes[offset]
            name, value_type, offset = (
                header_bytes[offset + 1 : name_end],
                header_bytes[name_end],
                name_end + 1,
            )
            if value_type in (_BYTES, _STRING):
                value_start = offset + 2
                offset = value_start + int.from_bytes(header_bytes[offset:value_start])
                if value_type == _STRING:
                    headers[name.decode()] = header_bytes[value_start:offset].decode()
            else:
                offset += _VALUE_SIZES[value_type]
    except LookupError, UnicodeDecodeError:
        raise build_malformed_error("a frame's headers cannot be read") from None
    if offset > len(header_bytes):
        raise build_malformed_error("a frame's headers are truncated")
    return headers
