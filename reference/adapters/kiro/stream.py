"""Parser from Kiro's eventstream frames to neutral events."""

import math
from collections.abc import Iterator, Mapping
from typing import Annotated

from msgspec import Meta, Struct, structs

from reference.adapters.kiro.completion import Completion
from reference.adapters.kiro.conversation import CHARACTERS_PER_TOKEN, Conversation
from reference.adapters.kiro.failures import classify_stream_error
from reference.adapters.kiro.thinking import ThinkingSplitter
from reference.adapters.kiro.tools import ANSWER_TOOL
from reference.framing.eventstream import EventStreamDecoder
from reference.model.errors import build_malformed_error, build_truncation_error
from reference.model.events import (
    CallDelta,
    CallEnd,
    CallStart,
    Event,
    Finish,
    ProviderState,
    ReasoningDelta,
    Usage,
)
from reference.model.json_codec import FrameDecoder, decode_provider_json, encode_text
from reference.model.limits import Budget
from reference.model.request import Json

_FAILURE_EVENT_TYPES = ("error", "invalidStateEvent")
_METADATA_EVENT_TYPES = frozenset(
    {
        "initial-response",
        "messageMetadataEvent",
        "metadataEvent",
        "meteringEvent",
        "contextUsageEvent",
    }
)
_Count = Annotated[int, Meta(ge=0, le=2**53)]
_CALL_OVERHEAD_BYTES = 64  # so that empty calls also count against the budget


class _Text(Struct, gc=False):
    content: str | None = None


class _Reasoning(Struct, rename="camel", gc=False):
    text: str | None = None
    signature: str | None = None
    redacted_content: str | None = None


class _ToolUse(Struct, rename="camel"):
    tool_use_id: str | None = None
    name: str | None = None
    input: str | Json | None = None  # a JSON fragment, or a snapshot of the object
    stop: bool | None = None


class _TokenUsage(Struct, rename="camel"):
    uncached_input_tokens: _Count | None = None
    cache_read_input_tokens: _Count | None = None
    cache_write_input_tokens: _Count | None = None
    output_tokens: _Count | None = None


class _Metadata(Struct, rename="camel"):
    conversation_id: str | None = None
    stop_reason: str | None = None
    token_usage: _TokenUsage | None = None
    context_usage_percentage: float | None = None
    unit: str | None = None
    usage: Annotated[float, Meta(ge=0)] | None = None


class _Call(Struct):
    is_answer: bool
    has_input: bool = False
    is_stopped: bool = False
    snapshot: Json | None = None


class KiroParser:
    """The parser of one GenerateAssistantResponse stream."""

    def __init__(
        self,
        conversation: Conversation,
        completion: Completion,
        budget: Budget,
        *,
        context_window: int | None,
        has_inline_thinking: bool,
    ) -> None:
        self._conversation = conversation
        self._completion = completion
        self._budget = budget
        self._context_window = context_window
        self._thinking = ThinkingSplitter() if has_inline_thinking else None
        self._frames = EventStreamDecoder(budget.limits.event_bytes)
        self._read_text = FrameDecoder(_Text).decode
        self._read_reasoning = FrameDecoder(_Reasoning).decode
        self._read_tool_use = FrameDecoder(_ToolUse).decode
        self._calls: dict[str, _Call] = {}
        self._character_count = 0
        self._stop_reason = ""
        self._tokens: _TokenUsage | None = None
        self._context_percentage = 0.0
        self._credits: dict[str, float] = {}

    def feed(self, data: bytes) -> Iterator[Event]:
        for headers, payload in self._frames.feed(data):
            event_type = headers.get(":event-type")
            if event_type == "assistantResponseEvent":
                text = self._read_text(payload).content or ""
                self._character_count += len(text)
                if self._thinking is not None:
                    yield from self._emit_deltas(*self._thinking.split_text(text))
                elif (delta := self._completion.handle_text(text)) is not None:
                    yield delta
            elif event_type == "toolUseEvent":
                yield from self._handle_tool_use(self._read_tool_use(payload))
            elif event_type == "reasoningContentEvent":
                yield from self._handle_reasoning(self._read_reasoning(payload))
            else:
                self._handle_other_event(event_type, headers, payload)

    def close(self) -> Iterator[Event | Finish]:
        self._frames.close()
        yield from self._end_thinking()
        # There is no end marker, so truncation can only be inferred from earlier events.
        if not (self._stop_reason or self._character_count or self._calls):
            raise build_truncation_error()
        for key, call in self._calls.items():
            if call.is_stopped or self._stop_reason == "MAX_TOKENS":
                continue
            if self._stop_reason == "TOOL_USE":
                yield from self._stop_call(key, call)
            elif not call.has_input:  # the bridge detects truncation only in non-empty arguments
                raise build_truncation_error()
        finish = yield from self._completion.end_response(self._stop_reason)
        yield structs.replace(finish, usage=self._build_usage())

    def _emit_deltas(self, reasoning_text: str, text: str) -> Iterator[Event]:
        if reasoning_text:
            yield ReasoningDelta(reasoning_text)
        if text and (delta := self._completion.handle_text(text)) is not None:
            yield delta

    def _end_thinking(self) -> Iterator[Event]:
        if self._thinking is not None:
            yield from self._emit_deltas(*self._thinking.flush())
            self._thinking = None

    def _handle_reasoning(self, event: _Reasoning) -> Iterator[Event]:
        if event.text:
            self._character_count += len(event.text)
            yield ReasoningDelta(event.text)
        if event.signature:
            yield ProviderState(event.signature)
        elif event.redacted_content:
            yield ProviderState(event.redacted_content, redacted=True)

    def _handle_tool_use(self, event: _ToolUse) -> Iterator[Event]:
        key = event.tool_use_id or next(reversed(self._calls), "")
        call = self._calls.get(key)
        if call is None:
            yield from self._end_thinking()
            self._budget.reserve_bytes(_CALL_OVERHEAD_BYTES + len(key))
            call = self._calls[key] = _Call(is_answer=event.name == ANSWER_TOOL)
            if call.is_answer:
                self._completion.start_answer()
            else:
                yield from self._completion.start_call()
                yield CallStart(key, event.name or "", key)
        if isinstance(event.input, dict):
            call.snapshot = event.input
        elif event.input:
            yield from self._extend_call(key, call, event.input)
        if event.stop and not call.is_stopped:
            yield from self._stop_call(key, call)

    def _extend_call(self, key: str, call: _Call, arguments: str) -> Iterator[Event]:
        call.has_input = call.has_input or not arguments.isspace()
        self._character_count += len(arguments)
        if call.is_answer:
            self._completion.append_answer(arguments)
        else:
            yield CallDelta(key, arguments)

    def _stop_call(self, key: str, call: _Call) -> Iterator[Event]:
        call.is_stopped = True
        if call.snapshot is not None and not call.has_input:
            yield from self._extend_call(key, call, encode_text(call.snapshot))
        call.snapshot = None
        if not call.is_answer:
            yield CallEnd(key)

    def _handle_other_event(
        self, event_type: str | None, headers: Mapping[str, str], payload: bytes
    ) -> None:
        if event_type in _FAILURE_EVENT_TYPES or headers.get(":message-type") in (
            "exception",
            "error",
        ):
            name = headers.get(":exception-type") or headers.get(":error-code", "")
            raise classify_stream_error(name, payload)
        if event_type is None:
            raise build_malformed_error("a frame has no event type")
        if event_type in _METADATA_EVENT_TYPES and payload:
            self._record_metadata(decode_provider_json(payload, _Metadata))

    def _record_metadata(self, metadata: _Metadata) -> None:
        self._conversation.id = metadata.conversation_id or self._conversation.id
        self._stop_reason = (metadata.stop_reason or self._stop_reason).strip().upper()
        self._tokens = metadata.token_usage or self._tokens
        self._context_percentage = metadata.context_usage_percentage or self._context_percentage
        if metadata.usage is not None and (metadata.unit or "").lower() in ("credit", "credits"):
            self._credits = {"providerCredits": metadata.usage}

    def _build_usage(self) -> Usage:
        if (tokens := self._tokens) is not None:
            cache_read_tokens = tokens.cache_read_input_tokens or 0
            cache_write_tokens = tokens.cache_write_input_tokens or 0
            input_tokens = (
                (tokens.uncached_input_tokens or 0) + cache_read_tokens + cache_write_tokens
            )
            return Usage(
                input_tokens,
                tokens.output_tokens or 0,
                cache_read_tokens,
                cache_write_tokens,
                extra=self._credits,
            )
        output_tokens = math.ceil(self._character_count / CHARACTERS_PER_TOKEN)
        context_tokens = math.ceil(
            (self._context_window or 0) * min(self._context_percentage, 100) / 100
        )
        estimated_input_tokens = max(
            self._conversation.input_tokens, context_tokens - output_tokens
        )
        return Usage(
            estimated_input_tokens, output_tokens, extra=self._credits | {"estimated": True}
        )
