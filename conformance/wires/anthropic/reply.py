"""Rendering of a reply as Messages events or as one message."""

import secrets
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from conformance.codecs import sse
from conformance.model.answer import Usage
from conformance.model.json_data import Json, as_object, dumps, parse_json
from conformance.model.script import (
    DEFAULT_STATUS,
    Canned,
    CitedText,
    Fault,
    Frame,
    Noise,
    Redacted,
    Refusal,
    Reply,
    Stop,
    StreamError,
    Text,
    Thinking,
    ToolCall,
    build_json_response,
)
from conformance.model.search import Search
from conformance.wires.rendering import MALFORMED_FRAME_TEXT, Frames, JsonRenderer, corrupt_frame
from conformance.wires.search import build_block_citation, build_search_blocks
from conformance.wires.upstream_request import UpstreamRequest

_ERROR_TYPES = {
    Fault.INVALID: "invalid_request_error",
    Fault.CONTEXT_OVERFLOW: "invalid_request_error",
    Fault.UNAUTHENTICATED: "authentication_error",
    Fault.FORBIDDEN: "permission_error",
    Fault.NOT_FOUND: "not_found_error",
    Fault.RATE_LIMITED: "rate_limit_error",
    Fault.QUOTA_SPENT: "invalid_request_error",
    Fault.SERVER_ERROR: "api_error",
    Fault.OVERLOADED: "overloaded_error",
}
_STATUS_BY_FAULT = DEFAULT_STATUS | {Fault.OVERLOADED: 529, Fault.QUOTA_SPENT: 400}
# These two errors have no distinct type, so only the message identifies them.
_STANDARD_MESSAGES = {
    Fault.CONTEXT_OVERFLOW: "prompt is too long: 210000 tokens > 200000 maximum",
    Fault.QUOTA_SPENT: "Your credit balance is too low to access the Anthropic API.",
}


def build_event(event_type: str, **fields: Any) -> Frame:
    """Build a raw event of `event_type` with `fields`, for wire-specific scripts."""
    return Frame({"type": event_type, **fields}, event_type)


def build_block_events(index: int, block: Json, *deltas: Json) -> list[Frame]:
    """Build the start, `deltas` and stop events of `block` at `index`."""
    return [
        build_event("content_block_start", index=index, content_block=block),
        *(build_event("content_block_delta", index=index, delta=delta) for delta in deltas),
        build_event("content_block_stop", index=index),
    ]


def _build_error_object(fault: Fault, message: str) -> Json:
    return {"type": _ERROR_TYPES[fault], "message": _STANDARD_MESSAGES.get(fault, message)}


def render_error_response(refusal: Refusal) -> Canned:
    """Render `refusal` as an Anthropic error response."""
    body = {"type": "error", "error": _build_error_object(refusal.fault, refusal.message)}
    return build_json_response(body, _STATUS_BY_FAULT[refusal.fault], refusal.headers)


def _build_block(step: Text | Thinking | Redacted | ToolCall) -> Json:
    match step:
        case CitedText():
            return {"type": "text", "text": step.text, "citations": [build_block_citation(step)]}
        case Text():
            return {"type": "text", "text": step.text}
        case Thinking():
            return {"type": "thinking", "thinking": step.text, "signature": step.signature}
        case Redacted():
            return {"type": "redacted_thinking", "data": step.data}
        case ToolCall():
            # A message cannot contain a partial object: the service sends what it could parse.
            arguments = as_object(parse_json(step.arguments_text))
            return {"type": "tool_use", "id": step.id, "name": step.name, "input": arguments}


class MessagesRenderer(JsonRenderer):
    """The renderer of the Messages wire."""

    content_type = sse.CONTENT_TYPE
    stop_reasons: ClassVar = {
        Stop.END: "end_turn",
        Stop.LENGTH: "max_tokens",
        Stop.FILTER: "refusal",
    }
    tool_stop_reason = "tool_use"

    def __init__(self, upstream_request: UpstreamRequest, reply: Reply) -> None:
        super().__init__(upstream_request, reply)
        self._usage = reply.usage or Usage(0, 0)
        self._block_count = 0
        # A text block stays open across waits and noise, and a truncated call until the end.
        self._current_block: tuple[int, str] | None = None

    def render_frame(self, step: Frame) -> bytes:
        return sse.encode_event(step.payload, step.name)

    def _encode_event(self, event_type: str, **fields: Any) -> bytes:
        return self.render_frame(build_event(event_type, **fields))

    def _build_message(
        self, content: list[Json], stop_reason: str | None, output_tokens: int
    ) -> Json:
        usage = self._usage
        return {
            "id": f"msg_{secrets.token_hex(8)}",
            "type": "message",
            "role": "assistant",
            "model": self.upstream_request.prompt.model,
            "content": content,
            "stop_reason": stop_reason,
            "stop_sequence": None,
            "usage": {
                "input_tokens": usage.input - usage.cached - usage.cache_write,
                "cache_read_input_tokens": usage.cached,
                "cache_creation_input_tokens": usage.cache_write,
                "output_tokens": output_tokens,
            },
        }

    def _close_block(self) -> Iterator[bytes]:
        if self._current_block:
            yield self._encode_event("content_block_stop", index=self._current_block[0])
        self._current_block = None

    def _open_block(self, block: Json) -> Iterator[bytes]:
        yield from self._close_block()
        self._current_block = (self._block_count, block["type"])
        self._block_count += 1
        yield self._encode_event(
            "content_block_start", index=self._block_count - 1, content_block=block
        )

    def _encode_deltas(
        self, delta_type: str, field: str, fragments: Iterable[str | Json]
    ) -> Iterator[bytes]:
        for fragment in fragments:
            delta = {"type": delta_type, field: fragment}
            yield self._encode_event(
                "content_block_delta", index=self._block_count - 1, delta=delta
            )

    def render_start(self) -> Frames:
        return [self._encode_event("message_start", message=self._build_message([], None, 1))]

    def render_search(self, step: Search) -> Frames:
        call, result = build_search_blocks(step)
        yield from self._open_block(call | {"input": {}})
        yield from self._encode_deltas("input_json_delta", "partial_json", [dumps(call["input"])])
        yield from self._open_block(result)
        yield from self._close_block()

    def _render_cited_text(self, step: CitedText) -> Frames:
        yield from self._open_block({"type": "text", "text": "", "citations": []})
        yield from self._encode_deltas("citations_delta", "citation", [build_block_citation(step)])
        yield from self._encode_deltas("text_delta", "text", step.deltas)
        yield from self._close_block()

    def render_text(self, step: Text) -> Frames:
        if isinstance(step, CitedText):
            yield from self._render_cited_text(step)
            return
        if self._current_block != (self._block_count - 1, "text"):
            yield from self._open_block({"type": "text", "text": ""})
        yield from self._encode_deltas("text_delta", "text", step.deltas)

    def render_thinking(self, step: Thinking) -> Frames:
        yield from self._open_block({"type": "thinking", "thinking": "", "signature": ""})
        yield from self._encode_deltas("thinking_delta", "thinking", step.deltas)
        yield from self._encode_deltas("signature_delta", "signature", [step.signature])
        yield from self._close_block()

    def render_redacted(self, step: Redacted) -> Frames:
        yield from self._open_block(_build_block(step))
        yield from self._close_block()

    def render_call(self, step: ToolCall) -> Frames:
        yield from self._open_block(_build_block(step) | {"input": {}})
        # The service sends an empty first fragment, and no other for a call without arguments.
        fragments = step.argument_fragments if step.arguments else []
        yield from self._encode_deltas("input_json_delta", "partial_json", ["", *fragments])
        if not step.truncated:
            yield from self._close_block()

    def render_noise(self, step: Noise) -> Frames:
        match step:
            case Noise.KEEP_ALIVE:
                return [self._encode_event("ping")]
            case Noise.UNKNOWN_EVENT:
                return [self._encode_event("aroma_delta", note="citrus")]
            case Noise.MALFORMED_FRAME:
                return map(
                    corrupt_frame, self._encode_deltas("text_delta", "text", [MALFORMED_FRAME_TEXT])
                )

    def render_error(self, step: StreamError) -> Frames:
        return [self._encode_event("error", error=_build_error_object(step.fault, step.message))]

    def render_end(self, stop_reason: str) -> Frames:
        yield from self._close_block()
        delta = {"stop_reason": stop_reason, "stop_sequence": None}
        yield self._encode_event(
            "message_delta", delta=delta, usage={"output_tokens": self._usage.output}
        )
        yield self._encode_event("message_stop")

    def render_document(self, stop_reason: str) -> Json:
        blocks = [block for step in self.reply.searches for block in build_search_blocks(step)]
        return self._build_message(
            blocks + [_build_block(step) for step in self.collect_output_steps()],
            stop_reason,
            self._usage.output,
        )
