"""The provider replies that probes use, and the placement of a sample in a reply."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from conformance.codecs import sse
from conformance.inventory.entries import load_entries
from conformance.inventory.samples import Sample
from conformance.model.answer import Usage
from conformance.model.json_data import Json, dumps, encode_json, parse_json, walk_objects
from conformance.model.script import (
    Canned,
    Frame,
    RawStop,
    Redacted,
    Reply,
    Step,
    Text,
    Thinking,
    ToolCall,
)
from conformance.wires.anthropic import reply as messages_reply
from conformance.wires.base import Wire
from conformance.wires.google import reply as gemini_reply
from conformance.wires.openai_chat import reply as chat_reply
from conformance.wires.openai_responses import reply as responses_reply
from conformance.wires.upstream_request import UpstreamRequest

# The protocol of each wire that a vendor's SDK describes.
WIRE_PROTOCOLS = {
    "openai-chat": "chat",
    "openai-responses": "responses",
    "anthropic": "messages",
    "google": "gemini",
}
TOOL_NAME = "lookup"
_REPLY_TEXT = "It is a fine day."
# Large enough that no sampled detail count exceeds its total.
_USAGE = Usage(input=3100, output=900)
_REPLY_STEPS: dict[str | None, Callable[[str], list[Step]]] = {
    None: lambda marker: [Text(_REPLY_TEXT)],
    "text": lambda marker: [Text(f"It is {marker} today.")],
    "long-text": lambda marker: [Text(*["snow and rain fall " * 25] * 20)],
    "reasoning": lambda marker: [Thinking(f"Consider {marker}."), Text(_REPLY_TEXT)],
    "redacted-reasoning": lambda marker: [Redacted(marker), Text(_REPLY_TEXT)],
    "call": lambda marker: [ToolCall(TOOL_NAME, {"query": marker})],
    "two-calls": lambda marker: [ToolCall(TOOL_NAME, {"query": query}) for query in "ab"],
    "invalid-call": lambda marker: [ToolCall(TOOL_NAME, {"query": 5})],
    "invalid-client-tool-calls": lambda marker: [
        ToolCall(name, {"command": 5})
        for name in ("bash", "memory", "str_replace_editor", "str_replace_based_edit_tool")
    ],
}
# The container of an `output` entry in a non-streaming response.
_OUTPUT_PATHS: dict[str, tuple[str | int, ...]] = {
    "responses": ("output",),
    "chat": ("choices", 0, "message"),
    "messages": ("content",),
    "gemini": ("candidates", 0, "content", "parts"),
}


def build_reply(sample: Sample) -> Reply:
    """Return the reply that the entry of `sample` names, which is plain text by default."""
    return Reply(*_REPLY_STEPS[sample.entry.options.reply](sample.marker), usage=_USAGE)


def render_sample(sample: Sample, wire: Wire, upstream_request: UpstreamRequest) -> Canned:
    """Render the response of `wire` to `upstream_request` that contains `sample`."""
    entry, reply = sample.entry, build_reply(sample)
    if entry.group == "stop":
        reason = f"incomplete:{entry.value}" if entry.protocol == "responses" else entry.value
        reply = reply.replace_steps(*reply.steps[:-1], RawStop(reason))
    if entry.group == "stop" or entry.options.reply:
        return wire.render_reply(upstream_request, reply)
    if entry.group == "usage":
        return _edit_documents(wire.render_reply(upstream_request, reply), sample, _set_usage)
    if upstream_request.prompt.stream:
        return wire.render_reply(upstream_request, reply.replace_steps(*_build_steps(sample)))
    return _edit_documents(wire.render_reply(upstream_request, reply), sample, _insert_output)


def list_usage_objects(document: Any) -> list[Json]:
    """Return the usage objects in `document`, in any protocol."""
    values = (
        node.get(key) for node in walk_objects(document) for key in ("usage", "usageMetadata")
    )
    return [value for value in values if isinstance(value, dict)]


def _build_output(sample: Sample) -> Json:
    entry = sample.entry
    item_name = entry.options.item
    output: Json = sample.build_object(
        load_entries(entry.protocol)[item_name] if item_name else entry
    )
    return output


def _build_steps(sample: Sample) -> list[Step]:
    output, protocol = _build_output(sample), sample.entry.protocol
    events = [sample.value] if sample.entry.group == "event" else []
    if protocol == "responses":
        item = {"id": sample.call_id} | output
        frames = (Frame(event, event["type"]) for event in events)
        return [*responses_reply.build_item_events(item, *frames), Text(_REPLY_TEXT)]
    if protocol == "chat":
        return [Text(_REPLY_TEXT), chat_reply.build_chunk(output)]
    if protocol == "gemini":
        return [gemini_reply.build_chunk(output), Text(_REPLY_TEXT)]
    # Anthropic streams these two properties as deltas, never in the start event.
    if "input" in output:
        events.append({"type": "input_json_delta", "partial_json": dumps(output["input"])})
        output["input"] = {}
    elif output["type"] == "compaction" and not events:
        events.append({"type": "compaction_delta", "content": output["content"]})
        output["content"] = None
    text_delta = {"type": "text_delta", "text": _REPLY_TEXT}
    return [
        *messages_reply.build_block_events(0, output, *events),
        *messages_reply.build_block_events(1, {"type": "text", "text": ""}, text_delta),
    ]


def _set_usage(sample: Sample, document: Any) -> None:
    for usage in list_usage_objects(document):
        usage.update(sample.build_object(sample.entry, usage))


def _insert_output(sample: Sample, document: Any) -> None:
    for key in _OUTPUT_PATHS[sample.entry.protocol]:
        document = document[key]
    if isinstance(document, list):
        document.insert(0, _build_output(sample))
    else:
        document.update(_build_output(sample))


def _edit_documents(
    response: Canned, sample: Sample, edit: Callable[[Sample, Any], None]
) -> Canned:
    """Return `response` with `edit` applied to its JSON body, or to each of its events."""
    if not sse.is_stream(response.body):
        edit(sample, document := parse_json(response.body))
        return replace(response, steps=[encode_json(document)])
    frames = []
    for event in sse.parse_events(response.body):
        edit(sample, event.body)
        name = event.name if event.name == event.type else None
        frames.append(sse.encode_event(event.body, name) if event.body else sse.DONE)
    return replace(response, steps=frames)
