"""Kiro: CodeWhisperer's GenerateAssistantResponse, with JSON in and an AWS eventstream out."""

from conformance.codecs import eventstream
from conformance.model.answer import Answer
from conformance.model.capabilities import Can
from conformance.model.http import Request
from conformance.model.script import Canned, Refusal, Reply
from conformance.wires.base import Wire, parse_json_body
from conformance.wires.kiro import answer, rules
from conformance.wires.kiro.reply import (
    KiroRenderer,
    convert_text_to_answer_call,
    render_error_response,
)
from conformance.wires.kiro.request import has_answer_tool, parse_prompt
from conformance.wires.upstream_request import UpstreamRequest


def get_operation(request: Request) -> str:
    """Return the operation name in the `x-amz-target` header of `request`."""
    return request.headers.get("x-amz-target", "").rpartition(".")[2]


class Kiro(Wire):
    """The Kiro wire."""

    name = "kiro"
    model = "claude-opus-5"
    url = "{provider}/kiro"
    key_prefix = "aoa"
    provisional = True
    capabilities = (
        Can.CALL_HISTORY
        | Can.CALL_IDS
        | Can.ERROR_RESULTS
        | Can.IMAGES
        | Can.RESULT_IMAGES
        | Can.EFFORT
        | Can.CREDENTIAL
        | Can.REASONING
        | Can.SIGNED_REASONING
        | Can.REDACTED_REASONING
        | Can.PARTIAL_ARGUMENTS
        | Can.LENGTH_STOP
        | Can.FILTER_STOP
        | Can.USAGE
        | Can.CACHE_USAGE
        | Can.CACHE_WRITE_USAGE
        | Can.RETRY_AFTER
        | Can.OVERFLOW_ERROR
        | Can.QUOTA_ERROR
        | Can.END_AFTER_CALLS
        | Can.EXACT_NUMBERS
    )
    stop_reasons = answer.STOP_REASONS
    rules = rules.PROFILES

    def is_inference_request(self, request: Request) -> bool:
        # AWS's services take an operation's name from a header or, in their REST form, the path.
        operation = get_operation(request) or request.path.rpartition("/")[2]
        return request.method == "POST" and operation.lower() == "generateassistantresponse"

    def parse_request(self, request: Request) -> UpstreamRequest:
        body = parse_json_body(request)
        return UpstreamRequest(request, body, parse_prompt(body), request.bearer_token)

    def render_reply(self, upstream_request: UpstreamRequest, reply: Reply) -> Canned:
        if has_answer_tool(upstream_request.body):
            reply = convert_text_to_answer_call(reply)
        return KiroRenderer(upstream_request, reply).render_stream()

    def render_rejection(self, upstream_request: UpstreamRequest, refusal: Refusal) -> Canned:
        return render_error_response(refusal)

    def parse_response(self, body: bytes) -> Answer:
        return answer.parse_response(body)

    def format_body(self, data: bytes, *, from_gateway: bool) -> str:
        if from_gateway or data[:1].isalpha() or data.startswith((b"{", b"<")):
            return super().format_body(data, from_gateway=from_gateway)
        return eventstream.format_frames(data)


WIRE = Kiro()
