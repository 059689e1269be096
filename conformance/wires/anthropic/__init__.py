"""Anthropic Messages."""

from typing import ClassVar

from conformance.clients import DIALECTS
from conformance.model.answer import Answer
from conformance.model.capabilities import Can
from conformance.model.http import Request
from conformance.model.script import Canned, Refusal, Reply
from conformance.wires.anthropic import rules
from conformance.wires.anthropic.binding import record_prefix
from conformance.wires.anthropic.reply import MessagesRenderer, render_error_response
from conformance.wires.anthropic.request import parse_prompt
from conformance.wires.base import Wire, parse_json_body
from conformance.wires.upstream_request import UpstreamRequest


class Anthropic(Wire):
    """The Anthropic Messages wire."""

    name = "anthropic"
    native_dialect = "messages"
    token_count_suffix = "/messages/count_tokens"
    model = "claude-sonnet-4-5"
    key_prefix = "sk-ant-api03-"
    capabilities = (
        Can.SYSTEM_ROLE
        | Can.CALL_HISTORY
        | Can.CALL_IDS
        | Can.ERROR_RESULTS
        | Can.IMAGES
        | Can.RESULT_IMAGES
        | Can.REMOTE_IMAGES
        | Can.DOCUMENTS
        | Can.SAMPLING
        | Can.OWN_SAMPLING
        | Can.TOKEN_LIMIT
        | Can.STOP_SEQUENCES
        | Can.EFFORT
        | Can.FORCED_TOOLS
        | Can.SINGLE_CALL
        | Can.STRICT_TOOLS
        | Can.FULL_SCHEMAS
        | Can.OUTPUT_SCHEMA
        | Can.CREDENTIAL
        | Can.REASONING
        | Can.SIGNED_REASONING
        | Can.REDACTED_REASONING
        | Can.PARTIAL_ARGUMENTS
        | Can.TERMINAL_RECORD
        | Can.END_AFTER_CALLS
        | Can.EXACT_NUMBERS
        | Can.LENGTH_STOP
        | Can.FILTER_STOP
        | Can.WEB_SEARCH
        | Can.CITATIONS
        | Can.USAGE
        | Can.CACHE_USAGE
        | Can.CACHE_WRITE_USAGE
        | Can.KEEP_ALIVE
        | Can.TEXT_FRAMING
        | Can.PUBLIC_ERRORS
        | Can.RETRY_AFTER
        | Can.QUOTA_ERROR
        | Can.OVERFLOW_ERROR
    )
    stop_reasons: ClassVar = {
        "end_turn": ("completed", None),
        "stop_sequence": ("completed", None),
        "max_tokens": ("incomplete", "length"),
        "model_context_window_exceeded": ("incomplete", None),
        "pause_turn": ("incomplete", None),
        "refusal": ("incomplete", "filter"),
    }
    rules = rules.PROFILES

    def is_inference_request(self, request: Request) -> bool:
        return request.method == "POST" and request.path.endswith("/messages")

    def parse_request(self, request: Request) -> UpstreamRequest:
        body = parse_json_body(request)
        key = request.headers.get("x-api-key") or request.bearer_token
        return UpstreamRequest(request, body, parse_prompt(body), key)

    def render_reply(self, upstream_request: UpstreamRequest, reply: Reply) -> Canned:
        record_prefix(upstream_request, reply)
        return MessagesRenderer(upstream_request, reply).render_response(self)

    def render_rejection(self, upstream_request: UpstreamRequest, refusal: Refusal) -> Canned:
        return render_error_response(refusal)

    def parse_response(self, body: bytes) -> Answer:
        return DIALECTS["messages"].parse_body(body)


WIRE = Anthropic()
