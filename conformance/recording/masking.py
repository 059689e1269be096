"""Credential masking in a body: in JSON, in protobuf, and across streamed deltas.

A mask has the length of the secret, so protobuf and timeline lengths remain valid.
"""

import gzip
import re
import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate

from conformance.codecs.connect import COMPRESSED, END, HEADER_BYTES
from conformance.recording.compression import Decompressor
from conformance.recording.keys import Span

Finder = Callable[[bytes], Iterator[Span]]
FieldPath = tuple[int, ...]

# The fields in which any wire streams text deltas.
_DELTA_FIELD_PATTERN = re.compile(
    rb'"(content|text|delta|thinking|reasoning|reasoning_content|refusal|arguments|partial_json'
    rb'|input)": ?"((?:[^"\\]++|\\.)++)'
)
_CONTROL_CHARACTER_PATTERN = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f]")
_MAX_DEPTH = 60


@dataclass
class _Part:
    """A section of a body. `data` is decompressed if `raw` is a compressed frame."""

    raw: bytes
    data: bytearray
    flags: int | None = None
    is_protobuf: bool = False
    is_changed: bool = False

    def serialize(self) -> bytes:
        """Return the bytes of this part, including any masks."""
        if not self.is_changed:
            return self.raw
        if self.flags is None:
            return bytes(self.data)
        if self.flags & COMPRESSED:
            payload = gzip.compress(self.data, mtime=0)
            # A truncated frame must remain truncated.
            missing_bytes = int.from_bytes(self.raw[1:HEADER_BYTES]) + HEADER_BYTES - len(self.raw)
            return bytes([self.flags]) + (len(payload) + missing_bytes).to_bytes(4) + payload
        return self.raw[:HEADER_BYTES] + self.data


Segment = tuple[_Part, int, int]


class Body:
    """An HTTP body, indexed by text field for searching and masking."""

    def __init__(self, data: bytes, content_type: str) -> None:
        is_protobuf = "proto" in content_type or content_type == "application/grpc"
        self._is_eventstream = "eventstream" in content_type
        if content_type.startswith(("application/connect+", "application/grpc")):
            self._parts = list(_split_frames(data, is_protobuf=is_protobuf))
        else:
            self._parts = [_Part(data, bytearray(data), is_protobuf=is_protobuf)]
        self._fields: dict[FieldPath | bytes, list[Segment]] = defaultdict(list)
        self._texts: list[Segment] = []
        for part in self._parts:
            self._index_part(part)

    def _index_part(self, part: _Part) -> None:
        if part.is_protobuf:
            for path, start, end in _find_strings(part.data, 0, len(part.data), ()):
                self._fields[path].append((part, start, end))
                self._texts.append((part, start, end))
        else:
            self._texts.append((part, 0, len(part.data)))
            for match in _DELTA_FIELD_PATTERN.finditer(bytes(part.data)):
                self._fields[match[1]].append((part, *match.span(2)))

    def get_field_values(self, path: FieldPath) -> list[bytes]:
        """Return every value of the protobuf field at `path`."""
        return [_join_segments([segment]) for segment in self._fields.get(path, [])]

    def find_values(self, finder: Finder) -> Iterator[bytes]:
        """Yield the values that `finder` matches in each individual text."""
        for segment in self._texts:
            text = _join_segments([segment])
            yield from (text[start:end] for start, end in finder(text))

    def mask_matches(self, finder: Finder, *, in_raw_bytes: bool = False) -> bool:
        """Mask the matches of `finder` in texts and joined deltas. Return whether any exist.

        `in_raw_bytes` also searches raw protobuf, which requires a finder with exact secret
        lengths.
        """
        raw_segments = [(part, 0, len(part.data)) for part in self._parts]
        streams = [segments for segments in self._fields.values() if len(segments) > 1]
        groups = [
            *([segment] for segment in (raw_segments if in_raw_bytes else self._texts)),
            *streams,
        ]
        # Collect all matches first, because masking one can hide an overlapping match.
        matches = [match for segments in groups for match in _find_matches(segments, finder)]
        for part, start, end in matches:
            part.data[start:end] = b"*" * (end - start)
            part.is_changed = True
        return bool(matches)

    def split_body(self, sizes: Sequence[int]) -> list[bytes]:
        """Split the body into chunks of `sizes`, adjusted for frames whose length changed."""
        serialized_parts = [part.serialize() for part in self._parts]
        old_offsets = [0, *accumulate(len(part.raw) for part in self._parts)]
        new_offsets = [0, *accumulate(map(len, serialized_parts))]
        data = b"".join(serialized_parts)
        if self._is_eventstream and self._parts[0].is_changed:
            data = _repair_checksums(self._parts[0].raw, data)
        chunks, start = [], 0
        for boundary in accumulate(sizes):
            index = bisect_left(old_offsets, boundary)
            end = max(start, new_offsets[index] - (old_offsets[index] - boundary))
            chunks.append(data[start:end])
            start = end
        return chunks


def _join_segments(segments: Sequence[Segment]) -> bytes:
    return b"".join(part.data[start:end] for part, start, end in segments)


def _find_matches(segments: Sequence[Segment], finder: Finder) -> Iterator[Segment]:
    offsets = [0, *accumulate(end - start for _, start, end in segments)]
    for start, end in finder(_join_segments(segments)):
        for index in range(bisect_right(offsets, start) - 1, bisect_left(offsets, end)):
            part, span_start, span_end = segments[index]
            shift = span_start - offsets[index]
            yield part, max(span_start, start + shift), min(span_end, end + shift)


def _split_frames(data: bytes, *, is_protobuf: bool) -> Iterator[_Part]:
    """Split `data` into Connect frames. The last one may be truncated."""
    decompressor, start = Decompressor(), 0
    while len(data) - start > HEADER_BYTES and data[start] <= COMPRESSED | END:
        flags, size = data[start], int.from_bytes(data[start + 1 : start + HEADER_BYTES])
        raw = data[start : start + HEADER_BYTES + size]
        payload = (
            decompressor.feed(raw[HEADER_BYTES:]) if flags & COMPRESSED else raw[HEADER_BYTES:]
        )
        yield _Part(raw, bytearray(payload), flags, is_protobuf and not flags & END)
        start += len(raw)
    yield _Part(data[start:], bytearray(data[start:]))


def _find_strings(
    data: bytearray, start: int, end: int, path: FieldPath
) -> Iterator[tuple[FieldPath, int, int]]:
    """Yield the path and span of each innermost protobuf string, without a schema."""
    fields = None
    if len(path) < _MAX_DEPTH:
        with suppress(ValueError):
            fields = list(_parse_delimited_fields(data, start, end))
    # Text can parse as a message by chance, but rarely as one that contains a string.
    if fields is None or (
        path and not fields and not _CONTROL_CHARACTER_PATTERN.search(data, start, end)
    ):
        yield path, start, end
        return
    for field_number, span_start, span_end in fields:
        yield from _find_strings(data, span_start, span_end, (*path, field_number))


def _parse_delimited_fields(
    data: bytearray, offset: int, end: int
) -> Iterator[tuple[int, int, int]]:
    while offset < end:
        tag, offset = _read_varint(data, offset, end)
        match tag & 7:
            case 0:
                _, offset = _read_varint(data, offset, end)
            case 1 | 5 as wire_type:
                offset += 8 if wire_type == 1 else 4
            case 2:
                size, start = _read_varint(data, offset, end)
                offset = start + size
                yield tag >> 3, start, offset
            case _:
                raise ValueError("unknown protobuf wire type")
        if offset > end or tag < 8:
            raise ValueError("invalid protobuf field")


def _read_varint(data: bytearray, start: int, end: int) -> tuple[int, int]:
    value = 0
    for offset in range(start, min(start + 10, end)):
        value |= (data[offset] & 0x7F) << 7 * (offset - start)
        if data[offset] < 0x80:
            return value, offset + 1
    raise ValueError("invalid varint")


def _repair_checksums(original_data: bytes, masked_data: bytes) -> bytes:
    """Recompute the eventstream checksums that were valid in `original_data`."""
    repaired_data, start = bytearray(masked_data), 0
    while (size := int.from_bytes(original_data[start : start + 4])) >= 16:
        end = start + size - 4
        if zlib.crc32(original_data[start:end]).to_bytes(4) == original_data[end : end + 4]:
            repaired_data[end : end + 4] = zlib.crc32(masked_data[start:end]).to_bytes(4)
        start += size
    return bytes(repaired_data)
