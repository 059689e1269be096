"""Parsing of a ConverseStream response."""

from collections.abc import Iterator

from msgspec import Struct

from reference.adapters.bedrock.runtime import build_stream_error
from reference.framing.eventstream import EventStreamDecoder
from reference.model.commands import Output
from reference.model.errors import ProxyError, build_malformed_error
from reference.model.events import (
    CallDelta,
    CallEnd,
    CallStart,
    Finish,
    ItemBoundary,
    ProviderState,
    ReasoningDelta,
    Stop,
    TextDelta,
    Usage,
)
from reference.model.json_codec import FrameDecoder
from reference.model.limits import Budget

# Any other reason is a normal end.
_STOP_REASONS = {
    "max_tokens": Stop.LENGTH,
    "model_context_window_exceeded": Stop.LENGTH,
    "guardrail_intervened": Stop.FILTER,
    "content_filtered": Stop.FILTER,
}
_FAILURE_REASONS = ("malformed_model_output", "malformed_tool_use")
_EVENT_TYPES = frozenset(
    {"contentBlockStart", "contentBlockDelta", "contentBlockStop", "messageStop", "metadata"}
)


class _ToolUse(Struct, gc=False, rename="camel"):
    tool_use_id: str = ""
    name: str = ""
    type: str | None = None
    input: str = ""


class _Reasoning(Struct, gc=False, rename="camel"):
    text: str | None = None
    signature: str | None = None
    redacted_content: str | None = None


class _Block(Struct, gc=False, rename="camel"):
    text: str | None = None
    tool_use: _ToolUse | None = None
    reasoning_content: _Reasoning | None = None


class _TokenCounts(Struct, gc=False, rename="camel"):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_input_tokens: int | None = None
    cache_write_input_tokens: int | None = None


class _ModelFields(Struct, gc=False):
    stop_sequence: str | None = None


class _StreamEvent(Struct, gc=False, rename="camel"):
    content_block_index: int = 0
    start: _Block | None = None
    delta: _Block | None = None
    stop_reason: str = ""
    additional_model_response_fields: _ModelFields | None = None
    usage: _TokenCounts | None = None


class ConverseParser:
    """A parser that completes when it has both `messageStop` and `metadata`, or at EOF."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._frames = EventStreamDecoder(budget.limits.event_bytes)
        self._events = FrameDecoder(_StreamEvent)
        self._open_calls: dict[int, bool] = {}  # by block index: whether the client executes it
        self._reasoning_index: int | None = None
        self._signature_fragments: list[str] = []
        self._has_calls = False
        self._stop_event: _StreamEvent | None = None
        self._counts: _TokenCounts | None = None

    def feed(self, data: bytes) -> Iterator[Output]:
        for headers, payload in self._frames.feed(data):
            if headers.get(":message-type") != "event":
                raise build_stream_error(headers, payload)
            if (event_type := headers.get(":event-type")) not in _EVENT_TYPES:
                continue
            event = self._events.decode(payload)
            if event.delta is not None and event.delta.text:
                yield TextDelta(event.delta.text)
            else:
                yield from self._read_event(event_type, event)

    def close(self) -> Iterator[Output]:
        self._frames.close()
        if self._stop_event:
            yield from self._finish_response(self._stop_event)

    def _read_event(self, event_type: str, event: _StreamEvent) -> Iterator[Output]:
        index = event.content_block_index
        if event.start and (call := event.start.tool_use):
            self._budget.reserve_bytes(256)
            self._open_calls[index] = call.type != "server_tool_use"
            if self._open_calls[index]:
                self._has_calls = True
                yield CallStart(index, call.name, call.tool_use_id)
        elif event.delta and (call := event.delta.tool_use):
            if index not in self._open_calls:
                raise build_malformed_error("a delta arrived for a call that is not open")
            if self._open_calls[index] and call.input:
                yield CallDelta(index, call.input)
        elif event.delta and (reasoning := event.delta.reasoning_content):
            yield from self._read_reasoning(index, reasoning)
        elif event_type == "contentBlockStop":
            yield from self._flush_signature()
            if self._open_calls.pop(index, False):
                yield CallEnd(index)
        elif event_type == "messageStop":
            self._stop_event = event
        elif event_type == "metadata":
            self._counts = event.usage
        if self._stop_event and self._counts:
            yield from self._finish_response(self._stop_event)

    def _read_reasoning(self, index: int, reasoning: _Reasoning) -> Iterator[Output]:
        if index != self._reasoning_index:
            self._reasoning_index = index
            yield from self._flush_signature()
            yield ItemBoundary()
        if reasoning.text:
            yield ReasoningDelta(reasoning.text)
        if reasoning.signature:
            self._budget.reserve_bytes(len(reasoning.signature))
            self._signature_fragments.append(reasoning.signature)
        if reasoning.redacted_content:
            yield ProviderState(reasoning.redacted_content, redacted=True)

    def _flush_signature(self) -> Iterator[Output]:
        if self._signature_fragments:
            yield ProviderState("".join(self._signature_fragments))
            self._signature_fragments.clear()

    def _finish_response(self, stop_event: _StreamEvent) -> Iterator[Output]:
        counts, reason = self._counts or _TokenCounts(), stop_event.stop_reason
        read_tokens = counts.cache_read_input_tokens or 0
        write_tokens = counts.cache_write_input_tokens or 0
        input_tokens = counts.input_tokens + read_tokens + write_tokens
        usage = Usage(input_tokens, counts.output_tokens, read_tokens, write_tokens)
        if reason in _FAILURE_REASONS:
            error = ProxyError(f"The provider stopped with `{reason}`.")
            error.usage = usage
            raise error
        if reason == "tool_use" and not self._has_calls:
            raise build_malformed_error("the model stopped for a tool call, but made none")
        yield from self._flush_signature()
        model_fields = stop_event.additional_model_response_fields or _ModelFields()
        stop_sequence = (model_fields.stop_sequence or "") if reason == "stop_sequence" else None
        yield Finish(_STOP_REASONS.get(reason, Stop.END), usage, stop_sequence=stop_sequence)
