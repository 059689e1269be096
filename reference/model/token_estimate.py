"""An estimate of a request's input tokens, for providers that have no counting endpoint."""

import base64
import math
import re
import struct
from collections.abc import Iterator

from reference.model.json_codec import encode_text
from reference.model.request import (
    File,
    Image,
    Reasoning,
    Request,
    Text,
    ToolCall,
    ToolResults,
)

MESSAGE_TOKENS = 4  # the role and delimiters of a chat template
TOOL_TOKENS = 8
MAX_IMAGE_TOKENS = 1_600  # providers scale a larger image down
LOW_DETAIL_IMAGE_TOKENS = 85
PIXELS_PER_TOKEN = 750
PAGE_TOKENS = 2_000  # the text and the image of one PDF page
BYTES_PER_MEDIA_TOKEN = 500  # 32 tokens for each second of 128 kbit/s audio
_SAMPLE_CHARACTERS = 4_096
_SAMPLE_COUNT = 32
_HEADER_CHARACTERS = 1 << 17  # of base64; JPEG metadata can precede the dimensions
# Each match approximates one token of a byte-pair encoding with about 100,000 entries.
_TOKEN_PATTERN = re.compile(
    r"""
    [ _.(]?[A-Z]?[a-z]{1,10}
    | [ _.]?[A-Z]{1,4}(?![a-z])
    | [0-9]{1,2}
    | [ ]?[!-/:-@\[-`{-~]{1,3}\n*
    | \s{1,32}(?!\S)
    | [ ]?[\u0400-\u052f]{1,3}
    | [ ]?.
    | \n
    """,
    re.VERBOSE,
)
_JPEG_FRAME_MARKERS = (0xC0, 0xC1, 0xC2)
_PDF_PAGE_PATTERN = re.compile(rb"/Type\s*/Page\b")


def estimate_input_tokens(request: Request) -> int:
    """Return an estimate of the tokens in the system text, messages and tools of `request`."""
    texts = [
        f"{tool.name} {tool.description} {encode_text(tool.parameters)}" for tool in request.tools
    ]
    if request.format is not None and request.format.schema is not None:
        texts.append(encode_text(request.format.schema))
    message_count = sum(
        len(message.results) if isinstance(message, ToolResults) else 1
        for message in request.messages
    )
    token_count = TOOL_TOKENS * len(request.tools) + MESSAGE_TOKENS * message_count
    for part in _iterate_parts(request):
        if isinstance(part, Text | Reasoning):
            texts.append(part.text)
        elif isinstance(part, ToolCall):
            texts.append(f"{part.name} {part.arguments}")
            token_count += TOOL_TOKENS
        elif isinstance(part, Image):
            token_count += _estimate_image_tokens(part)
        elif isinstance(part, File):
            token_count += _estimate_file_tokens(part)
    return token_count + estimate_text_tokens("\n".join(texts))


def estimate_text_tokens(text: str) -> int:
    """Return an estimate of the tokens in `text`. A long text is sampled at even intervals."""
    if len(text) <= _SAMPLE_CHARACTERS * _SAMPLE_COUNT:
        return len(_TOKEN_PATTERN.findall(text))
    interval = len(text) // _SAMPLE_COUNT
    sample = "".join(
        text[index * interval : index * interval + _SAMPLE_CHARACTERS]
        for index in range(_SAMPLE_COUNT)
    )
    return estimate_text_tokens(sample) * len(text) // len(sample)


def _iterate_parts(request: Request) -> Iterator[object]:
    yield from request.system
    for message in request.messages:
        if isinstance(message, ToolResults):
            for result in message.results:
                yield from result.parts
        else:
            yield from message.parts


def _decode_base64(data: str) -> bytes:
    try:
        return base64.b64decode(data)
    except ValueError:
        return b""


def _estimate_image_tokens(image: Image) -> int:
    if image.detail == "low":
        return LOW_DETAIL_IMAGE_TOKENS
    try:
        width, height = _read_dimensions(_decode_base64(image.data[:_HEADER_CHARACTERS]))
    except struct.error, ValueError:
        return MAX_IMAGE_TOKENS
    pixel_tokens = math.ceil(width * height / PIXELS_PER_TOKEN)
    return min(MAX_IMAGE_TOKENS, max(LOW_DETAIL_IMAGE_TOKENS, pixel_tokens))


def _read_dimensions(data: bytes) -> tuple[int, ...]:
    """Return the two dimensions of a PNG, GIF or JPEG. Raises `ValueError` or `struct.error`."""
    if data.startswith(b"\x89PNG"):
        return struct.unpack_from(">II", data, 16)
    if data.startswith(b"GIF8"):
        return struct.unpack_from("<HH", data, 6)
    if not data.startswith(b"\xff\xd8"):
        raise ValueError("unknown image format")
    offset = 2
    while True:
        marker, segment_bytes = struct.unpack_from(">xBH", data, offset)
        if marker in _JPEG_FRAME_MARKERS:
            return struct.unpack_from(">HH", data, offset + 5)
        offset += 2 + segment_bytes


def _estimate_file_tokens(file: File) -> int:
    if file.media_type.startswith(("audio/", "video/")) and file.data:
        return len(file.data) * 3 // 4 // BYTES_PER_MEDIA_TOKEN + 1
    data = _decode_base64(file.data)
    if file.media_type.startswith("text/") and data:
        return estimate_text_tokens(data.decode(errors="replace"))
    return PAGE_TOKENS * max(1, len(_PDF_PAGE_PATTERN.findall(data)))
