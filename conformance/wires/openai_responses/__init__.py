"""OpenAI Responses."""

from typing import ClassVar

from conformance.clients import DIALECTS
from conformance.model.answer import Answer
from conformance.model.capabilities import Can
from conformance.model.http import Request
from conformance.model.script import Canned, Refusal, Reply, build_json_response
from conformance.wires.base import Wire, parse_json_body
from conformance.wires.openai_errors import render_error_response
from conformance.wires.openai_responses import rules
from conformance.wires.openai_responses.reply import ResponsesRenderer
from conformance.wires.openai_responses.request import parse_prompt
from conformance.wires.upstream_request import UpstreamRequest


class OpenAIResponses(Wire):
    """The OpenAI Responses wire."""

    name = "openai-responses"
    native_dialect = "responses"
    token_count_suffix: ClassVar[str | None] = "/responses/input_tokens"
    model = "wireproof-model"
    url = "{provider}/v1"
    capabilities = (
        Can.SYSTEM_ROLE
        | Can.CALL_HISTORY
        | Can.CALL_IDS
        | Can.IMAGES
        | Can.RESULT_IMAGES
        | Can.REMOTE_IMAGES
        | Can.DOCUMENTS
        | Can.SAMPLING
        | Can.OWN_SAMPLING
        | Can.TOKEN_LIMIT
        | Can.EFFORT
        | Can.FORCED_TOOLS
        | Can.SINGLE_CALL
        | Can.STRICT_TOOLS
        | Can.FULL_SCHEMAS
        | Can.OUTPUT_SCHEMA
        | Can.JSON_MODE
        | Can.CREDENTIAL
        | Can.REASONING
        | Can.SIGNED_REASONING
        | Can.REDACTED_REASONING
        | Can.PARTIAL_ARGUMENTS
        | Can.INTERLEAVED_CALLS
        | Can.TERMINAL_RECORD
        | Can.END_AFTER_CALLS
        | Can.EXACT_NUMBERS
        | Can.LENGTH_STOP
        | Can.FILTER_STOP
        | Can.WEB_SEARCH
        | Can.CITATIONS
        | Can.USAGE
        | Can.CACHE_USAGE
        | Can.REASONING_USAGE
        | Can.KEEP_ALIVE
        | Can.TEXT_FRAMING
        | Can.PUBLIC_ERRORS
        | Can.RETRY_AFTER
        | Can.QUOTA_ERROR
        | Can.OVERFLOW_ERROR
    )
    stop_reasons: ClassVar = {
        "completed": ("completed", None),
        "incomplete:max_output_tokens": ("incomplete", "length"),
        "incomplete:content_filter": ("incomplete", "filter"),
        "failed": ("failed", None),
    }
    rules = rules.PROFILES

    def is_inference_request(self, request: Request) -> bool:
        return request.method == "POST" and request.path.endswith("/responses")

    def parse_request(self, request: Request) -> UpstreamRequest:
        body = parse_json_body(request)
        return UpstreamRequest(request, body, parse_prompt(body), self.get_api_key(request))

    def get_api_key(self, request: Request) -> str | None:
        """Return the API key in `request`."""
        return request.bearer_token

    def render_reply(self, upstream_request: UpstreamRequest, reply: Reply) -> Canned:
        return ResponsesRenderer(upstream_request, reply).render_response(self)

    def render_rejection(self, upstream_request: UpstreamRequest, refusal: Refusal) -> Canned:
        return render_error_response(refusal)

    def render_token_count(self, token_count: int) -> Canned:
        return build_json_response({"object": "response.input_tokens", "input_tokens": token_count})

    def parse_response(self, body: bytes) -> Answer:
        return DIALECTS["responses"].parse_body(body)

    def get_rule_profile(self, host: str) -> str:
        return rules.VENDOR_HOSTS.get(host, "default")


WIRE = OpenAIResponses()
