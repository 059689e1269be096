"""Rendering of a reply as Kiro events."""

import uuid
from collections.abc import Mapping
from typing import Any, ClassVar

from conformance.codecs import eventstream
from conformance.model.json_data import Json, encode_json, get_path, omit_none
from conformance.model.script import (
    DEFAULT_STATUS,
    Canned,
    Fault,
    Frame,
    Noise,
    Redacted,
    Refusal,
    Reply,
    Step,
    Stop,
    StreamError,
    Text,
    Thinking,
    ToolCall,
    Until,
    build_json_response,
)
from conformance.wires.kiro.request import ANSWER_TOOL
from conformance.wires.rendering import Frames, Renderer

JSON_TYPE = "application/x-amz-json-1.0"
_ERROR_NAMESPACE = "com.amazon.aws.codewhisperer"
# The exception and the reason of each fault.
_ERRORS = {
    Fault.INVALID: ("ValidationException", None),
    Fault.CONTEXT_OVERFLOW: ("ValidationException", "CONTENT_LENGTH_EXCEEDS_THRESHOLD"),
    Fault.UNAUTHENTICATED: ("UnauthorizedException", None),
    Fault.FORBIDDEN: ("AccessDeniedException", None),
    Fault.NOT_FOUND: ("ResourceNotFoundException", None),
    Fault.RATE_LIMITED: ("ThrottlingException", None),
    Fault.QUOTA_SPENT: ("ThrottlingException", "MONTHLY_REQUEST_COUNT"),
    Fault.SERVER_ERROR: ("InternalServerException", None),
    Fault.OVERLOADED: ("ServiceUnavailableException", None),
}


def build_event(event_type: str, **fields: Any) -> Frame:
    """Build a raw event of `event_type` with `fields`, for wire-specific scripts."""
    return Frame(fields, event_type)


def build_text_event(text: str) -> Frame:
    """Build an event with the plain `text`, even if the request declares the answer tool."""
    return build_event("assistantResponseEvent", content=text)


def build_answer_call(text: str) -> ToolCall:
    """Build a call that returns `text` through the answer tool."""
    return ToolCall(ANSWER_TOOL, {"answer": text})


def encode_event_frame(event_type: str, payload: bytes, encoded_headers: bytes = b"") -> bytes:
    """Encode an event of `event_type` with `payload` and pre-encoded `encoded_headers`."""
    headers = {
        ":event-type": event_type,
        ":content-type": "application/json",
        ":message-type": "event",
    }
    return eventstream.encode_frame(headers, payload, encoded_headers)


def build_service_error(
    status: int,
    exception: str,
    reason: str | None = None,
    message: str = "The request was rejected.",
    headers: Mapping[str, str] | None = None,
) -> Canned:
    """Build an AWS error response with `status`, `exception`, `reason`, `message` and `headers`."""
    body = {"__type": f"{_ERROR_NAMESPACE}#{exception}", **_build_error_details(reason, message)}
    return build_json_response(body, status, {"content-type": JSON_TYPE, **(headers or {})})


def _build_error_details(reason: str | None, message: str) -> Json:
    # Some clients detect an overflow by its reason, and others by this message.
    is_overflow = reason == _ERRORS[Fault.CONTEXT_OVERFLOW][1]
    return omit_none(message="Input is too long." if is_overflow else message, reason=reason)


def render_error_response(refusal: Refusal) -> Canned:
    """Render `refusal` as an AWS error response."""
    status = DEFAULT_STATUS[refusal.fault]
    return build_service_error(status, *_ERRORS[refusal.fault], refusal.message, refusal.headers)


def convert_text_to_answer_call(reply: Reply) -> Reply:
    """Return `reply` with its final text converted to a call to the answer tool."""
    steps = _remove_text_waits(reply)
    texts = [step for step in steps if isinstance(step, Text)]
    if reply.calls or not texts or Stop.END not in steps:
        return reply.replace_steps(*steps)
    last_text_index = max(index for index, step in enumerate(steps) if isinstance(step, Text))
    steps[last_text_index] = build_answer_call("".join(text.text for text in texts))
    return reply.replace_steps(*(step for step in steps if not isinstance(step, Text)))


def _remove_text_waits(reply: Reply) -> list[Step]:
    """Return the steps of `reply` without its `Until` steps for text that the gateway buffers."""
    text = "".join(step.text for step in reply.steps if isinstance(step, Text))
    return [step for step in reply.steps if not (isinstance(step, Until) and step.text in text)]


class KiroRenderer(Renderer):
    """The renderer of the Kiro wire."""

    content_type = eventstream.CONTENT_TYPE
    stop_reasons: ClassVar = {
        Stop.END: "END_TURN",
        Stop.LENGTH: "MAX_TOKENS",
        Stop.FILTER: "CONTENT_FILTERED",
    }
    tool_stop_reason = "TOOL_USE"

    def render_frame(self, step: Frame) -> bytes:
        return encode_event_frame(step.name or "", encode_json(step.payload))

    def _encode_event(self, event_type: str, **fields: Any) -> bytes:
        return encode_event_frame(event_type, encode_json(fields))

    def render_start(self) -> Frames:
        conversation_id = get_path(
            self.upstream_request.body, "conversationState", "conversationId"
        )
        return [
            self._encode_event(
                "initial-response", conversationId=conversation_id or str(uuid.uuid4())
            )
        ]

    def render_text(self, step: Text) -> Frames:
        return [self.render_frame(build_text_event(delta)) for delta in step.deltas]

    def render_thinking(self, step: Thinking) -> Frames:
        yield from (
            self._encode_event("reasoningContentEvent", text=delta) for delta in step.deltas
        )
        yield self._encode_event("reasoningContentEvent", signature=step.signature)

    def render_redacted(self, step: Redacted) -> Frames:
        return [self._encode_event("reasoningContentEvent", redactedContent=step.data)]

    def render_call(self, step: ToolCall) -> Frames:
        tool_use_fields = {"name": step.name, "toolUseId": step.id}
        yield self._encode_event("toolUseEvent", **tool_use_fields)
        for fragment in step.argument_fragments if step.arguments else []:
            yield self._encode_event("toolUseEvent", input=fragment, **tool_use_fields)
        if not step.truncated:
            yield self._encode_event("toolUseEvent", stop=True, **tool_use_fields)

    def render_noise(self, step: Noise) -> Frames:
        match step:
            case Noise.KEEP_ALIVE:
                return []
            case Noise.UNKNOWN_EVENT:
                return [self._encode_event("aromaEvent", note="citrus")]
            case Noise.MALFORMED_FRAME:
                return [encode_event_frame("assistantResponseEvent", b'{"content":"lost words}')]

    def render_error(self, step: StreamError) -> Frames:
        exception, reason = _ERRORS[step.fault]
        headers = {
            ":exception-type": "error" if step.fault is Fault.SERVER_ERROR else exception,
            ":content-type": "application/json",
            ":message-type": "exception",
        }
        return [
            eventstream.encode_frame(
                headers, encode_json(_build_error_details(reason, step.message))
            )
        ]

    def render_end(self, stop_reason: str) -> Frames:
        tokens = None
        if usage := self.reply.usage:
            tokens = {
                "uncachedInputTokens": usage.input - usage.cached - usage.cache_write,
                "cacheReadInputTokens": usage.cached,
                "cacheWriteInputTokens": usage.cache_write,
                "outputTokens": usage.output,
                "totalTokens": usage.input + usage.output,
            }
        return [
            self._encode_event(
                "metadataEvent", **omit_none(stopReason=stop_reason, tokenUsage=tokens)
            )
        ]
