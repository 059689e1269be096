"""Parser from Gemini's chunks to neutral events."""

import binascii
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from reference.adapters.google.errors import classify_stream_error
from reference.adapters.google.grounding import PROTOCOL, Grounding, Recitations, read_sources
from reference.adapters.google.logprobs import LogprobsResult
from reference.framing.sse import JSON_DOCUMENT, Frame, SseOrJsonDecoder
from reference.model.commands import Output
from reference.model.errors import ProxyError, build_limit_error, build_malformed_error
from reference.model.events import (
    Artifact,
    CallDelta,
    CallStart,
    Finish,
    ProviderState,
    ReasoningDelta,
    Stop,
    TextDelta,
    Usage,
)
from reference.model.json_codec import (
    FrameDecoder,
    decode_provider_json,
    encode,
    encode_text,
    omit_none_values,
)
from reference.model.limits import MIB, Budget
from reference.model.request import Json
from reference.model.search import encode_search_state, render_hosted_output

MAX_IMAGE_BYTES = 50 * MIB
MAX_RESPONSE_IMAGE_BYTES = 100 * MIB

_FILTER_REASONS = (
    *("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR"),
    *("IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION"),
)
# A finish reason that is in neither table ends the turn as incomplete.
STOP_REASONS = {
    "STOP": Stop.END,
    "MAX_TOKENS": Stop.LENGTH,
    **dict.fromkeys(_FILTER_REASONS, Stop.FILTER),
}
_FAILURE_REASONS = (
    "MALFORMED_FUNCTION_CALL",
    "MALFORMED_RESPONSE",
    "MISSING_THOUGHT_SIGNATURE",
    "UNEXPECTED_TOOL_CALL",
)


class _CamelCaseStruct(Struct, rename="camel", gc=False):
    pass


class _Call(_CamelCaseStruct):
    name: str = ""  # absent from the later parts of a call whose arguments are streamed
    args: Json | None = None
    id: str = ""


class _InlineData(_CamelCaseStruct):
    mime_type: str
    data: str


class _Part(_CamelCaseStruct):
    text: str | None = None
    thought: bool | None = None
    thought_signature: str | None = None
    function_call: _Call | None = None
    inline_data: _InlineData | None = None
    tool_call: Json | None = None
    tool_response: Json | None = None
    executable_code: Json | None = None
    code_execution_result: Json | None = None


class _Content(_CamelCaseStruct):
    parts: list[_Part] | None = None


class _Candidate(_CamelCaseStruct):
    content: _Content | None = None
    finish_reason: str | None = None
    finish_message: str = ""
    index: int = 0
    grounding_metadata: Grounding | None = None
    citation_metadata: Recitations | None = None
    logprobs_result: LogprobsResult | None = None


class _Usage(_CamelCaseStruct):
    prompt_token_count: int = 0
    tool_use_prompt_token_count: int = 0
    cached_content_token_count: int = 0
    candidates_token_count: int = 0
    thoughts_token_count: int = 0

    def convert_to_usage(self) -> Usage:
        """Return these counts as neutral usage."""
        return Usage(
            input=self.prompt_token_count + self.tool_use_prompt_token_count,
            output=self.candidates_token_count + self.thoughts_token_count,
            cached=self.cached_content_token_count,
            reasoning=self.thoughts_token_count,
        )


class _Feedback(_CamelCaseStruct):
    block_reason: str = ""
    block_reason_message: str = ""


class Chunk(_CamelCaseStruct):
    """One `GenerateContentResponse`."""

    candidates: list[_Candidate] | None = None
    usage_metadata: _Usage | None = None
    prompt_feedback: _Feedback | None = None
    error: Any = None
    response: Chunk | None = None  # Cloud Code Assist wraps each chunk


class GeminiParser:
    """Parses one response. `generates_images` raises the event size limit."""

    def __init__(self, budget: Budget, *, generates_images: bool) -> None:
        # One event may contain every image of a response, as base64.
        max_encoded_image_bytes = MAX_RESPONSE_IMAGE_BYTES * 4 // 3 if generates_images else 0
        self._frames = SseOrJsonDecoder(budget.limits.event_bytes + max_encoded_image_bytes)
        self._decode = FrameDecoder(Chunk).decode
        self._usage = _Usage()
        self._final_candidate: _Candidate | None = None
        self._budget = budget
        self._groundings: list[Grounding] = []
        self._recitations: list[Recitations] = []
        self._call_count = 0
        self._image_bytes = 0

    def feed(self, data: bytes) -> Iterator[Output]:
        return self._parse_frames(self._frames.feed(data))

    def close(self) -> Iterator[Output]:
        yield from self._parse_frames(self._frames.close())
        if self._final_candidate:
            yield from self._finish_response(self._final_candidate)

    def _parse_frames(self, frames: list[Frame]) -> Iterator[Output]:
        for name, data in frames:
            for chunk in _parse_document(data) if name is JSON_DOCUMENT else (self._decode(data),):
                if chunk.error:
                    raise classify_stream_error(chunk.error)
                chunk = chunk.response or chunk
                usage = chunk.usage_metadata
                if usage and usage.prompt_token_count:
                    self._usage = usage
                if chunk.candidates:
                    candidate = chunk.candidates[0]
                    for part in (candidate.content and candidate.content.parts) or ():
                        if part.text and not (part.thought or part.function_call):
                            yield TextDelta(part.text)
                        else:
                            yield from self._parse_part(part)
                    if candidate.logprobs_result:
                        yield from candidate.logprobs_result.convert_to_events()
                    if candidate.grounding_metadata or candidate.citation_metadata:
                        self._collect_sources(candidate)
                    if candidate.finish_reason:
                        self._final_candidate = candidate
                elif chunk.prompt_feedback and chunk.prompt_feedback.block_reason:
                    raise _build_blocked_error(chunk.prompt_feedback)
                # The token counts may arrive one chunk after the finish reason.
                if self._final_candidate and usage is self._usage:
                    yield from self._finish_response(self._final_candidate)

    def _finish_response(self, candidate: _Candidate) -> Iterator[Output]:
        yield from read_sources(self._groundings, self._recitations)
        yield self._build_finish(candidate)

    def _collect_sources(self, candidate: _Candidate) -> None:
        grounding, recitations = candidate.grounding_metadata, candidate.citation_metadata
        self._budget.reserve_bytes(len(encode((grounding, recitations))))
        if grounding:
            self._groundings.append(grounding)
        if recitations:
            self._recitations.append(recitations)

    def _parse_part(self, part: _Part) -> Iterator[Output]:
        if part.text:
            yield ReasoningDelta(part.text) if part.thought else TextDelta(part.text)
        if part.thought_signature and (part.thought or part.function_call):
            yield ProviderState(part.thought_signature)
        if call := part.function_call:
            # No `CallEnd`: the finish reason may still report that the calls were malformed.
            self._call_count += 1
            yield CallStart(self._call_count, call.name, call.id)
            yield CallDelta(self._call_count, encode_text(call.args or {}))
        elif part.inline_data and not part.thought:
            yield self._decode_image(part.inline_data)
        elif part.tool_call or part.tool_response:
            # Gemini requires these parts in later requests. The grounding metadata has the sources.
            fields = {
                "toolCall": part.tool_call,
                "toolResponse": part.tool_response,
                "thoughtSignature": part.thought_signature,
            }
            yield encode_search_state("", PROTOCOL, [omit_none_values(fields)])
        elif part.executable_code:
            yield from render_hosted_output("python", part.executable_code.get("code", ""))
        elif part.code_execution_result:
            yield from render_hosted_output("output", part.code_execution_result.get("output", ""))

    def _decode_image(self, inline_data: _InlineData) -> Artifact:
        size_bytes = len(inline_data.data) * 3 // 4 - inline_data.data[-2:].count("=")
        self._image_bytes += size_bytes
        if size_bytes > MAX_IMAGE_BYTES:
            raise build_limit_error("one image", MAX_IMAGE_BYTES)
        if self._image_bytes > MAX_RESPONSE_IMAGE_BYTES:
            raise build_limit_error("the images of one response", MAX_RESPONSE_IMAGE_BYTES)
        try:
            data = binascii.a2b_base64(inline_data.data, strict_mode=True)
        except ValueError:
            data = b""
        if not data:
            raise build_malformed_error("an image is not valid base64")
        return Artifact(inline_data.mime_type, data)

    def _build_finish(self, candidate: _Candidate) -> Finish:
        finish_reason, usage = candidate.finish_reason or "", self._usage.convert_to_usage()
        # The client can respond to an unexpected call if Gemini has sent it.
        if finish_reason == "UNEXPECTED_TOOL_CALL" and self._call_count:
            finish_reason = "STOP"
        if finish_reason in _FAILURE_REASONS:
            error = ProxyError(
                f"Gemini stopped with {finish_reason}. {candidate.finish_message}".strip()
            )
            error.usage = usage
            raise error
        if stop := STOP_REASONS.get(finish_reason):
            return Finish(stop, usage)
        return Finish(
            Stop.INCOMPLETE, usage, finish_reason.lower(), candidate.finish_message or None
        )


def _parse_document(data: bytes) -> list[Chunk]:
    if data.lstrip().startswith(b"["):
        return decode_provider_json(data, list[Chunk])
    return [decode_provider_json(data, Chunk)]


def _build_blocked_error(feedback: _Feedback) -> ProxyError:
    message = f"Gemini blocked the prompt: {feedback.block_reason}. {feedback.block_reason_message}"
    return ProxyError(message.strip(), 400, code="invalid_prompt")
