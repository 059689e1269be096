"""Newline-delimited JSON."""

from codecs import BOM_UTF8

from reference.model.errors import build_limit_error


class NdjsonDecoder:
    """A linear-time decoder of non-blank lines. It never rescans buffered data."""

    __slots__ = ("_buffer", "_is_first_line", "_max_bytes")

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._buffer = bytearray()
        self._is_first_line = True

    def feed(self, data: bytes) -> list[bytes]:
        lines = data.split(b"\n")
        buffer = self._buffer
        if buffer:
            buffer += lines[0]
            self._check_size(len(buffer))
            if len(lines) == 1:
                return []
            lines[0] = bytes(buffer)
            buffer.clear()
        if len(data) > self._max_bytes:
            self._check_size(max(map(len, lines)))
        buffer += lines.pop()
        if self._is_first_line and lines:
            self._is_first_line = False
            lines[0] = lines[0].removeprefix(BOM_UTF8)
        return [line for line in lines if line and not line.isspace()]

    def close(self) -> list[bytes]:
        """Return a last line that has no newline. A truncated one fails JSON parsing later."""
        return self.feed(b"\n")

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            raise build_limit_error("one line from the provider", self._max_bytes)
