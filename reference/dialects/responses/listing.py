"""Input items in the form in which the API returns them."""

from typing import Any

from msgspec import Raw

from reference.model.json_codec import decode_client_json
from reference.model.request import Json

_Input: Any = str | list[Json]


def parse_input_items(data: Raw) -> list[Json]:
    """Return the items of the `input` field `data`. A string is one user message."""
    value = decode_client_json(data, _Input, "input")
    return [{"role": "user", "content": value}] if isinstance(value, str) else list(value)


def normalize_item(item: Json, default_id: str) -> Json:
    """Return `item` with the fields that a request may omit, and `default_id` if it has no id."""
    item = item | {"id": item.get("id") or default_id}
    if "role" not in item or item.get("type") not in (None, "message"):
        return item
    if isinstance(text := item.get("content"), str):
        part: Json = {"type": "input_text", "text": text}
        if item["role"] == "assistant":
            part |= {"type": "output_text", "annotations": []}
        item["content"] = [part]
    return {"status": "completed", **item, "type": "message"}
