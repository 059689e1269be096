"""Parsing of a Chat Completions response, streaming or non-streaming."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from reference.adapters.annotations import Annotation, read_annotations
from reference.adapters.chat.executed_tools import ExecutedTool, read_executed_tools
from reference.adapters.chat.state import ChatState, join_details
from reference.adapters.logprobs import read_logprobs
from reference.framing.sse import JSON_DOCUMENT, Frame, SseOrJsonDecoder
from reference.model.commands import Output
from reference.model.errors import ProxyError, build_malformed_error, classify_provider_error
from reference.model.events import (
    CallDelta,
    CallStart,
    Finish,
    ReasoningDelta,
    RefusalDelta,
    Stop,
    TextDelta,
    Usage,
)
from reference.model.json_codec import FrameDecoder, decode_provider_json, encode
from reference.model.limits import Budget
from reference.model.request import Json
from reference.model.tools import EMPTY_ARGUMENTS, serialize_arguments

# Any other reason is a normal end.
STOP_REASONS = {
    "length": Stop.LENGTH,
    "max_tokens": Stop.LENGTH,
    "model_length": Stop.LENGTH,
    "model_context_window_exceeded": Stop.LENGTH,
    "content_filter": Stop.FILTER,
    "refusal": Stop.FILTER,
    "safety": Stop.FILTER,
    "sensitive": Stop.FILTER,
}
FAILURE_REASONS = ("error", "abort", "network_error", "insufficient_system_resource")


class Function(Struct, gc=False):
    """The function or custom tool of a call fragment."""

    name: str | None = None
    arguments: str | Json | None = None
    input: str | None = None


class CallFragment(Struct, gc=False):
    """One entry of `tool_calls`, which may be partial."""

    index: int | None = None
    id: str | None = None
    function: Function | None = None
    custom: Function | None = None
    extra_content: Json | None = None


class Part(Struct, gc=False):
    """Mistral and Databricks send content as a list, with reasoning nested in it."""

    text: str | None = None
    thinking: str | list[Part] | None = None
    summary: list[Part] | None = None


class Delta(Struct, gc=False):
    """The `delta` or `message` of a choice."""

    content: str | list[Part] | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    reasoning_details: list[Json] | None = None
    refusal: str | None = None
    tool_calls: list[CallFragment] | None = None
    function_call: Function | None = None
    annotations: list[Annotation] | None = None
    executed_tools: list[ExecutedTool] | None = None


class TokenDetails(Struct, gc=False):
    """The details of a prompt or completion token count."""

    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None


class TokenCounts(Struct, gc=False):
    """A `usage` object."""

    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: TokenDetails | None = None
    completion_tokens_details: TokenDetails | None = None
    prompt_cache_hit_tokens: int | None = None  # DeepSeek
    cached_tokens: int | None = None  # Kimi

    def convert_to_usage(self) -> Usage:
        """Return these counts as neutral usage."""
        prompt_tokens, completion_tokens = self.prompt_tokens or 0, self.completion_tokens or 0
        details = self.prompt_tokens_details or TokenDetails()
        reasoning_tokens = (self.completion_tokens_details or TokenDetails()).reasoning_tokens or 0
        if self.total_tokens == prompt_tokens + completion_tokens + reasoning_tokens:
            completion_tokens += reasoning_tokens  # xAI excludes reasoning from `completion_tokens`
        cached_tokens = (
            details.cached_tokens or self.prompt_cache_hit_tokens or self.cached_tokens or 0
        )
        return Usage(
            prompt_tokens,
            completion_tokens,
            cached_tokens,
            details.cache_write_tokens or 0,
            reasoning_tokens,
        )


class Choice(Struct, gc=False):
    """One entry of `choices`."""

    index: int | None = None
    delta: Delta | None = None
    message: Delta | None = None
    logprobs: Any = None
    finish_reason: str | None = None
    stop_reason: Any = None  # vLLM: the matched stop sequence, or a token id
    usage: TokenCounts | None = None  # Kimi
    error: Any = None


class Groq(Struct, gc=False):
    """Groq's `x_groq` extension."""

    usage: TokenCounts | None = None
    error: Any = None


class Chunk(Struct, gc=False):
    """A stream chunk, or a non-streaming response."""

    choices: list[Choice] | None = None
    usage: TokenCounts | None = None
    x_groq: Groq | None = None
    error: Any = None
    citations: list[str | Annotation] | None = None  # Perplexity and xAI
    data: Chunk | None = None  # ClinePass wraps a non-streaming response


class _Call(Struct, gc=False):
    key: int
    id: str = ""
    name: str = ""
    is_started: bool = False
    is_closed: bool = False  # the arguments so far end like a complete object
    pending_arguments: list[str] = []  # received before the name
    extra: Json | None = None


class ChatParser:
    """A parser that completes on `[DONE]`, or on a finish reason and EOF: services omit either."""

    def __init__(self, budget: Budget, host: str) -> None:
        self._budget = budget
        self._host = host
        self._sse = SseOrJsonDecoder(budget.limits.event_bytes)
        self._chunks = FrameDecoder(Chunk)
        self._calls: list[_Call] = []
        self._calls_by_label: dict[int | str, _Call] = {}
        self._pending_call: _Call | None = None
        self._last_call: _Call | None = None  # the call of the last fragment
        self._details: list[Json] = []
        self._counts: TokenCounts | None = None
        self._finish_reason = ""
        self._stop_sequence: str | None = None
        self._has_choices = False
        self._annotations: list[Annotation] = []
        self._cited_pages: list[str | Annotation] = []

    def feed(self, data: bytes) -> Iterator[Output]:
        return self._parse_frames(self._sse.feed(data))

    def close(self) -> Iterator[Output]:
        yield from self._parse_frames(self._sse.close())
        if self._finish_reason:
            yield from self._finish_response()

    def _parse_frames(self, frames: list[Frame]) -> Iterator[Output]:
        decode = self._chunks.decode
        for name, data in frames:
            if (stripped_data := data.strip()) in (b"[DONE]", b""):
                if stripped_data:
                    yield from self._finish_response()
                continue
            if name == b"error":
                raise self._build_error(_parse_json_or_text(data))
            chunk = decode(data)
            if chunk.usage or chunk.error or chunk.x_groq or chunk.citations or not chunk.choices:
                chunk = self._read_envelope(chunk, data)
            for choice in chunk.choices or ():
                if choice.index:
                    continue
                self._has_choices = True
                delta = choice.delta or choice.message
                if choice.delta is None and self._finish_reason:
                    delta = None  # a closing summary of what was streamed
                if delta is not None:
                    text = delta.content
                    if type(text) is str and delta == Delta(text) and not self._pending_call:
                        if text:
                            yield TextDelta(text)
                    else:
                        yield from self._read_delta(delta, is_complete=choice.delta is None)
                    if choice.logprobs and isinstance(choice.logprobs, dict):
                        yield from read_logprobs(choice.logprobs.get("content"))
                if choice.finish_reason or choice.usage or choice.error:
                    self._read_finish(choice)
            if name == JSON_DOCUMENT:
                yield from self._finish_response()

    def _read_envelope(self, chunk: Chunk, data: bytes) -> Chunk:
        groq = chunk.x_groq or Groq()
        self._counts = chunk.usage or groq.usage or self._counts
        self._cited_pages = chunk.citations or self._cited_pages  # each chunk repeats the list
        if chunk.error or groq.error:
            raise self._build_error(chunk.error or groq.error)
        if chunk.data is not None:
            return self._read_envelope(chunk.data, b"{}")
        if chunk.choices is None:
            fields = decode_provider_json(data, Json)
            if "error" in (fields.get("object"), fields.get("type")):
                raise self._build_error(fields)
        return chunk

    def _read_finish(self, choice: Choice) -> None:
        self._counts = choice.usage or self._counts
        reason = (choice.finish_reason or "").lower()
        if choice.error or reason in FAILURE_REASONS:
            raise self._build_error(choice.error or f"The provider stopped with `{reason}`.")
        if reason and self._finish_reason not in STOP_REASONS:
            self._finish_reason = reason
            if reason == "stop" and isinstance(choice.stop_reason, str):
                self._stop_sequence = choice.stop_reason

    def _build_error(self, document: object) -> ProxyError:
        error = classify_provider_error(document)
        error.usage = self._counts.convert_to_usage() if self._counts else None
        return error

    def _read_delta(self, delta: Delta, *, is_complete: bool) -> Iterator[Output]:
        reasoning_text = delta.reasoning_content or delta.reasoning or ""
        if details := delta.reasoning_details:
            self._budget.reserve_bytes(len(encode(details)))
            self._details += details
            reasoning_text = reasoning_text or "".join(
                str(detail.get("text") or detail.get("summary") or "") for detail in details
            )
        if reasoning_text or delta.content or delta.refusal:
            yield from self._start_pending_call()
        if reasoning_text:
            yield ReasoningDelta(reasoning_text)
        if delta.executed_tools:
            yield from read_executed_tools(delta.executed_tools)
        if isinstance(delta.content, list):
            for part in delta.content:
                if nested_text := _join_nested_text(part.thinking or part.summary):
                    yield ReasoningDelta(nested_text)
                if part.text:
                    yield TextDelta(part.text)
        elif delta.content:
            yield TextDelta(delta.content)
        if delta.annotations:
            self._budget.reserve_bytes(len(encode(delta.annotations)))
            self._annotations += delta.annotations
        if delta.refusal:
            yield RefusalDelta(delta.refusal)
        legacy_fragments = (
            [CallFragment(function=delta.function_call)] if delta.function_call else []
        )
        for fragment in delta.tool_calls or legacy_fragments:
            yield from self._read_call(fragment, is_complete=is_complete)

    def _read_call(self, fragment: CallFragment, *, is_complete: bool) -> Iterator[Output]:
        function = fragment.function or fragment.custom or Function()
        raw_arguments = function.arguments if function.input is None else {"input": function.input}
        arguments = serialize_arguments(raw_arguments)
        name = function.name or ""
        if not (name or arguments or fragment.id or fragment.extra_content):
            return
        call = None if is_complete else self._find_continued_call(fragment, name, arguments)
        if call is None:
            self._budget.reserve_bytes(256)
            call = _Call(len(self._calls))
            self._calls.append(call)
            if fragment.index is not None:
                self._calls_by_label[fragment.index] = call
        self._last_call = call
        if fragment.id and not call.id:
            call.id = fragment.id
            self._calls_by_label[call.id] = call
        if call is not self._pending_call:
            yield from self._start_pending_call()
        if arguments.strip():
            is_empty_object = not call.is_started and arguments.strip() in EMPTY_ARGUMENTS
            call.is_closed = is_empty_object or arguments.rstrip().endswith("}")
        if call.is_started:
            if arguments:
                yield CallDelta(call.key, arguments)
            return
        # A name may arrive in fragments, so the call starts when another delta follows it.
        self._budget.reserve_bytes(len(name) + (0 if call.name or name else len(arguments)))
        call.name = name if name.startswith(call.name) else call.name + name
        call.extra = fragment.extra_content or call.extra
        self._pending_call = call
        if arguments:
            call.pending_arguments.append(arguments)
            yield from self._start_pending_call()

    def _find_continued_call(
        self, fragment: CallFragment, name: str, arguments: str
    ) -> _Call | None:
        """Return the call that `fragment` continues. Indices and ids may be missing or reused."""
        if fragment.index is not None:
            call = self._calls_by_label.get(fragment.index)
        else:
            call = self._calls_by_label.get(fragment.id or "") or next(reversed(self._calls), None)
        if call is None or not name:
            return call
        if fragment.id and call.id and fragment.id != call.id:
            return None
        if call.is_started and call.is_closed and (arguments.startswith("{") or name != call.name):
            return None
        return call

    def _start_pending_call(self) -> Iterator[Output]:
        call, self._pending_call = self._pending_call, None
        if call is not None and call.name:
            call.is_started = True
            if call.extra:
                yield ChatState(self._host, call={"extra_content": call.extra}).build_event()
            yield CallStart(call.key, call.name, call.id)
            yield CallDelta(call.key, "".join(call.pending_arguments))

    def _finish_response(self) -> Iterator[Output]:
        yield from self._start_pending_call()
        stop = STOP_REASONS.get(self._finish_reason, Stop.END)
        if not self._has_choices:
            raise build_malformed_error("the body has no choices")
        if stop is Stop.END and not all(call.is_started for call in self._calls):
            raise build_malformed_error("a tool call has no name")
        if self._finish_reason == "tool_calls" and not self._calls:
            raise build_malformed_error("the model stopped for tool calls, but made none")
        pages = (Annotation(page) if isinstance(page, str) else page for page in self._cited_pages)
        yield from read_annotations(self._annotations or pages)
        if any(detail.get("signature") or detail.get("data") for detail in self._details):
            yield ChatState(
                self._host, {"reasoning_details": join_details(self._details)}
            ).build_event()
        usage = self._counts.convert_to_usage() if self._counts else Usage()
        yield Finish(stop, usage, stop_sequence=self._stop_sequence)


def _join_nested_text(value: str | list[Part] | None) -> str:
    return value if isinstance(value, str) else "".join(part.text or "" for part in value or ())


def _parse_json_or_text(data: bytes) -> object:
    try:
        return decode_provider_json(data, object)
    except ProxyError:
        return data.decode(errors="replace")
