"""Parsing of a recorded Converse or ConverseStream response."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from conformance.clients.messages.answer import parse_block
from conformance.model.answer import Answer, Outcome, Usage, parse_error
from conformance.model.conversation import Item, parse_arguments
from conformance.model.json_data import (
    Json,
    as_int,
    as_object,
    as_objects,
    as_string,
    get_path,
    parse_json,
)
from conformance.wires.bedrock.converse.request import convert_block
from conformance.wires.bedrock.runtime import is_eventstream, parse_events

STOP_REASONS: dict[str, Outcome] = {
    "end_turn": ("completed", None),
    "stop_sequence": ("completed", None),
    "max_tokens": ("incomplete", "length"),
    "model_context_window_exceeded": ("incomplete", None),
    "guardrail_intervened": ("incomplete", "filter"),
    "content_filtered": ("incomplete", "filter"),
    "malformed_model_output": ("failed", None),
    "malformed_tool_use": ("failed", None),
}


def parse_response(body: bytes) -> Answer:
    """Parse the status-200 `body`, streaming or non-streaming."""
    document = _assemble_document(body) if is_eventstream(body) else as_object(parse_json(body))
    blocks = as_objects(get_path(document, "output", "message", "content"))
    answer = Answer(list(_parse_items(blocks)), usage=_parse_usage(document))
    if "error" in document:
        return replace(answer, status="failed", error=parse_error(document))
    if stop_reason := as_string(document.get("stopReason")):
        status, reason = STOP_REASONS.get(stop_reason, ("completed", None))
        return replace(answer, status=status, reason=reason, stop_reason=stop_reason)
    return answer


def _parse_items(blocks: list[Json]) -> Iterator[Item]:
    for block in blocks:
        if get_path(block, "toolUse", "type") == "server_tool_use":
            continue
        for name, value in block.items():
            if value and (item := parse_block(convert_block(name, value) or {})):
                yield item


def _parse_usage(document: Json) -> Usage | None:
    if not (counts := as_object(document.get("usage"))):
        return None
    read_tokens = as_int(counts.get("cacheReadInputTokens"))
    write_tokens = as_int(counts.get("cacheWriteInputTokens"))
    input_tokens = as_int(counts.get("inputTokens")) + read_tokens + write_tokens
    return Usage(input_tokens, as_int(counts.get("outputTokens")), read_tokens, write_tokens)


def _assemble_document(body: bytes) -> Json:
    document: Json = {}
    events_by_index: dict[int, list[Json]] = defaultdict(list)
    for event_type, event in parse_events(body):
        if event_type == "error":
            document["error"] = event
        elif "contentBlockIndex" in event:
            events_by_index[as_int(event["contentBlockIndex"])].append(event)
        else:
            document |= event
    content = [_assemble_block(events) for events in events_by_index.values()]
    return document | {"output": {"message": {"content": content}}}


def _assemble_block(events: list[Json]) -> Json:
    def join_deltas(*path: str) -> str:
        return "".join(as_string(get_path(event, "delta", *path)) for event in events)

    if call := as_object(get_path(events[0], "start", "toolUse")):
        arguments = parse_arguments(join_deltas("toolUse", "input") or "{}")
        return {"toolUse": call | {"input": arguments}}
    if data := join_deltas("reasoningContent", "redactedContent"):
        return {"reasoningContent": {"redactedContent": data}}
    reasoning = {name: join_deltas("reasoningContent", name) for name in ("text", "signature")}
    if any(reasoning.values()):
        return {"reasoningContent": {"reasoningText": reasoning}}
    return {"text": join_deltas("text")}
