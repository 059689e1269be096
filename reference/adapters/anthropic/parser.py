"""Parsing of a Messages response, streaming or non-streaming."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from reference.adapters.anthropic.search import BlockCitation, read_citations, read_hosted_result
from reference.framing.sse import JSON_DOCUMENT, Frame, SseOrJsonDecoder
from reference.model.commands import Output
from reference.model.errors import ProxyError, build_malformed_error, classify_provider_error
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
from reference.model.json_codec import FrameDecoder, decode_provider_json, encode, encode_text
from reference.model.limits import Budget
from reference.model.request import Json
from reference.model.tools import parse_arguments

# Any other reason is a normal end.
STOP_REASONS = {
    "max_tokens": Stop.LENGTH,
    "model_context_window_exceeded": Stop.LENGTH,
    "pause_turn": Stop.LENGTH,
    "refusal": Stop.FILTER,
    "content_filter": Stop.FILTER,
    "server_timeout": Stop.INCOMPLETE,
    "schema_enforcement_failed": Stop.INCOMPLETE,
}


class Block(Struct, gc=False):
    """A content block, or the delta of a block or of the message."""

    type: str = ""
    text: str | None = None
    thinking: str | None = None
    reasoning: str | None = None
    signature: str | None = None
    partial_json: str | None = None
    data: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    tool_use_id: str | None = None
    content: Any = None
    citation: BlockCitation | None = None
    citations: list[BlockCitation] | None = None
    stop_reason: str | None = None
    stop_sequence: str | None = None


class OutputDetails(Struct, gc=False):
    """The `output_tokens_details` of a usage object."""

    thinking_tokens: int | None = None


class TokenCounts(Struct, gc=False):
    """A `usage` object."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    output_tokens_details: OutputDetails | None = None


class Message(Struct, gc=False):
    """A non-streaming response, or the `message` of `message_start`."""

    content: list[Block] | None = None
    stop_reason: str | None = None
    stop_sequence: str | None = None
    usage: TokenCounts | None = None
    error: Any = None


class Event(Struct, gc=False):
    """A stream event of any type."""

    type: str = ""
    index: int = 0
    delta: Block | None = None
    content_block: Block | None = None
    message: Message | str | None = None
    usage: TokenCounts | None = None
    error: Any = None


class _OpenBlock(Struct, gc=False):
    start: Block
    signature: list[str]
    has_arguments: bool = False
    hosted_arguments: list[str] = []
    citations: list[BlockCitation] = []


class AnthropicParser:
    """A parser that completes on `message_stop`, or on a stop reason and EOF."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._sse = SseOrJsonDecoder(budget.limits.event_bytes)
        self._events = FrameDecoder(Event)
        self._open_blocks: dict[int, _OpenBlock] = {}
        self._hosted_calls: dict[str | None, Json] = {}
        self._text_length = 0  # of the current block
        self._counts = TokenCounts()
        self._stop_reason = ""
        self._stop_sequence: str | None = None
        self._has_started = self._has_output = self._has_calls = False

    def feed(self, data: bytes) -> Iterator[Output]:
        return self._parse_frames(self._sse.feed(data))

    def close(self) -> Iterator[Output]:
        yield from self._parse_frames(self._sse.close())
        if self._stop_reason:
            yield from self._finish_response()

    def _parse_frames(self, frames: list[Frame]) -> Iterator[Output]:
        decode = self._events.decode
        for name, data in frames:
            if name == JSON_DOCUMENT:
                yield from self._read_document(decode_provider_json(data, Message))
            elif data and data != b"[DONE]":
                event = decode(data)
                delta = event.delta
                if delta is not None and delta.text and delta.type == "text_delta":
                    self._has_output = True
                    self._text_length += len(delta.text)
                    yield TextDelta(delta.text)
                else:
                    yield from self._read_event(event.type or name.decode(errors="replace"), event)

    def _read_event(self, event_type: str, event: Event) -> Iterator[Output]:
        if event_type == "content_block_delta":
            yield from self._read_delta(event.index, event.delta or Block())
        elif event_type == "content_block_start":
            yield from self._start_block(event.index, event.content_block or Block())
        elif event_type == "content_block_stop":
            yield from self._stop_block(event.index)
        elif event_type == "message_start":
            if self._has_output:
                raise build_malformed_error("a second message began inside the first")
            self._has_started = True
            if isinstance(event.message, Message):
                self._update_counts(event.message.usage)
        elif event_type == "message_delta":
            self._update_counts(event.usage)
            if event.delta is not None and event.delta.stop_reason:
                self._stop_reason, self._stop_sequence = (
                    event.delta.stop_reason,
                    event.delta.stop_sequence,
                )
        elif event_type == "message_stop":
            yield from self._finish_response()
        elif event_type == "error" or event.error:
            raise self._build_error(
                event.error or event.message or "The provider reported an error."
            )

    def _read_document(self, message: Message) -> Iterator[Output]:
        if message.error:
            raise self._build_error(message.error)
        if message.content is None:
            raise build_malformed_error("the body has no content")
        self._has_started = True
        self._update_counts(message.usage)
        self._stop_reason, self._stop_sequence = message.stop_reason or "", message.stop_sequence
        for index, block in enumerate(message.content):
            if block is message.content[-1] and self._stop_reason in STOP_REASONS:
                block.input = None  # truncated arguments arrive as a smaller, valid object
            yield from self._start_block(index, block)
            yield from self._stop_block(index)
        yield from self._finish_response()

    def _start_block(self, index: int, block: Block) -> Iterator[Output]:
        yield from self._stop_block(index)
        self._budget.reserve_bytes(256)
        self._open_blocks[index] = _OpenBlock(
            block, [block.signature or ""], citations=block.citations or []
        )
        self._text_length = len(block.text or "")
        if block.type in ("thinking", "reasoning", "redacted_thinking"):
            yield ItemBoundary()
        if block.type == "tool_use":
            self._has_output = self._has_calls = True
            yield CallStart(index, block.name or "", block.id or "")
        elif block.type == "redacted_thinking" and block.data:
            self._has_output = True
            yield ProviderState(block.data, redacted=True)
        elif block.type == "text" and block.text:
            self._has_output = True
            yield TextDelta(block.text)
        elif reasoning_text := block.thinking or block.reasoning:
            self._has_output = True
            yield ReasoningDelta(reasoning_text)

    def _read_delta(self, index: int, delta: Block) -> Iterator[Output]:
        if delta.type in ("thinking_delta", "reasoning_delta"):
            if reasoning_text := delta.thinking or delta.reasoning or delta.text:
                self._has_output = True
                yield ReasoningDelta(reasoning_text)
        elif delta.citation and index in self._open_blocks:
            self._budget.reserve_bytes(len(encode(delta.citation)))
            self._open_blocks[index].citations.append(delta.citation)
        elif delta.partial_json or delta.signature:
            block = self._open_blocks.get(index)
            if block is None:
                raise build_malformed_error("a delta arrived for a block that is not open")
            if delta.signature:
                self._budget.reserve_bytes(len(delta.signature))
                block.signature.append(delta.signature)
            elif block.start.type == "tool_use":
                block.has_arguments = True
                yield CallDelta(index, delta.partial_json or "")
            else:  # the provider executes the tool
                self._budget.reserve_bytes(len(delta.partial_json or ""))
                block.hosted_arguments.append(delta.partial_json or "")

    def _stop_block(self, index: int) -> Iterator[Output]:
        block = self._open_blocks.pop(index, None)
        if block is None:
            return
        if block.start.type == "tool_use":
            if block.start.input and not block.has_arguments:
                yield CallDelta(index, encode_text(block.start.input))
            yield CallEnd(index)
        elif signature := "".join(block.signature):
            self._has_output = True
            yield ProviderState(signature)
        elif block.citations:
            yield from read_citations(block.citations, self._text_length)
        elif block.start.type.endswith(("_tool_use", "_tool_result")):
            yield from self._read_hosted_block(block)

    def _read_hosted_block(self, block: _OpenBlock) -> Iterator[Output]:
        start = block.start
        arguments = parse_arguments("".join(block.hosted_arguments)) or start.input
        call = {
            "type": "server_tool_use",
            "id": start.id or start.tool_use_id,
            "name": start.name or start.type.removesuffix("_tool_result"),
            "input": arguments if isinstance(arguments, dict) else {},
        }
        if start.type.endswith("_tool_use"):
            self._budget.reserve_bytes(len(encode(call)))
            self._hosted_calls[start.id] = call
        else:
            self._has_output = True
            call = self._hosted_calls.pop(start.tool_use_id, call)
            yield from read_hosted_result(call, start.type, start.content)

    def _update_counts(self, counts: TokenCounts | None) -> None:
        """Merge `counts` into the totals. Without an input count, a zero is a placeholder."""
        if counts is None:
            return
        for field in TokenCounts.__struct_fields__:
            value = getattr(counts, field)
            if value or (value is not None and counts.input_tokens):
                setattr(self._counts, field, value)

    def _build_usage(self) -> Usage:
        counts = self._counts
        cache_read_tokens, cache_write_tokens = (
            counts.cache_read_input_tokens or 0,
            counts.cache_creation_input_tokens or 0,
        )
        thinking_tokens = (counts.output_tokens_details or OutputDetails()).thinking_tokens or 0
        input_tokens = (counts.input_tokens or 0) + cache_read_tokens + cache_write_tokens
        return Usage(
            input_tokens,
            counts.output_tokens or 0,
            cache_read_tokens,
            cache_write_tokens,
            thinking_tokens,
        )

    def _build_error(self, document: object) -> ProxyError:
        error = classify_provider_error(document)
        error.usage = self._build_usage()
        return error

    def _finish_response(self) -> Iterator[Output]:
        if self._stop_reason == "error":
            raise self._build_error("The provider stopped with `error`.")
        if not self._stop_reason and (
            self._open_blocks or not (self._has_started or self._has_output)
        ):
            raise build_malformed_error("the stream ended in the middle, without a stop reason")
        if self._stop_reason == "tool_use" and not self._has_calls:
            raise build_malformed_error("the model stopped for a tool call, but made none")
        for index in list(self._open_blocks):
            yield from self._stop_block(index)
        matched_sequence = (
            (self._stop_sequence or "") if self._stop_reason == "stop_sequence" else None
        )
        yield Finish(
            stop := STOP_REASONS.get(self._stop_reason, Stop.END),
            self._build_usage(),
            reason=self._stop_reason if stop is Stop.INCOMPLETE else None,
            stop_sequence=matched_sequence,
        )
