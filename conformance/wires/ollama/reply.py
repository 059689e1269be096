"""Rendering of a reply as Ollama's NDJSON records, or as one record."""

from typing import Any, ClassVar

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
from conformance.wires.rendering import MALFORMED_FRAME_TEXT, Frames, JsonRenderer, corrupt_frame
from conformance.wires.upstream_request import UpstreamRequest

# An error has only a message. These are Ollama Cloud's messages.
_ERROR_PREFIXES = {
    Fault.CONTEXT_OVERFLOW: "prompt too long; exceeded max context length by 4096 tokens. ",
    Fault.QUOTA_SPENT: "you have reached your weekly usage limit, upgrade for higher limits. ",
}


def build_record(done_reason: str | None = None, **message: Any) -> Frame:
    """Return a raw record with the fields `message`. A `done_reason` makes it the last one."""
    message_fields = {"role": "assistant", "content": "", **message}
    return Frame(
        omit_none(message=message_fields, done=done_reason is not None, done_reason=done_reason)
    )


def build_model_details(context_window: int, *capabilities: str) -> Json:
    """Return the `/api/show` body for a model with `context_window` and `capabilities`."""
    return {
        "template": "{{ .System }}{{ .Tools }}{{ .Prompt }}",
        "model_info": {"general.architecture": "llama", "llama.context_length": context_window},
        "capabilities": ["completion", *capabilities],
    }


def _build_error_body(fault: Fault, message: str) -> Json:
    return {"error": _ERROR_PREFIXES.get(fault, "") + message}


def render_error_response(refusal: Refusal) -> Canned:
    """Return the HTTP error response for `refusal`."""
    body = _build_error_body(refusal.fault, refusal.message)
    return build_json_response(body, DEFAULT_STATUS[refusal.fault], refusal.headers)


class OllamaRenderer(JsonRenderer):
    """The renderer of the native Ollama wire."""

    content_type = "application/x-ndjson"
    stop_reasons: ClassVar = {Stop.END: "stop", Stop.LENGTH: "length"}
    tool_stop_reason = "stop"

    def __init__(self, upstream_request: UpstreamRequest, reply: Reply) -> None:
        super().__init__(upstream_request, reply)
        self._call_count = 0
        self._common_fields = {
            "model": upstream_request.prompt.model,
            "created_at": "2027-01-15T08:00:00.000000Z",
        }

    def render_frame(self, step: Frame) -> bytes:
        common_fields = {} if "error" in step.payload else self._common_fields
        return encode_json(common_fields | step.payload) + b"\n"

    def render_text(self, step: Text) -> Frames:
        return [self.render_frame(build_record(content=delta)) for delta in step.deltas]

    def render_thinking(self, step: Thinking) -> Frames:
        return [self.render_frame(build_record(thinking=delta)) for delta in step.deltas]

    def render_call(self, step: ToolCall) -> Frames:
        """Render `step`. A call is sent in one record, so a truncated call is omitted."""
        return (
            []
            if step.truncated
            else [self.render_frame(build_record(tool_calls=[self._build_call(step)]))]
        )

    def _build_call(self, call: ToolCall) -> Json:
        index, self._call_count = self._call_count, self._call_count + 1
        arguments = parse_arguments(call.arguments_text or "{}")
        function = {"index": index, "name": call.name, "arguments": arguments}
        return omit_none(id=call.id or None, function=function)

    def render_noise(self, step: Noise) -> Frames:
        match step:
            case Noise.KEEP_ALIVE:
                return [self.render_frame(build_record())]
            case Noise.UNKNOWN_EVENT:
                return [self.render_frame(build_record(aroma={"note": "citrus"}))]
            case Noise.MALFORMED_FRAME:
                return [
                    corrupt_frame(self.render_frame(build_record(content=MALFORMED_FRAME_TEXT)))
                ]

    def render_error(self, step: StreamError) -> Frames:
        return [self.render_frame(Frame(_build_error_body(step.fault, step.message)))]

    def _build_final_record(self, stop_reason: str, **message: Any) -> Json:
        usage = self.reply.usage
        counts = {"prompt_eval_count": usage.input, "eval_count": usage.output} if usage else {}
        return {**self._common_fields, **build_record(stop_reason, **message).payload, **counts}

    def render_end(self, stop_reason: str) -> Frames:
        return [self.render_frame(Frame(self._build_final_record(stop_reason)))]

    def render_document(self, stop_reason: str) -> Json:
        steps = self.collect_output_steps()
        calls = [
            self._build_call(step)
            for step in steps
            if isinstance(step, ToolCall) and not step.truncated
        ]
        text = "".join(step.text for step in steps if isinstance(step, Text))
        thinking = "".join(step.text for step in steps if isinstance(step, Thinking))
        optional_fields = omit_none(thinking=thinking or None, tool_calls=calls or None)
        return self._build_final_record(stop_reason, content=text, **optional_fields)
