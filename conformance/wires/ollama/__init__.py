"""The wire of Ollama's native `/api/chat`."""

from conformance.model.answer import Answer
from conformance.model.capabilities import Can
from conformance.model.http import Request
from conformance.model.http_stream import HttpStream
from conformance.model.script import Canned, Refusal, Reply, build_json_response
from conformance.wires.base import Wire, parse_json_body
from conformance.wires.ollama import answer, rules
from conformance.wires.ollama.context import MODEL_CONTEXT_LENGTH
from conformance.wires.ollama.reply import (
    OllamaRenderer,
    build_model_details,
    render_error_response,
)
from conformance.wires.ollama.request import parse_prompt
from conformance.wires.upstream_request import UpstreamRequest


class Ollama(Wire):
    """The native Ollama wire."""

    name = "ollama-native"
    model = "wireproof-local"
    capabilities = (
        Can.SYSTEM_ROLE
        | Can.CALL_HISTORY
        | Can.IMAGES
        | Can.RESULT_IMAGES
        | Can.SAMPLING
        | Can.OWN_SAMPLING
        | Can.TOKEN_LIMIT
        | Can.STOP_SEQUENCES
        | Can.EFFORT
        | Can.FULL_SCHEMAS
        | Can.OUTPUT_SCHEMA
        | Can.JSON_MODE
        | Can.REASONING
        | Can.END_AFTER_CALLS
        | Can.EXACT_NUMBERS
        | Can.TERMINAL_RECORD
        | Can.LENGTH_STOP
        | Can.USAGE
        | Can.TEXT_FRAMING
        | Can.PUBLIC_ERRORS
        | Can.RETRY_AFTER
        | Can.OVERFLOW_ERROR
        | Can.QUOTA_ERROR
    )
    stop_reasons = answer.STOP_REASONS
    rules = rules.PROFILES

    def is_inference_request(self, request: Request) -> bool:
        return request.method == "POST" and request.path.endswith("/api/chat")

    def parse_request(self, request: Request) -> UpstreamRequest:
        body = parse_json_body(request)
        return UpstreamRequest(request, body, parse_prompt(body), request.bearer_token)

    def render_reply(self, upstream_request: UpstreamRequest, reply: Reply) -> Canned:
        return OllamaRenderer(upstream_request, reply).render_response(self)

    def render_rejection(self, upstream_request: UpstreamRequest, refusal: Refusal) -> Canned:
        return render_error_response(refusal)

    def parse_response(self, body: bytes) -> Answer:
        return answer.parse_response(body)

    def format_body(self, data: bytes, *, from_gateway: bool) -> str:
        text = super().format_body(data, from_gateway=from_gateway)
        return text if from_gateway else text.replace("\n", "\n\n")

    async def handle_auxiliary_request(self, stream: HttpStream) -> Canned | None:
        if stream.head.path.endswith("/api/tags"):
            return build_json_response({"models": [{"name": self.model, "model": self.model}]})
        if stream.head.path.endswith("/api/show"):
            return build_json_response(
                build_model_details(MODEL_CONTEXT_LENGTH, "tools", "thinking", "vision")
            )
        return None


WIRE = Ollama()
