"""OpenAI Chat Completions and compatible services."""

from typing import ClassVar

from conformance.clients import DIALECTS
from conformance.model.answer import Answer
from conformance.model.capabilities import Can
from conformance.model.http import Request
from conformance.model.http_stream import HttpStream
from conformance.model.script import Canned, Refusal, Reply, build_json_response
from conformance.wires.base import Wire, parse_json_body
from conformance.wires.openai_chat import vendors
from conformance.wires.openai_chat.reply import ChatRenderer
from conformance.wires.openai_chat.request import parse_prompt
from conformance.wires.openai_errors import render_error_response
from conformance.wires.upstream_request import UpstreamRequest


class OpenAIChat(Wire):
    """The Chat Completions wire."""

    name = "openai-chat"
    native_dialect = "chat"
    model = "wireproof-chat"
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
        | Can.STOP_SEQUENCES
        | Can.EFFORT
        | Can.FORCED_TOOLS
        | Can.SINGLE_CALL
        | Can.STRICT_TOOLS
        | Can.FULL_SCHEMAS
        | Can.OUTPUT_SCHEMA
        | Can.JSON_MODE
        | Can.CREDENTIAL
        | Can.REASONING
        | Can.PARTIAL_ARGUMENTS
        | Can.INTERLEAVED_CALLS
        | Can.END_AFTER_CALLS
        | Can.EXACT_NUMBERS
        | Can.LENGTH_STOP
        | Can.FILTER_STOP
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
        "stop": ("completed", None),
        "length": ("incomplete", "length"),
        "content_filter": ("incomplete", "filter"),
        "error": ("failed", None),
    }
    rules = vendors.PROFILES

    def is_inference_request(self, request: Request) -> bool:
        return request.method == "POST" and request.path.endswith("/chat/completions")

    def parse_request(self, request: Request) -> UpstreamRequest:
        body = parse_json_body(request)
        return UpstreamRequest(request, body, parse_prompt(body), request.bearer_token)

    def render_reply(self, upstream_request: UpstreamRequest, reply: Reply) -> Canned:
        return ChatRenderer(upstream_request, reply).render_response(self)

    def render_rejection(self, upstream_request: UpstreamRequest, refusal: Refusal) -> Canned:
        return render_error_response(refusal)

    def parse_response(self, body: bytes) -> Answer:
        return DIALECTS["chat"].parse_body(body)

    async def handle_auxiliary_request(self, stream: HttpStream) -> Canned | None:
        if stream.head.method == "GET" and stream.head.path.endswith("/models"):
            return build_json_response(
                {"object": "list", "data": [{"id": self.model, "object": "model"}]}
            )
        return None

    def get_rule_profile(self, host: str) -> str:
        return vendors.HOSTS.get(host, "default")


WIRE = OpenAIChat()
