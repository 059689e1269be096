"""Devin: GetChatMessage, a Connect stream of protobuf messages."""

from conformance.codecs import connect
from conformance.model.answer import Answer
from conformance.model.capabilities import Can
from conformance.model.http import Request
from conformance.model.http_stream import HttpStream
from conformance.model.script import Canned, Refusal, Reply
from conformance.wires.base import Wire
from conformance.wires.devin import account, answer, rules
from conformance.wires.devin import devin_pb2 as pb
from conformance.wires.devin.reply import DevinRenderer, render_error_response
from conformance.wires.devin.request import decode_chat_request, parse_prompt
from conformance.wires.upstream_request import UpstreamRequest


class Devin(Wire):
    """The Devin wire."""

    name = "devin"
    model = account.MODEL
    key_prefix = "devin-session-token$"
    provisional = True
    capabilities = (
        Can.SYSTEM_ROLE
        | Can.CALL_HISTORY
        | Can.CALL_IDS
        | Can.ERROR_RESULTS
        | Can.IMAGES
        | Can.RESULT_IMAGES
        | Can.SAMPLING
        | Can.TOKEN_LIMIT
        | Can.FULL_SCHEMAS
        | Can.CREDENTIAL
        | Can.REASONING
        | Can.SIGNED_REASONING
        | Can.PARTIAL_ARGUMENTS
        | Can.TERMINAL_RECORD
        | Can.LENGTH_STOP
        | Can.FILTER_STOP
        | Can.USAGE
        | Can.CACHE_USAGE
        | Can.CACHE_WRITE_USAGE
        | Can.KEEP_ALIVE
        | Can.QUOTA_ERROR
        | Can.END_AFTER_CALLS
        | Can.EXACT_NUMBERS
    )
    stop_reasons = answer.STOP_REASONS
    rules = rules.PROFILES

    def is_inference_request(self, request: Request) -> bool:
        return request.method == "POST" and request.path.endswith("/GetChatMessage")

    def parse_request(self, request: Request) -> UpstreamRequest:
        message = decode_chat_request(request.body) or pb.ChatRequest()
        return UpstreamRequest(
            request, message, parse_prompt(message), message.metadata.api_key or None
        )

    def render_reply(self, upstream_request: UpstreamRequest, reply: Reply) -> Canned:
        return DevinRenderer(upstream_request, reply).render_stream()

    def render_rejection(self, upstream_request: UpstreamRequest, refusal: Refusal) -> Canned:
        return render_error_response(refusal)

    def parse_response(self, body: bytes) -> Answer:
        return answer.parse_response(body)

    async def handle_auxiliary_request(self, stream: HttpStream) -> Canned | None:
        if stream.head.path.endswith(account.JWT_PATH):
            return account.build_jwt_response()
        if stream.head.path.endswith(account.CATALOG_PATH):
            return account.build_catalog_response(await stream.read_request())
        return None

    def format_body(self, data: bytes, *, from_gateway: bool) -> str:
        if data.startswith(b"\n"):  # the tag of field 1: a unary call, which has no frame
            message_class = pb.AccountRequest if from_gateway else pb.ModelConfigs
            return connect.format_message(data, message_class)
        return connect.format_frames(data, pb.ChatRequest if from_gateway else pb.ChatResponse)


WIRE = Devin()
