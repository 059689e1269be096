"""Rendering of a reply as Chat Completions chunks or as one completion."""

import secrets
from typing import Any, ClassVar

from conformance.clients.chat.request import build_tool_call
from conformance.codecs import sse
from conformance.model.answer import Usage
from conformance.model.json_data import Json, get_path, omit_none
from conformance.model.script import (
    Frame,
    Noise,
    Reply,
    Stop,
    StreamError,
    Text,
    Thinking,
    ToolCall,
)
from conformance.wires.openai_errors import build_error_object
from conformance.wires.rendering import MALFORMED_FRAME_TEXT, Frames, JsonRenderer, corrupt_frame
from conformance.wires.search import build_chat_annotations
from conformance.wires.upstream_request import UpstreamRequest


def build_chunk(delta: Json, finish_reason: str | None = None, **extra: Any) -> Frame:
    """Build a raw chunk with one choice of `delta`, its `finish_reason` and `extra` fields."""
    return Frame(
        {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}], **extra}
    )


def build_usage(usage: Usage) -> Json:
    """Serialize `usage` as a Chat Completions usage object."""
    return {
        "prompt_tokens": usage.input,
        "completion_tokens": usage.output,
        "total_tokens": usage.input + usage.output,
        "prompt_tokens_details": {"cached_tokens": usage.cached},
        "completion_tokens_details": {"reasoning_tokens": usage.reasoning},
    }


class ChatRenderer(JsonRenderer):
    """The renderer of the Chat Completions wire."""

    content_type = sse.CONTENT_TYPE
    stop_reasons: ClassVar = {
        Stop.END: "stop",
        Stop.LENGTH: "length",
        Stop.FILTER: "content_filter",
    }
    tool_stop_reason = "tool_calls"

    def __init__(self, upstream_request: UpstreamRequest, reply: Reply) -> None:
        super().__init__(upstream_request, reply)
        self._call_count = 0
        self._common_fields = {
            "id": f"chatcmpl-{secrets.token_hex(8)}",
            "object": "chat.completion.chunk",
            "created": 1_800_000_000,
            "model": upstream_request.prompt.model,
        }

    def render_frame(self, step: Frame) -> bytes:
        common_fields = self._common_fields if "choices" in step.payload else {}
        return sse.encode_event(common_fields | step.payload, step.name)

    def _encode_delta(self, **delta: Any) -> bytes:
        return self.render_frame(build_chunk(delta))

    def render_start(self) -> Frames:
        return [self._encode_delta(role="assistant", content="")]

    def render_text(self, step: Text) -> Frames:
        return [self._encode_delta(content=delta) for delta in step.deltas]

    def render_thinking(self, step: Thinking) -> Frames:
        return [self._encode_delta(reasoning_content=delta) for delta in step.deltas]

    def render_call(self, step: ToolCall) -> Frames:
        index, self._call_count = self._call_count, self._call_count + 1
        yield self._encode_delta(
            tool_calls=[{"index": index, **build_tool_call(step.id, step.name, "")}]
        )
        for fragment in step.argument_fragments:
            yield self._encode_delta(
                tool_calls=[{"index": index, "function": {"arguments": fragment}}]
            )

    def render_noise(self, step: Noise) -> Frames:
        match step:
            case Noise.KEEP_ALIVE:
                return [b": still working\n\n"]
            case Noise.UNKNOWN_EVENT:
                return [
                    self.render_frame(build_chunk({"aroma": {"note": "citrus"}}, weather="fair"))
                ]
            case Noise.MALFORMED_FRAME:
                return [corrupt_frame(self._encode_delta(content=MALFORMED_FRAME_TEXT))]

    def render_error(self, step: StreamError) -> Frames:
        return [sse.encode_event({"error": build_error_object(step.fault, step.message)})]

    def render_end(self, stop_reason: str) -> Frames:
        if annotations := build_chat_annotations(self.reply):
            yield self._encode_delta(annotations=annotations)
        yield self.render_frame(build_chunk({}, stop_reason))
        # As with OpenAI, a stream includes usage only if the request enables it.
        if self.reply.usage and get_path(
            self.upstream_request.body, "stream_options", "include_usage"
        ):
            yield self.render_frame(Frame({"choices": [], "usage": build_usage(self.reply.usage)}))
        yield sse.DONE

    def render_document(self, stop_reason: str) -> Json:
        steps = self.collect_output_steps()
        calls = [
            build_tool_call(step.id, step.name, step.arguments_text)
            for step in steps
            if isinstance(step, ToolCall)
        ]
        text = "".join(step.text for step in steps if isinstance(step, Text))
        reasoning = "".join(step.text for step in steps if isinstance(step, Thinking))
        optional_fields = omit_none(
            reasoning_content=reasoning or None,
            tool_calls=calls or None,
            annotations=build_chat_annotations(self.reply) or None,
        )
        message = {
            "role": "assistant",
            "content": None if calls and not text else text,
            **optional_fields,
        }
        return self._common_fields | omit_none(
            object="chat.completion",
            choices=[{"index": 0, "message": message, "finish_reason": stop_reason}],
            usage=self.reply.usage and build_usage(self.reply.usage),
        )
