"""Rendering of a summary as a `compaction` item."""

import time

from reference.dialects import Fields
from reference.dialects.responses.listing import normalize_item, parse_input_items
from reference.dialects.responses.writer import ResponsesWriter, build_usage
from reference.model import envelope
from reference.model.answer import Item, ItemType
from reference.model.errors import ProxyError, build_malformed_error
from reference.model.events import Finish, Stop
from reference.model.json_codec import encode
from reference.model.names import generate_id
from reference.model.request import Json


class CompactionWriter(ResponsesWriter):
    """A writer for `compaction_trigger`, which renders the summary as one `compaction` item."""

    def open_item(self, item: Item) -> None:
        pass

    def write_delta(self, item: Item, text: str) -> None:
        pass

    def close_item(self, item: Item) -> None:
        pass

    def write_finish(self, items: list[Item], finish: Finish) -> None:
        for item in _build_compaction_items(items, finish):
            self._write_item_event(b"added", item)
            self._write_item_event(b"done", item)
            self._output.append(item)
        super().write_finish(items, finish)

    def render_document(self, items: list[Item], finish: Finish) -> bytes:
        self._output = _build_compaction_items(items, finish)
        return bytes(self._render_final_response(finish))


class CompactedResponseWriter(CompactionWriter):
    """A writer for `POST /v1/responses/compact`: the user messages, then the `compaction` item."""

    def __init__(self, fields: Fields) -> None:
        super().__init__({})
        self._input = fields["input"]

    def render_document(self, items: list[Item], finish: Finish) -> bytes:
        if finish.stop is not Stop.END:
            raise ProxyError(f"The summary is incomplete: {finish.cause}", code=finish.cause)
        user_messages = [
            normalize_item(item, generate_id("msg"))
            for item in parse_input_items(self._input)
            if item.get("role") == "user"
        ]
        return encode(
            {
                "id": generate_id("resp"),
                "object": "response.compaction",
                "created_at": int(time.time()),
                "output": user_messages + _build_compaction_items(items, finish),
                "usage": build_usage(finish.usage),
            }
        )


def _build_compaction_items(items: list[Item], finish: Finish) -> list[Json]:
    """Return the compaction item, or none if the summary is incomplete: it replaces history."""
    if finish.stop is not Stop.END:
        return []
    summary = "".join(item.text for item in items if item.type is ItemType.TEXT)
    if not summary.strip():
        raise build_malformed_error("the model wrote no summary")
    encoded_summary = envelope.encode_summary(summary)
    return [{"type": "compaction", "id": generate_id("cmp"), "encrypted_content": encoded_summary}]
