"""Bedrock's Converse and ConverseStream."""

from dataclasses import replace

from conformance.model.answer import Answer
from conformance.model.capabilities import Can
from conformance.model.http import Request
from conformance.model.script import Canned, Reply
from conformance.wires.anthropic.request import parse_prompt
from conformance.wires.base import parse_json_body
from conformance.wires.bedrock.converse import answer, rules
from conformance.wires.bedrock.converse.reply import ConverseRenderer
from conformance.wires.bedrock.converse.request import convert_to_messages
from conformance.wires.bedrock.runtime import BedrockWire, parse_path
from conformance.wires.upstream_request import UpstreamRequest


class BedrockConverse(BedrockWire):
    """The Converse wire."""

    name = "bedrock-converse"
    operations = ("converse", "converse-stream")
    capabilities = (
        Can.SYSTEM_ROLE
        | Can.CALL_HISTORY
        | Can.CALL_IDS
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
        | Can.USAGE
        | Can.CACHE_USAGE
        | Can.CACHE_WRITE_USAGE
        | Can.PUBLIC_ERRORS
        | Can.OVERFLOW_ERROR
    )
    stop_reasons = answer.STOP_REASONS
    rules = rules.PROFILES

    def parse_request(self, request: Request) -> UpstreamRequest:
        model, operation = parse_path(request)
        body = parse_json_body(request)
        prompt = parse_prompt(convert_to_messages(body, model))
        prompt = replace(prompt, stream=operation == "converse-stream")
        return UpstreamRequest(request, body, prompt, request.bearer_token)

    def render_reply(self, upstream_request: UpstreamRequest, reply: Reply) -> Canned:
        return ConverseRenderer(upstream_request, reply).render_response(self)

    def parse_response(self, body: bytes) -> Answer:
        return answer.parse_response(body)


WIRE = BedrockConverse()
