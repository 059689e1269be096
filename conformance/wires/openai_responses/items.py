"""Builders of Responses output items."""

import hashlib
import secrets
from collections.abc import Sequence
from typing import Any

from conformance.model.json_data import Json, omit_none
from conformance.model.script import Redacted, Thinking, ToolCall
from conformance.wires.openai_responses.request import ToolDeclaration

# The streamed field and the event type prefix of each call type.
CALL_STREAMS = {
    "function_call": ("arguments", "response.function_call_arguments"),
    "custom_tool_call": ("input", "response.custom_tool_call_input"),
}


def generate_id(prefix: str) -> str:
    """Generate a random id that starts with `prefix`."""
    return f"{prefix}_{secrets.token_hex(12)}"


def derive_reasoning_id(encrypted_content: str) -> str:
    """Derive the item id from `encrypted_content`, so that the provider can verify the pair."""
    return f"rs_{hashlib.sha256(encrypted_content.encode(errors='replace')).hexdigest()[:24]}"


def build_text_part(text: str, annotations: Sequence[Json] = ()) -> Json:
    """Build an output text part with `text` and `annotations`."""
    return {"type": "output_text", "annotations": list(annotations), "logprobs": [], "text": text}


def build_message_item(*parts: Json, **fields: Any) -> Json:
    """Build an assistant message item with `parts` and additional `fields`."""
    base_fields = {
        "id": generate_id("msg"),
        "type": "message",
        "status": "completed",
        "role": "assistant",
    }
    return {**base_fields, "content": list(parts), **fields}


def build_reasoning_item(step: Thinking | Redacted) -> Json:
    """Build the reasoning item for `step`."""
    if isinstance(step, Thinking):
        encrypted_content, summary = step.signature, [{"type": "summary_text", "text": step.text}]
    else:
        encrypted_content, summary = step.data, []
    base_fields = {"id": derive_reasoning_id(encrypted_content), "type": "reasoning"}
    return {**base_fields, "encrypted_content": encrypted_content, "summary": summary}


def build_call_item(step: ToolCall, tool: ToolDeclaration | None = None) -> Json:
    """Build the call item for `step`, of the type with which `tool` was declared."""
    tool = tool or ToolDeclaration({"name": step.name})
    call_fields = {"status": "incomplete" if step.truncated else "completed", "call_id": step.id}
    name_fields = omit_none(name=tool.name, namespace=tool.namespace)
    match tool.body.get("type"):
        case "custom":
            base_fields = {"id": generate_id("ctc"), "type": "custom_tool_call"}
            return {**base_fields, **call_fields, **name_fields, "input": _get_custom_input(step)}
        case "tool_search":
            base_fields = {"id": generate_id("tsc"), "type": "tool_search_call"}
            return {
                **base_fields,
                **call_fields,
                "execution": "client",
                "arguments": step.arguments,
            }
    base_fields = {"id": generate_id("fc"), "type": "function_call"}
    return {**base_fields, **call_fields, **name_fields, "arguments": step.arguments_text}


def _get_custom_input(step: ToolCall) -> str:
    if isinstance(step.arguments, str):
        return step.arguments
    return "".join(map(str, step.arguments.values()))


def build_added_item(item: Json) -> Json:
    """Return `item` as it appears in `response.output_item.added`, before any delta."""
    initial_values: Json = {"content": [], "summary": [], "input": "", "status": "in_progress"}
    initial_values["arguments"] = {} if item["type"] == "tool_search_call" else ""
    # OpenAI's encrypted content in this event is not final, so it is omitted.
    return {
        key: initial_values.get(key, value)
        for key, value in item.items()
        if key != "encrypted_content"
    }
