"""Gemini's `generateContent`, as AI Studio, Vertex AI and Cloud Code Assist serve it."""

from conformance.clients.gemini.answer import STOP_REASONS
from conformance.model.answer import Answer
from conformance.model.capabilities import Can
from conformance.model.http import Request
from conformance.model.script import Canned, Refusal, Reply, build_json_response
from conformance.wires.base import Wire
from conformance.wires.google import answer, rules
from conformance.wires.google.reply import GeminiRenderer, render_error_response
from conformance.wires.google.request import NON_STREAMING_SUFFIX, STREAMING_SUFFIX, parse_request
from conformance.wires.upstream_request import UpstreamRequest


class Google(Wire):
    """The Gemini wire."""

    name = "google"
    native_dialect = "gemini"
    unsigned_call_rule = "GE1"
    token_count_suffix = ":countTokens"
    # Only Gemini 3 and later require signatures to be replayed.
    model = "gemini-3.5-flash"
    key_prefix = "AIza"
    capabilities = (
        Can.SYSTEM_ROLE
        | Can.CALL_HISTORY
        | Can.ERROR_RESULTS
        | Can.IMAGES
        | Can.RESULT_IMAGES
        | Can.DOCUMENTS
        | Can.SAMPLING
        | Can.OWN_SAMPLING
        | Can.TOKEN_LIMIT
        | Can.STOP_SEQUENCES
        | Can.EFFORT
        | Can.FORCED_TOOLS
        | Can.OUTPUT_SCHEMA
        | Can.JSON_MODE
        | Can.CREDENTIAL
        | Can.REASONING
        | Can.SIGNED_CALLS
        | Can.END_AFTER_CALLS
        | Can.TERMINAL_RECORD
        | Can.LENGTH_STOP
        | Can.FILTER_STOP
        | Can.WEB_SEARCH
        | Can.CITATIONS
        | Can.USAGE
        | Can.CACHE_USAGE
        | Can.REASONING_USAGE
        | Can.TEXT_FRAMING
        | Can.PUBLIC_ERRORS
        | Can.RETRY_AFTER
        | Can.OVERFLOW_ERROR
    )
    stop_reasons = STOP_REASONS
    rules = rules.PROFILES

    def is_inference_request(self, request: Request) -> bool:
        return request.method == "POST" and request.path.endswith(
            (STREAMING_SUFFIX, NON_STREAMING_SUFFIX)
        )

    def parse_request(self, request: Request) -> UpstreamRequest:
        return parse_request(request)

    def render_reply(self, upstream_request: UpstreamRequest, reply: Reply) -> Canned:
        return GeminiRenderer(upstream_request, reply).render_response(self)

    def render_rejection(self, upstream_request: UpstreamRequest, refusal: Refusal) -> Canned:
        return render_error_response(refusal)

    def render_token_count(self, token_count: int) -> Canned:
        return build_json_response({"totalTokens": token_count})

    def parse_response(self, body: bytes) -> Answer:
        return answer.parse_response(body)


WIRE = Google()
