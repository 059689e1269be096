"""Anthropic Messages on Vertex AI: `rawPredict` and `streamRawPredict`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from conformance.model import cloud_sources
from conformance.model.capabilities import Can
from conformance.model.http import Request
from conformance.model.http_stream import HttpStream
from conformance.model.script import Canned, Fault, Refusal, build_json_response
from conformance.wires.anthropic import Anthropic
from conformance.wires.anthropic.request import parse_prompt
from conformance.wires.base import parse_json_body
from conformance.wires.google.reply import render_error_response
from conformance.wires.rules import define_rule
from conformance.wires.upstream_request import UpstreamRequest

_MODEL_PATH_PATTERN = re.compile(
    r"/publishers/anthropic/models/([^/]+):(?:rawPredict|streamRawPredict)$"
)
# For a gateway that accepts only OAuth credentials: the last segment becomes the access token.
_TOKEN_PATH_PATTERN = re.compile(r"/oauth/access-tokens/([^/]+)$")
_TOKEN_TYPE = "urn:ietf:params:oauth:token-type:access_token"
# Google's front end returns these errors. The others come from the model, in Anthropic's format.
_PLATFORM_FAULTS = (Fault.UNAUTHENTICATED, Fault.FORBIDDEN, Fault.NOT_FOUND, Fault.RATE_LIMITED)


@define_rule("VA1", source=cloud_sources.VERTEX_MESSAGES)
def check_body_version(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The body has `anthropic_version`."""
    if not upstream_request.body.get("anthropic_version"):
        yield "`anthropic_version` is absent"


@define_rule("VA2", source=cloud_sources.VERTEX_MESSAGES)
def check_body_model(upstream_request: UpstreamRequest) -> Iterator[str]:
    """The model is in the path, and not in the body."""
    if "model" in parse_json_body(upstream_request.request):
        yield "model: Extra inputs are not permitted"


class VertexAnthropic(Anthropic):
    """The Messages wire on Vertex AI."""

    name = "vertex-anthropic"
    wrapped_wire = "anthropic"
    token_count_suffix = "/count-tokens:rawPredict"
    model = "claude-sonnet-4-5@20250929"
    url = "{provider}/v1/projects/wireproof/locations/us-east5"
    key_prefix = "ya29."
    capabilities = Anthropic.capabilities & ~(Can.REMOTE_IMAGES | Can.QUOTA_ERROR | Can.RETRY_AFTER)
    rules: ClassVar = {
        "default": (check_body_version, check_body_model, *Anthropic.rules["default"])
    }

    def is_inference_request(self, request: Request) -> bool:
        is_model_request = request.method == "POST" and bool(
            _MODEL_PATH_PATTERN.search(request.path)
        )
        return is_model_request and not self.is_token_count_request(request)

    def parse_request(self, request: Request) -> UpstreamRequest:
        match = _MODEL_PATH_PATTERN.search(request.path)
        body = parse_json_body(request) | {"model": match and match[1]}
        return UpstreamRequest(request, body, parse_prompt(body), request.bearer_token)

    def render_rejection(self, upstream_request: UpstreamRequest, refusal: Refusal) -> Canned:
        if refusal.fault not in _PLATFORM_FAULTS:
            return super().render_rejection(upstream_request, refusal)
        response = render_error_response(refusal)
        if upstream_request.request.path.endswith(":streamRawPredict"):
            return replace(response, steps=[b"[%b]" % response.body])
        return response

    async def handle_auxiliary_request(self, stream: HttpStream) -> Canned | None:
        if match := _TOKEN_PATH_PATTERN.search(stream.head.path):
            grant = {"access_token": match[1], "token_type": "Bearer", "expires_in": 3600}
            return build_json_response(grant | {"issued_token_type": _TOKEN_TYPE})
        return None


WIRE = VertexAnthropic()
