"""Server-sent events."""

from codecs import BOM_UTF8

from reference.model.errors import build_limit_error

Frame = tuple[bytes, bytes]  # the event's name, which may be empty, and its data
JSON_DOCUMENT = b"\n"  # no event can have this name


class SseDecoder:
    """A linear-time SSE decoder. It never rescans buffered data."""

    __slots__ = ("_buffer", "_follows_cr", "_is_first_event", "_max_bytes")

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._buffer = bytearray()
        self._follows_cr = False
        self._is_first_event = True

    def feed(self, data: bytes) -> list[Frame]:
        if self._follows_cr or 13 in data:
            data = self._normalize_newlines(data)
        blocks = data.split(b"\n\n")
        buffer = self._buffer
        if buffer:
            if buffer[-1] == 10 and data[:1] == b"\n":
                blocks = [b"", *data[1:].split(b"\n\n")]
            buffer += blocks[0]
            self._check_size(len(buffer))
            if len(blocks) == 1:
                return []
            blocks[0] = bytes(buffer)
            buffer.clear()
        if len(data) > self._max_bytes:
            self._check_size(max(map(len, blocks)))
        if remainder := blocks.pop():
            buffer += remainder
        return self._parse_frames(blocks)

    def close(self) -> list[Frame]:
        """Return a last event that has no blank line. A truncated one fails JSON parsing later."""
        remainder = bytes(self._buffer)
        self._buffer.clear()
        return self._parse_frames([remainder])

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            raise build_limit_error("one event from the provider", self._max_bytes)

    def _normalize_newlines(self, data: bytes) -> bytes:
        if not data:
            return data
        remainder = data.removeprefix(b"\n") if self._follows_cr else data
        self._follows_cr = data.endswith(b"\r")
        return remainder.replace(b"\r\n", b"\n").replace(b"\r", b"\n")

    def _parse_frames(self, blocks: list[bytes]) -> list[Frame]:
        if self._is_first_event and blocks:
            self._is_first_event = False
            blocks[0] = blocks[0].removeprefix(BOM_UTF8)
        frames = []
        for block in blocks:
            # Nearly every event has one of two shapes, which need no loop over lines.
            if 10 not in block and block[:6] == b"data: ":
                frames.append((b"", block[6:]))
                continue
            first_line, _, remainder = block.partition(b"\n")
            if first_line[:7] == b"event: " and remainder[:6] == b"data: " and 10 not in remainder:
                frames.append((first_line[7:], remainder[6:]))
            elif frame := _read_fields(block):
                frames.append(frame)
        return frames


def _read_fields(block: bytes) -> Frame | None:
    name, data = b"", []
    for line in block.split(b"\n"):
        field, _, value = line.partition(b":")
        if field == b"data":
            data.append(value.removeprefix(b" "))
        elif field == b"event":
            name = value.removeprefix(b" ")
    return (name, b"\n".join(data)) if data else None


class SseOrJsonDecoder:
    """A decoder for a body that is SSE or one JSON document, regardless of its content type.

    `close` returns a document as one frame named `JSON_DOCUMENT`.
    """

    __slots__ = ("_body", "_first_byte", "_is_sse", "_max_bytes", "_sse")

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._sse = SseDecoder(max_bytes)
        self._is_sse = False
        self._first_byte = b""
        self._body = bytearray()

    def feed(self, data: bytes) -> list[Frame]:
        if self._is_sse:
            return self._sse.feed(data)
        if not self._first_byte:
            self._first_byte = data.lstrip(BOM_UTF8 + b" \t\r\n")[:1]
            if self._first_byte not in b"{[":
                self._is_sse = True
                return self._sse.feed(bytes(self._body) + data)
        self._body += data
        if len(self._body) > self._max_bytes:
            raise build_limit_error("one response from the provider", self._max_bytes)
        return []

    def close(self) -> list[Frame]:
        if self._is_sse or not self._first_byte:
            return self._sse.close()
        return [(JSON_DOCUMENT, bytes(self._body).removeprefix(BOM_UTF8))]


def encode_sse_event(name: bytes, data: bytes) -> bytes:
    """Return the SSE event `name` with the single-line `data`."""
    return b"event: %b\ndata: %b\n\n" % (name, data)
