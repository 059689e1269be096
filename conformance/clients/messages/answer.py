"""Parsing of Messages responses, with events accumulated as the SDK does."""

from collections import defaultdict
from collections.abc import Sequence

from conformance.clients.search import parse_messages_citations, parse_messages_searches
from conformance.codecs import sse
from conformance.model.answer import Answer, Error, Reason, Status, Usage, parse_error
from conformance.model.conversation import Call, Item, ReasoningBlock, assistant, parse_arguments
from conformance.model.json_data import Json, as_int, as_object, as_objects, as_string, get_path

# The block type and the payload field of each delta type.
DELTAS = {
    "text_delta": ("text", "text"),
    "thinking_delta": ("thinking", "thinking"),
    "signature_delta": ("thinking", "signature"),
    "input_json_delta": ("tool_use", "partial_json"),
}
INCOMPLETE_REASONS: dict[str, Reason] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "pause_turn": "length",
    "refusal": "filter",
}


def parse_stream(events: Sequence[sse.Event]) -> Answer:
    """Parse the `events` of a streaming response."""
    blocks: dict[int, Json] = {}
    fragments: dict[tuple[int, str], list[str]] = defaultdict(list)
    message: Json = {"usage": {}}
    error = None
    has_ended = False
    for event in events:
        index, delta = as_int(event.body.get("index")), as_object(event.body.get("delta"))
        match event.type:
            case "message_start" | "message_delta":
                usage = as_object(
                    event.body.get("usage") or get_path(event.body, "message", "usage")
                )
                message["usage"] |= {
                    name: value for name, value in usage.items() if value is not None
                }
                message["stop_reason"] = delta.get("stop_reason") or message.get("stop_reason")
            case "content_block_start":
                blocks[index] = dict(as_object(event.body.get("content_block")))
            case "content_block_delta" if as_string(delta.get("type")) in DELTAS:
                block_type, field = DELTAS[delta["type"]]
                if (
                    as_string(get_path(blocks, index, "type"))
                    .removeprefix("server_")
                    .removeprefix("mcp_")
                    == block_type
                ):
                    fragments[index, field].append(as_string(delta.get(field)))
            case "content_block_delta" if (
                delta.get("type") == "citations_delta" and index in blocks
            ):
                citations = as_objects(blocks[index].get("citations"))
                blocks[index]["citations"] = [*citations, delta.get("citation")]
            case "message_stop":
                has_ended = True
        if error := parse_error(event.body) if "error" in (event.type, event.name) else None:
            break
    for (index, field), field_fragments in fragments.items():
        _append_field(blocks[index], field, "".join(field_fragments))
    return _build_answer({**message, "content": list(blocks.values())}, error, has_ended=has_ended)


def _append_field(block: Json, field: str, value: str) -> None:
    if field == "signature":  # as in Anthropic's SDKs, a delta replaces the initial value
        block[field] = value
    elif field != "partial_json":
        block[field] = as_string(block.get(field)) + value
    elif value:
        block["input"] = parse_arguments(value)


def parse_document(document: Json) -> Answer:
    """Parse the `document` of a non-streaming response."""
    error = parse_error(document) if document.get("error") else None
    return _build_answer(document, error, has_ended="content" in document)


def parse_block(block: Json, *, is_complete: bool = True) -> Item | None:
    """Parse `block` of an assistant message. `is_complete` applies to a tool call."""
    match block.get("type"):
        case "text":
            return assistant(as_string(block.get("text")))
        case "thinking":
            return ReasoningBlock(
                as_string(block.get("thinking")), as_string(block.get("signature")) or None
            )
        case "redacted_thinking":
            return ReasoningBlock("", as_string(block.get("data")), redacted=True)
        case "tool_use":
            name, call_id = as_string(block.get("name")), as_string(block.get("id"))
            return Call(name, block.get("input"), call_id, is_complete=is_complete)
    return None


def _build_answer(message: Json, error: Error | None, *, has_ended: bool) -> Answer:
    stop_reason = as_string(message.get("stop_reason"))
    status: Status = "incomplete" if stop_reason in INCOMPLETE_REASONS else "completed"
    if error or not has_ended:
        status = "failed" if error else "cut"
    blocks = as_objects(message.get("content"))
    items = (parse_block(block, is_complete=status == "completed") for block in blocks)
    return Answer(
        items=[item for item in items if item],
        status=status,
        reason=INCOMPLETE_REASONS[stop_reason] if status == "incomplete" else None,
        stop_reason=stop_reason or None,
        usage=_parse_usage(as_object(message.get("usage"))),
        error=error,
        searches=parse_messages_searches(blocks),
        citations=parse_messages_citations(blocks),
        replay_items=[{"role": "assistant", "content": blocks}],
    )


def _parse_usage(usage: Json) -> Usage | None:
    if not usage:
        return None
    cache_read_tokens = as_int(usage.get("cache_read_input_tokens"))
    cache_write_tokens = as_int(usage.get("cache_creation_input_tokens"))
    return Usage(
        input=as_int(usage.get("input_tokens")) + cache_read_tokens + cache_write_tokens,
        output=as_int(usage.get("output_tokens")),
        cached=cache_read_tokens,
        cache_write=cache_write_tokens,
    )
