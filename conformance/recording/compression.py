"""Chunk-wise HTTP decompression, which preserves chunk boundaries and timing."""

import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from dataclasses import replace
from importlib import import_module
from typing import Any

from conformance.recording.cassette import (
    MAX_BODY_BYTES,
    CaptureError,
    Chunk,
    Direction,
    Interaction,
)

GZIP_MAGIC = b"\x1f\x8b\x08"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
# In all three formats, this much input expands to megabytes at most, never to gigabytes.
_STEP_BYTES = 256


class Decompressor:
    """Decompresses one stream, up to `MAX_BODY_BYTES`."""

    def __init__(
        self, create_stream: Callable[[], Any] = lambda: zlib.decompressobj(_GZIP_OR_ZLIB)
    ):
        self._create_stream = create_stream
        self._stream = create_stream()
        self._output_bytes = 0

    def feed(self, data: bytes) -> bytes:
        """Decompress `data`. Raise `CaptureError` if it is corrupt or the output is too large."""
        try:
            return b"".join(self._decompress_in_steps(data))
        except CaptureError:
            raise
        except Exception as error:  # each library raises a different error class
            raise CaptureError(f"a compressed body is corrupt ({error})") from None

    def _decompress_in_steps(self, data: bytes) -> Iterator[bytes]:
        for start in range(0, len(data), _STEP_BYTES):
            step = data[start : start + _STEP_BYTES]
            while step:
                if self._stream.eof:
                    self._stream = self._create_stream()
                output = self._stream.decompress(step)
                step = self._stream.unused_data
                self._output_bytes += len(output)
                if self._output_bytes > MAX_BODY_BYTES:
                    raise CaptureError(f"a body expands past {MAX_BODY_BYTES >> 20} MB")
                yield output


class _BrotliDecompressor:
    eof, unused_data = False, b""

    def __init__(self) -> None:
        try:
            self.decompress = import_module("brotli").Decompressor().process
        except ImportError:
            raise CaptureError("a body is compressed with Brotli: pip install brotli") from None


def _create_decompressor(body: bytes, encoding: str) -> Decompressor | None:
    """Select by magic bytes first: recorders leave the `encoding` header on decoded bodies."""
    if body.startswith(GZIP_MAGIC) or (encoding == "deflate" and body.startswith(b"x")):
        return Decompressor()
    if body.startswith(ZSTD_MAGIC):
        return Decompressor(zstd.ZstdDecompressor)
    if encoding in ("", "identity", "gzip", "zstd") or isinstance(decode_if_utf8(body), str):
        return None
    if encoding == "br":
        return Decompressor(_BrotliDecompressor)
    raise CaptureError(f"a body has the unknown content encoding {encoding[:40]!r}")


def decode_if_utf8(body: bytes) -> str | bytes:
    """Return `body` as text if it is valid UTF-8, otherwise unchanged."""
    try:
        return body.decode()
    except UnicodeDecodeError:
        return body


def decompress_interaction(interaction: Interaction) -> Interaction:
    """Return `interaction` with decompressed bodies and without their encoding headers."""
    request, response = interaction.request, interaction.response
    decompressors: dict[Direction, Decompressor | None] = {
        "request": _create_decompressor(request.body, request.headers.get("content-encoding", "")),
        "response": _create_decompressor(
            response.body, response.headers.get("content-encoding", "")
        ),
    }
    decoded_interaction = replace(
        interaction,
        request=replace(request, headers=_remove_encoding_headers(request.headers)),
        response=replace(response, headers=_remove_encoding_headers(response.headers)),
    )
    if not any(decompressors.values()):
        return decoded_interaction
    chunks = (
        Chunk(
            direction,
            seconds,
            decompressor.feed(data) if (decompressor := decompressors[direction]) else data,
        )
        for direction, seconds, data in interaction.split_chunks()
    )
    return decoded_interaction.replace_chunks(chunks, has_timing=bool(interaction.timeline))


def _remove_encoding_headers(headers: dict[str, str]) -> dict[str, str]:
    encoding_headers = ("content-encoding", "content-length", "transfer-encoding")
    return {name: value for name, value in headers.items() if name not in encoding_headers}
