"""Rendering of a reply as ConverseStream events or as one Converse response."""

import base64
from collections.abc import Iterable, Iterator
from typing import ClassVar

from conformance.codecs import eventstream
from conformance.model.answer import Usage
from conformance.model.json_data import Json, as_object, encode_json, omit_none, parse_json
from conformance.model.script import (
    Frame,
    Noise,
    Redacted,
    Reply,
    Stop,
    StreamError,
    Text,
    Thinking,
    ToolCall,
)
from conformance.wires.bedrock.runtime import encode_event, encode_stream_error
from conformance.wires.rendering import MALFORMED_FRAME_TEXT, Frames, JsonRenderer, corrupt_frame
from conformance.wires.upstream_request import UpstreamRequest


def _build_redacted_content(step: Redacted) -> Json:
    """Build the blob of `step`. As in recorded traffic, its bytes are Claude's base64 text."""
    return {"redactedContent": base64.b64encode(step.data.encode()).decode()}


def _build_block(step: Text | Thinking | Redacted | ToolCall) -> Json:
    match step:
        case Text():
            return {"text": step.text}
        case Thinking():
            reasoning = {"text": step.text, "signature": step.signature}
            return {"reasoningContent": {"reasoningText": reasoning}}
        case Redacted():
            return {"reasoningContent": _build_redacted_content(step)}
        case ToolCall():
            arguments = as_object(parse_json(step.arguments_text))
            return {"toolUse": {"toolUseId": step.id, "name": step.name, "input": arguments}}


class ConverseRenderer(JsonRenderer):
    """The renderer of the Converse wire. Only the block of a call has a start event."""

    content_type = eventstream.CONTENT_TYPE
    stop_reasons: ClassVar = {
        Stop.END: "end_turn",
        Stop.LENGTH: "max_tokens",
        Stop.FILTER: "content_filtered",
    }
    tool_stop_reason = "tool_use"

    def __init__(self, upstream_request: UpstreamRequest, reply: Reply) -> None:
        super().__init__(upstream_request, reply)
        self._block_index = 0
        self._open_block_type: str | None = None

    def render_frame(self, step: Frame) -> bytes:
        return encode_event(step.name or "", step.payload)

    def _close_block(self) -> Iterator[bytes]:
        if self._open_block_type:
            yield encode_event("contentBlockStop", {"contentBlockIndex": self._block_index})
            self._block_index += 1
        self._open_block_type = None

    def _encode_deltas(self, block_type: str, values: Iterable[str | Json]) -> Iterator[bytes]:
        if self._open_block_type != block_type:
            yield from self._close_block()
        self._open_block_type = block_type
        for value in values:
            event = {"contentBlockIndex": self._block_index, "delta": {block_type: value}}
            yield encode_event("contentBlockDelta", event)

    def render_start(self) -> Frames:
        return [encode_event("messageStart", {"role": "assistant"})]

    def render_text(self, step: Text) -> Frames:
        return self._encode_deltas("text", step.deltas)

    def render_thinking(self, step: Thinking) -> Frames:
        deltas = [*({"text": delta} for delta in step.deltas), {"signature": step.signature}]
        yield from self._encode_deltas("reasoningContent", deltas)
        yield from self._close_block()

    def render_redacted(self, step: Redacted) -> Frames:
        yield from self._encode_deltas("reasoningContent", [_build_redacted_content(step)])
        yield from self._close_block()

    def render_call(self, step: ToolCall) -> Frames:
        yield from self._close_block()
        start = {"toolUse": {"toolUseId": step.id, "name": step.name}}
        yield encode_event(
            "contentBlockStart", {"contentBlockIndex": self._block_index, "start": start}
        )
        # Claude sends an empty first fragment, and no other for a call without arguments.
        fragments = ["", *(step.argument_fragments if step.arguments else [])]
        yield from self._encode_deltas("toolUse", ({"input": text} for text in fragments))
        if not step.truncated:
            yield from self._close_block()

    def render_noise(self, step: Noise) -> Frames:
        match step:
            case Noise.KEEP_ALIVE:
                return []
            case Noise.UNKNOWN_EVENT:
                return [encode_event("aromaDelta", {"note": "citrus"})]
            case Noise.MALFORMED_FRAME:
                delta = {"text": MALFORMED_FRAME_TEXT}
                event = {"contentBlockIndex": self._block_index, "delta": delta}
                return [encode_event("contentBlockDelta", corrupt_frame(encode_json(event)))]

    def render_error(self, step: StreamError) -> Frames:
        return [encode_stream_error(step)]

    def render_end(self, stop_reason: str) -> Frames:
        yield from self._close_block()
        yield encode_event("messageStop", {"stopReason": stop_reason})
        yield encode_event("metadata", self._build_metadata())

    def render_document(self, stop_reason: str) -> Json:
        content = [_build_block(step) for step in self.collect_output_steps()]
        output = {"message": {"role": "assistant", "content": content}}
        return {"output": output, "stopReason": stop_reason, **self._build_metadata()}

    def _build_metadata(self) -> Json:
        usage = self.reply.usage or Usage(0, 0)
        counts = omit_none(
            inputTokens=usage.input - usage.cached - usage.cache_write,
            outputTokens=usage.output,
            totalTokens=usage.input + usage.output,
            cacheReadInputTokens=usage.cached or None,
            cacheWriteInputTokens=usage.cache_write or None,
        )
        return {"usage": counts, "metrics": {"latencyMs": 420}}
