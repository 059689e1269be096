"""The framing of a Gemini stream: SSE data events, and a failure as bare JSON between them."""

import re
from codecs import BOM_UTF8

from conformance.codecs import sse
from conformance.model.json_data import as_object, parse_json

# The name of an event that contains text outside any `data` field.
RAW_TEXT = "raw text"
_EVENT_SEPARATOR_PATTERN = re.compile(rb"(?:\r\n|\n|\r(?!\n)){2}")


def parse_events(body: bytes) -> list[sse.Event]:
    """Parse `body` as Google's SDKs do: they also read the lines that SSE would ignore."""
    events: list[sse.Event] = []
    blocks = _EVENT_SEPARATOR_PATTERN.split(body.removeprefix(BOM_UTF8))
    for index, block in enumerate(blocks, 1):
        lines = block.splitlines()
        data_lines = [line[5:].removeprefix(b" ") for line in lines if line.startswith(b"data:")]
        raw_text = b"\n".join(line for line in lines if not line.startswith(b"data:")).strip()
        if raw_text:
            events.append(_build_event(RAW_TEXT, raw_text))
        if index < len(blocks) and any(data_lines):
            events.append(_build_event("message", b"\n".join(data_lines)))
    return events


def _build_event(name: str, data: bytes) -> sse.Event:
    text = data.decode(errors="replace")
    return sse.Event(name, text, as_object(parse_json(text)))
