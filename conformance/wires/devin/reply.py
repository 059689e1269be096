"""Rendering of a reply as GetChatMessage Connect frames."""

from typing import Any, ClassVar

from conformance.codecs import connect
from conformance.model.script import (
    Canned,
    Fault,
    Frame,
    Noise,
    Refusal,
    Stop,
    StreamError,
    Text,
    Thinking,
    ToolCall,
)
from conformance.wires.devin import devin_pb2 as pb
from conformance.wires.rendering import Frames, Renderer

SIGNATURE_TYPE = "anthropic"
_STOP_REASON_VALUES = dict(pb.StopReason.items())
_UNKNOWN_STOP = 99
_QUOTA_MESSAGE = "Your daily usage quota has been exhausted."


def build_delta(**fields: Any) -> Frame:
    """Build a raw `ChatResponse` with `fields`, for wire-specific scripts."""
    return Frame(pb.ChatResponse(**fields))


def _encode_frame(**fields: Any) -> bytes:
    return connect.encode_frame(pb.ChatResponse(**fields))


def _encode_error_frame(fault: Fault, message: str) -> bytes:
    if fault is Fault.QUOTA_SPENT:
        return connect.encode_error_frame("failed_precondition", _QUOTA_MESSAGE)
    return connect.encode_error_frame(connect.CODES[fault], message)


def build_error_stream(code: str, message: str) -> Canned:
    """Build a stream that has only an end frame, with the error `code` and `message`."""
    return Canned(
        200, {"content-type": connect.STREAM_TYPE}, [connect.encode_error_frame(code, message)]
    )


def render_error_response(refusal: Refusal) -> Canned:
    """Render `refusal` as a status-200 response with the error in its end frame."""
    headers = {"content-type": connect.STREAM_TYPE, **refusal.headers}
    return Canned(200, headers, [_encode_error_frame(refusal.fault, refusal.message)])


class DevinRenderer(Renderer):
    """The renderer of the Devin wire."""

    content_type = connect.STREAM_TYPE
    stop_reasons: ClassVar = {
        Stop.END: "STOP_PATTERN",
        Stop.LENGTH: "MAX_TOKENS",
        Stop.FILTER: "CONTENT_FILTER",
    }
    tool_stop_reason = "FUNCTION_CALL"

    def render_frame(self, step: Frame) -> bytes:
        return connect.encode_frame(step.payload)

    def render_text(self, step: Text) -> Frames:
        return [_encode_frame(delta_text=fragment) for fragment in step.deltas]

    def render_thinking(self, step: Thinking) -> Frames:
        yield from (_encode_frame(delta_thinking=fragment) for fragment in step.deltas)
        yield _encode_frame(delta_signature=step.signature, delta_signature_type=SIGNATURE_TYPE)

    def render_call(self, step: ToolCall) -> Frames:
        yield _encode_frame(delta_tool_calls=[{"id": step.id, "name": step.name}])
        yield from (
            _encode_frame(delta_tool_calls=[{"arguments_json": fragment}])
            for fragment in step.argument_fragments
        )

    def render_noise(self, step: Noise) -> Frames:
        match step:
            case Noise.KEEP_ALIVE:
                return [_encode_frame(message_id="bot-1")]
            case Noise.UNKNOWN_EVENT:
                return [_encode_frame(aroma="citrus")]
            case Noise.MALFORMED_FRAME:
                return [
                    connect.encode_frame(
                        pb.ChatResponse(delta_text="lost").SerializeToString()[:-1]
                    )
                ]

    def render_error(self, step: StreamError) -> Frames:
        return [_encode_error_frame(step.fault, step.message)]

    def render_end(self, stop_reason: str) -> Frames:
        yield _encode_frame(stop_reason=_STOP_REASON_VALUES.get(stop_reason, _UNKNOWN_STOP))
        if usage := self.reply.usage:
            usage_stats = pb.UsageStats(
                input_tokens=usage.input,
                output_tokens=usage.output,
                cache_write_tokens=usage.cache_write,
                cache_read_tokens=usage.cached,
            )
            yield _encode_frame(usage=usage_stats)
        yield connect.CLEAN_END
