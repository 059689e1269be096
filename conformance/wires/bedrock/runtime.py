"""The paths, errors and eventstream frames that both Bedrock wires use."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress

from conformance.codecs import eventstream
from conformance.model.http import Request
from conformance.model.json_data import (
    Json,
    as_object,
    as_string,
    encode_json,
    get_path,
    parse_json,
)
from conformance.model.script import Canned, Fault, Refusal, StreamError, build_json_response
from conformance.wires.base import Wire
from conformance.wires.upstream_request import UpstreamRequest

# A model id may be an ARN, which contains slashes.
_MODEL_PATH_PATTERN = re.compile(r"/model/(.+)/([a-z-]+)$")
_ERRORS = {
    Fault.INVALID: (400, "ValidationException"),
    Fault.CONTEXT_OVERFLOW: (400, "ValidationException"),
    Fault.UNAUTHENTICATED: (401, "UnauthorizedException"),
    Fault.FORBIDDEN: (403, "AccessDeniedException"),
    Fault.NOT_FOUND: (404, "ResourceNotFoundException"),
    Fault.RATE_LIMITED: (429, "ThrottlingException"),
    Fault.QUOTA_SPENT: (429, "ThrottlingException"),
    Fault.SERVER_ERROR: (500, "InternalServerException"),
    Fault.OVERLOADED: (503, "ServiceUnavailableException"),
}
_OVERFLOW_MESSAGE = "Input is too long for requested model."
# The service pads each event with a member `p` of varying length.
_PADDING = "abcdefghijklmnopqrstuvwxyzABCDEFGH"


def parse_path(request: Request) -> tuple[str, str]:
    """Return the model id and the operation in the path of `request`, or empty strings."""
    match = _MODEL_PATH_PATTERN.search(request.path)
    return (match[1], match[2]) if match else ("", "")


def encode_event(event_type: str, payload: Json | bytes) -> bytes:
    """Encode the event `event_type`. A `payload` of bytes is sent unchanged."""
    headers = {
        ":event-type": event_type,
        ":content-type": "application/json",
        ":message-type": "event",
    }
    data = payload if isinstance(payload, bytes) else encode_json(payload | {"p": _PADDING})
    return eventstream.encode_frame(headers, data)


def encode_exception(exception_type: str, message: str) -> bytes:
    """Encode the in-stream exception `exception_type` with `message`."""
    headers = {
        ":exception-type": exception_type,
        ":content-type": "application/json",
        ":message-type": "exception",
    }
    return eventstream.encode_frame(headers, encode_json({"message": message}))


def encode_stream_error(step: StreamError) -> bytes:
    """Encode `step` as an exception, whose name starts in lower case inside a stream."""
    name = _ERRORS[step.fault][1]
    return encode_exception(name[0].lower() + name[1:], _get_message(step))


def parse_events(body: bytes) -> Iterator[tuple[str, Json]]:
    """Yield the type and payload of each complete frame in `body`. An exception is "error".

    Parsing stops at a corrupt frame or an invalid payload, so that the response is truncated.
    """
    with suppress(ValueError, RecursionError):
        for headers, payload in eventstream.parse_frames(body):
            yield headers.get(":event-type", "error"), as_object(json.loads(payload))


def decode_blob(value: object) -> bytes:
    """Return the bytes of the base64 `value`, or empty bytes if it is invalid."""
    with suppress(ValueError):
        return base64.b64decode(as_string(value))
    return b""


def is_eventstream(body: bytes) -> bool:
    """Return whether `body` starts with the length of a frame under 16 MiB."""
    return body.startswith(b"\0")


def _get_message(error: Refusal | StreamError) -> str:
    return _OVERFLOW_MESSAGE if error.fault is Fault.CONTEXT_OVERFLOW else error.message


class BedrockWire(Wire):
    """The base of the Bedrock wires."""

    model = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"
    key_prefix = "ABSK"
    token_count_suffix = "/count-tokens"
    operations: tuple[str, str]  # the last path segment of non-streaming and streaming requests

    def is_inference_request(self, request: Request) -> bool:
        return request.method == "POST" and parse_path(request)[1] in self.operations

    def render_token_count(self, token_count: int) -> Canned:
        return build_json_response({"inputTokens": token_count})

    def render_rejection(self, upstream_request: UpstreamRequest, refusal: Refusal) -> Canned:
        status, name = _ERRORS[refusal.fault]
        headers = {"x-amzn-errortype": name, **refusal.headers}
        return build_json_response({"message": _get_message(refusal)}, status, headers)

    def unwrap_body(self, body: bytes) -> bytes:
        # CountTokens accepts an InvokeModel body for a model on either wire.
        return decode_blob(get_path(parse_json(body), "input", "invokeModel", "body")) or body

    def format_body(self, data: bytes, *, from_gateway: bool) -> str:
        if is_eventstream(data):
            return eventstream.format_frames(data)
        return super().format_body(data, from_gateway=from_gateway)
