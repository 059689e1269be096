"""Rendering of a reply as Gemini chunks or as one response."""

import secrets
from typing import Any, ClassVar

from conformance.codecs import sse
from conformance.model.answer import Usage
from conformance.model.conversation import parse_arguments
from conformance.model.json_data import Json, encode_json, omit_none
from conformance.model.script import (
    DEFAULT_STATUS,
    Canned,
    Fault,
    Frame,
    Noise,
    Refusal,
    Reply,
    Stop,
    StreamError,
    Text,
    Thinking,
    ToolCall,
    build_json_response,
)
from conformance.wires.google.request import is_code_assist
from conformance.wires.rendering import MALFORMED_FRAME_TEXT, Frames, JsonRenderer, corrupt_frame
from conformance.wires.search import build_grounding_metadata
from conformance.wires.upstream_request import UpstreamRequest

_STATUS_NAMES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
}
_ERROR_REASONS = {Fault.RATE_LIMITED: "RATE_LIMIT_EXCEEDED", Fault.QUOTA_SPENT: "QUOTA_EXHAUSTED"}
_OVERFLOW_MESSAGE = (
    "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."
)


def build_chunk(*parts: Json, finish_reason: str | None = None, **extra: Any) -> Frame:
    """Build a raw chunk with one candidate of `parts`, its `finish_reason` and `extra` fields."""
    content = {"parts": parts, "role": "model"}
    return Frame(
        {"candidates": [omit_none(content=content, finishReason=finish_reason, index=0)], **extra}
    )


def build_image_part(data: str, media_type: str = "image/png") -> Json:
    """Build an inline image part from the base64 `data` and `media_type`."""
    return {"inlineData": {"mimeType": media_type, "data": data}}


def build_retry_info(delay: str) -> Json:
    """Build a `RetryInfo` error detail with `delay`."""
    return {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay}


def build_error_body(fault: Fault, message: str, *details: Json) -> Json:
    """Build the error body for `fault`, with `message` and `details`."""
    status = DEFAULT_STATUS[fault]
    if fault is Fault.CONTEXT_OVERFLOW:
        message = f"{_OVERFLOW_MESSAGE} {message}"
    if fault in _ERROR_REASONS:
        details += (
            {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": _ERROR_REASONS[fault]},
        )
    name = _STATUS_NAMES[status]
    return {"error": omit_none(code=status, message=message, status=name, details=details or None)}


def render_error_response(refusal: Refusal) -> Canned:
    """Render `refusal` as a Google error response."""
    body = build_error_body(refusal.fault, refusal.message)
    return build_json_response(body, DEFAULT_STATUS[refusal.fault], refusal.headers)


def _build_usage_metadata(usage: Usage | None) -> Json | None:
    if usage is None:
        return None
    return omit_none(
        promptTokenCount=usage.input,
        candidatesTokenCount=usage.output - usage.reasoning or None,
        totalTokenCount=usage.input + usage.output,
        cachedContentTokenCount=usage.cached or None,
        thoughtsTokenCount=usage.reasoning or None,
    )


class GeminiRenderer(JsonRenderer):
    """Renders calls without ids, as Vertex AI does, and usage in each chunk, as AI Studio does."""

    content_type = sse.CONTENT_TYPE
    stop_reasons: ClassVar = {Stop.END: "STOP", Stop.LENGTH: "MAX_TOKENS", Stop.FILTER: "SAFETY"}
    tool_stop_reason = "STOP"

    def __init__(self, upstream_request: UpstreamRequest, reply: Reply) -> None:
        super().__init__(upstream_request, reply)
        self._has_signed = False
        self._is_wrapped = is_code_assist(upstream_request.request)
        # Without `alt=sse`, the stream is one incrementally written JSON array. Its
        # separator is Google's own, because some gateways split the array at CRLF.
        self._is_array = upstream_request.request.query.get("alt") != ["sse"]
        self._separator = b"["
        if self._is_array:
            self.content_type = "application/json"
        self._common_fields = {
            "modelVersion": upstream_request.prompt.model,
            "responseId": secrets.token_urlsafe(12),
        }
        partial_usage = reply.usage and Usage(reply.usage.input, 0)
        self._partial_usage_fields = omit_none(usageMetadata=_build_usage_metadata(partial_usage))

    def _build_payload(self, step: Frame) -> Any:
        if "error" in step.payload:
            return step.payload
        response = step.payload | self._common_fields
        return {"response": response} if self._is_wrapped else response

    def render_frame(self, step: Frame) -> bytes:
        if not self._is_array:
            return sse.encode_event(self._build_payload(step))
        separator, self._separator = self._separator, b"\n,\r\n"
        return separator + encode_json(self._build_payload(step))

    def _encode_last_frame(self, step: Frame) -> Frames:
        return [self.render_frame(step) + (b"\n]" if self._is_array else b"")]

    def _encode_part(self, **part: Any) -> bytes:
        return self.render_frame(build_chunk(part, **self._partial_usage_fields))

    def render_text(self, step: Text) -> Frames:
        return [self._encode_part(text=delta) for delta in step.deltas]

    def render_thinking(self, step: Thinking) -> Frames:
        return [self._encode_part(text=delta, thought=True) for delta in step.deltas]

    def render_call(self, step: ToolCall) -> Frames:
        """Render `step` in one frame, or omit it if truncated: Gemini does not split calls."""
        return [] if step.truncated else [self._encode_part(**self._build_call_part(step))]

    def _build_call_part(self, call: ToolCall) -> Json:
        signature = None if self._has_signed else call.signature
        self._has_signed = True
        function = {"name": call.name, "args": parse_arguments(call.arguments_text or "{}")}
        return omit_none(functionCall=function, thoughtSignature=signature)

    def render_noise(self, step: Noise) -> Frames:
        match step:
            case Noise.KEEP_ALIVE:
                return [self._encode_part(text="")]
            case Noise.UNKNOWN_EVENT:
                return [
                    self.render_frame(build_chunk({"aroma": {"note": "citrus"}}, weather="fair"))
                ]
            case Noise.MALFORMED_FRAME:
                return [corrupt_frame(self._encode_part(text=MALFORMED_FRAME_TEXT))]

    def render_error(self, step: StreamError) -> Frames:
        return self._encode_last_frame(Frame(build_error_body(step.fault, step.message)))

    def _build_final_chunk(self, parts: list[Json], stop_reason: str) -> Frame:
        usage = omit_none(usageMetadata=_build_usage_metadata(self.reply.usage))
        chunk = build_chunk(*parts or [{"text": ""}], finish_reason=stop_reason, **usage)
        if metadata := build_grounding_metadata(self.reply):
            chunk.payload["candidates"][0]["groundingMetadata"] = metadata
        return chunk

    def render_end(self, stop_reason: str) -> Frames:
        return self._encode_last_frame(self._build_final_chunk([], stop_reason))

    def render_document(self, stop_reason: str) -> Json:
        parts: list[Json] = []
        for step in self.collect_output_steps():
            if isinstance(step, Text) and parts and parts[-1].keys() == {"text"}:
                parts[-1]["text"] += step.text  # grounding offsets refer to this one part
            elif isinstance(step, Text | Thinking):
                parts.append(omit_none(text=step.text, thought=isinstance(step, Thinking) or None))
            elif isinstance(step, ToolCall) and not step.truncated:
                parts.append(self._build_call_part(step))
        document: Json = self._build_payload(self._build_final_chunk(parts, stop_reason))
        return document
