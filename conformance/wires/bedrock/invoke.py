"""Anthropic Messages on Bedrock: InvokeModel and InvokeModelWithResponseStream."""

import base64
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import ClassVar

from conformance.clients import DIALECTS
from conformance.codecs import eventstream, sse
from conformance.model import cloud_sources
from conformance.model.answer import Answer
from conformance.model.capabilities import Can
from conformance.model.http import Request
from conformance.model.json_data import as_list, as_string, encode_json, get_path, parse_json
from conformance.model.script import Canned, Frame, Noise, Reply, StreamError, Text
from conformance.wires.anthropic import Anthropic
from conformance.wires.anthropic.binding import record_prefix
from conformance.wires.anthropic.reply import MessagesRenderer
from conformance.wires.anthropic.request import parse_prompt
from conformance.wires.base import parse_json_body
from conformance.wires.bedrock import runtime
from conformance.wires.bedrock.sigv4 import check_signature
from conformance.wires.rendering import MALFORMED_FRAME_TEXT, Frames, corrupt_frame
from conformance.wires.rules import define_rule
from conformance.wires.upstream_request import UpstreamRequest


@define_rule("BA1", source=cloud_sources.BEDROCK_MESSAGES)
def check_body_version(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The body has `anthropic_version`, and `anthropic_beta` is a list."""
    body = upstream_request.body
    if not body.get("anthropic_version"):  # current SDKs send other values than the documented one
        yield "anthropic_version is absent"
    if not isinstance(body.get("anthropic_beta", []), list):
        yield f"anthropic_beta is {body['anthropic_beta']!r}"


@define_rule("BA2", source=(cloud_sources.BEDROCK_STREAM_FIELD, cloud_sources.BEDROCK_MESSAGES))
def check_path_fields(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The body has neither `model` nor `stream`, which the path specifies."""
    body = parse_json_body(upstream_request.request)
    return (f"extraneous key [{name}]" for name in ("model", "stream") if name in body)


def _encode_sse_event(data: bytes) -> bytes:
    """Return the event `data`, which may be malformed, as Anthropic's API would frame it."""
    event_type = as_string(get_path(parse_json(data), "type"))
    return b"event: %b\ndata: %b\n\n" % (event_type.encode(errors="replace"), data)


class InvokeRenderer(MessagesRenderer):
    """Renders each Messages event as base64 inside an eventstream `chunk`."""

    content_type = eventstream.CONTENT_TYPE

    def render_frame(self, step: Frame) -> bytes:
        data = encode_json(step.payload)
        if get_path(step.payload, "delta", "text") == MALFORMED_FRAME_TEXT:
            data = corrupt_frame(data)
        return runtime.encode_event("chunk", {"bytes": base64.b64encode(data).decode()})

    def render_noise(self, step: Noise) -> Frames:
        if step is Noise.MALFORMED_FRAME:
            return self.render_text(Text(MALFORMED_FRAME_TEXT))
        return super().render_noise(step)

    def render_error(self, step: StreamError) -> Frames:
        return [runtime.encode_stream_error(step)]

    def _render_truncated_frame(self) -> Frames:
        *frames, last_frame = self.render_text(Text("and the rest of this frame never comes"))
        assert isinstance(last_frame, bytes)
        return [*frames, last_frame[: len(last_frame) // 2]]


class BedrockAnthropic(runtime.BedrockWire, Anthropic):
    """The Messages wire on Bedrock."""

    name = "bedrock-anthropic"
    wrapped_wire = "anthropic"
    operations = ("invoke", "invoke-with-response-stream")
    capabilities = Anthropic.capabilities & ~(
        Can.REMOTE_IMAGES
        | Can.WEB_SEARCH
        | Can.CITATIONS
        | Can.TEXT_FRAMING
        | Can.QUOTA_ERROR
        | Can.RETRY_AFTER
    )
    # Only a server tool pauses a turn, and InvokeModel has none.
    stop_reasons: ClassVar = {
        reason: outcome
        for reason, outcome in Anthropic.stop_reasons.items()
        if reason != "pause_turn"
    }
    rules: ClassVar = {
        "default": (check_body_version, check_path_fields, *Anthropic.rules["default"])
    }

    def parse_request(self, request: Request) -> UpstreamRequest:
        """Parse `request` as a Messages request, with the beta flags of its body in the header."""
        model, operation = runtime.parse_path(request)
        body = parse_json_body(request) | {"model": model, "stream": operation != "invoke"}
        upstream_request = UpstreamRequest(request, body, parse_prompt(body), request.bearer_token)
        headers = dict(request.headers)
        headers.pop("anthropic-beta", None)
        if betas := as_list(body.get("anthropic_beta")):
            headers["anthropic-beta"] = ",".join(map(as_string, betas))
        return replace(
            upstream_request,
            request=replace(request, headers=headers),
            violations=check_signature.find_violations(upstream_request),
        )

    def render_reply(self, upstream_request: UpstreamRequest, reply: Reply) -> Canned:
        record_prefix(upstream_request, reply)
        return InvokeRenderer(upstream_request, reply).render_response(self)

    def unwrap_body(self, body: bytes) -> bytes:
        if not runtime.is_eventstream(body):
            return super().unwrap_body(body)
        return b"".join(
            _encode_sse_event(runtime.decode_blob(payload.get("bytes")))
            if event_type == "chunk"
            else sse.encode_event({"type": event_type, "error": payload}, event_type)
            for event_type, payload in runtime.parse_events(body)
        )

    def parse_response(self, body: bytes) -> Answer:
        if not runtime.is_eventstream(body):
            return super().parse_response(body)
        # An event that is not a JSON object truncates the response.
        events = takewhile(lambda event: event.body, sse.parse_events(self.unwrap_body(body)))
        return DIALECTS["messages"].parse_stream(list(events))

    def format_body(self, data: bytes, *, from_gateway: bool) -> str:
        return self.unwrap_body(data).decode(errors="replace") or super().format_body(
            data, from_gateway=from_gateway
        )


WIRE = BedrockAnthropic()
