"""Parsing of Responses output as Codex does it: from the done items only."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from conformance.clients.search import parse_responses_citations, parse_responses_searches
from conformance.codecs import sse
from conformance.model.answer import Answer, Reason, Status, Usage, parse_error
from conformance.model.conversation import Call, Item, Message, ReasoningBlock, parse_arguments
from conformance.model.json_data import Json, as_int, as_object, as_objects, as_string, get_path

TERMINAL_STATUSES: dict[str, Status] = {
    "response.completed": "completed",
    "response.incomplete": "incomplete",
    "response.failed": "failed",
}
_INCOMPLETE_REASONS: dict[str, Reason] = {"max_output_tokens": "length", "content_filter": "filter"}
# Codex removes all other fields, so none of them can carry a signature.
_REPLAYED_FIELDS = {
    "message": ("role", "status", "phase", "content"),
    "reasoning": ("summary", "content", "encrypted_content"),
    "function_call": ("call_id", "name", "namespace", "arguments"),
    "custom_tool_call": ("call_id", "name", "namespace", "input", "status"),
    "tool_search_call": ("call_id", "status", "execution", "arguments"),
    "web_search_call": ("status", "action"),
    "compaction": ("encrypted_content",),
}


def parse_stream(events: Sequence[sse.Event]) -> Answer:
    """Parse the `events` of a streaming response."""
    done_items: list[Json] = []
    error: Json | None = None
    for event in events:
        event_type = as_string(event.type)
        if event_type == "response.output_item.done":
            item = as_object(event.body.get("item"))
            done_items += [] if find_item_defect(item) else [item]
        elif event_type in TERMINAL_STATUSES:
            return _build_answer(
                TERMINAL_STATUSES[event_type], as_object(event.body.get("response")), done_items
            )
        elif event_type == "error" or "error" in event.body:
            error = event.body
    if error is None:
        return _build_answer("cut", {}, done_items)
    return _build_answer("failed", {"error": error.get("error") or error}, done_items)


def parse_document(document: Json) -> Answer:
    """Parse the `document` of a non-streaming response."""
    # OpenAI's schema makes the status optional.
    default_status: Status = "completed" if "output" in document else "cut"
    if document.get("error"):
        default_status = "failed"
    status = TERMINAL_STATUSES.get(f"response.{document.get('status')}", default_status)
    # Codex always streams. An SDK is lenient, and its users replay the output unmodified.
    output = as_objects(document.get("output"))
    return replace(_build_answer(status, document, output), replay_items=output)


def find_item_defect(item: Json) -> str | None:
    """Return the reason that Codex would silently drop the done `item`, or None."""
    match item.get("type"):
        case "message":
            if item.get("role") != "assistant":
                return "a message without the assistant role"
            if item.get("phase") not in (None, "commentary", "final_answer"):
                return "a message with an unknown phase"
            texts = (
                part for part in as_objects(item.get("content")) if part.get("type") != "refusal"
            )
            if not all(isinstance(part.get("text"), str) for part in texts):
                return "a message part whose text is not a string"
        case "reasoning":
            if not isinstance(item.get("summary"), list):
                return "a reasoning item without a summary list"
            if any(part.get("type") == "output_text" for part in as_objects(item.get("content"))):
                return "a reasoning item with output_text content"
        case "function_call" | "custom_tool_call" as item_type:
            payload_field = "arguments" if item_type == "function_call" else "input"
            for field in ("call_id", "name", payload_field):
                if not isinstance(item.get(field), str):
                    return f"a {item_type} whose {field} is not a string"
    return None


def join_parts(parts: Any, field: str = "text") -> str:
    """Concatenate the `field` strings of `parts`."""
    return "".join(as_string(part.get(field)) for part in as_objects(parts))


def parse_item(item: Json) -> Item | None:
    """Parse `item`, an output item or its replay in the input."""
    call_id, name = as_string(item.get("call_id")), as_string(item.get("name"))
    is_complete = item.get("status") not in ("incomplete", "in_progress")
    call = Call(name, None, call_id, namespace=item.get("namespace"), is_complete=is_complete)
    match item.get("type"):
        case "message":
            return Message((join_parts(item.get("content")),), "assistant", item.get("phase"))
        case "reasoning":
            summary, content = join_parts(item.get("summary")), join_parts(item.get("content"))
            text = summary if summary == content else summary + content
            return ReasoningBlock(text, as_string(item.get("encrypted_content")) or None)
        case "function_call":
            return replace(call, arguments=parse_arguments(as_string(item.get("arguments"))))
        case "custom_tool_call":
            return replace(call, arguments=as_string(item.get("input")), kind="custom")
        case "tool_search_call" if item.get("execution") == "client":
            return replace(
                call, name="tool_search", arguments=item.get("arguments"), kind="tool_search"
            )
    return None


def _build_answer(status: Status, response: Json, items: list[Json]) -> Answer:
    incomplete_reason = as_string(get_path(response, "incomplete_details", "reason"))
    return Answer(
        items=[parsed_item for item in items if (parsed_item := parse_item(item))],
        status=status,
        reason=_INCOMPLETE_REASONS.get(incomplete_reason) if status == "incomplete" else None,
        stop_reason=f"{status}:{incomplete_reason}" if incomplete_reason else status,
        usage=_parse_usage(as_object(response.get("usage"))),
        error=parse_error(response.get("error")) if status == "failed" else None,
        refusal="".join(join_parts(item.get("content"), "refusal") for item in items),
        searches=parse_responses_searches(items),
        citations=parse_responses_citations(items),
        replay_items=[
            _build_replay_item(item)
            for item in items
            if as_string(item.get("type")) in _REPLAYED_FIELDS
        ],
    )


def _build_replay_item(item: Json) -> Json:
    fields = ["type", *_REPLAYED_FIELDS[item["type"]]]
    if "_" in as_string(item.get("id")):
        fields.append("id")
    return {field: item[field] for field in fields if item.get(field) is not None}


def _parse_usage(usage: Json) -> Usage | None:
    if not usage:
        return None
    return Usage(
        input=as_int(usage.get("input_tokens")),
        output=as_int(usage.get("output_tokens")),
        cached=as_int(get_path(usage, "input_tokens_details", "cached_tokens")),
        reasoning=as_int(get_path(usage, "output_tokens_details", "reasoning_tokens")),
        total=usage.get("total_tokens"),
    )
