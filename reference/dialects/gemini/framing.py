"""The two forms of a Gemini stream: SSE, and one JSON array."""

from msgspec.json import format as format_json
from starlette.types import Message, Send

from reference.dialects.relay import FrameRelay

# Google's Python SDK parses an SSE comment as JSON, and its chat sessions discard a turn that
# has a chunk without content. Every SDK skips blank lines.
HEARTBEAT = b"\n\n"
_DATA_PREFIX = b"data: "


def encode_stream_error(document: bytes) -> bytes:
    """Return the end of a stream that fails with the error `document`.

    Like Google's, it is not an event: the JavaScript SDK yields an error event as an empty chunk,
    but raises for bare JSON.
    """
    return format_json(document, indent=-1) + b"\n"


class GeminiRelay(FrameRelay):
    """The `Sink` of an untranslated Gemini turn."""

    heartbeat = HEARTBEAT

    def encode_frame(self, event_type: str, data: bytes) -> bytes:
        if event_type == "error":
            return encode_stream_error(data)
        return _DATA_PREFIX + data + b"\n\n"


class ArraySender:
    """An ASGI `send` that converts an SSE response to a JSON array, for a URL without `alt=sse`."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._is_stream = False
        self._separator = b"["

    async def __call__(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self._is_stream = message["status"] == 200
            if self._is_stream:
                headers = [entry for entry in message["headers"] if entry[0] != b"content-type"]
                message["headers"] = [(b"content-type", b"application/json"), *headers]
        elif self._is_stream:
            message["body"] = self._convert_events(message["body"])
            if not message.get("more_body"):
                message["body"] += b"]"
        await self._send(message)

    def _convert_events(self, data: bytes) -> bytes:
        elements = []
        for line in filter(None, data.split(b"\n")):
            elements.append(self._separator + line.removeprefix(_DATA_PREFIX))
            self._separator = b",\r\n"
        return b"".join(elements) or b"\n"
