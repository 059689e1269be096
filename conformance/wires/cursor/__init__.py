"""Cursor's agent service: a duplex Connect stream, on HTTP/2 or as paired HTTP/1.1 requests."""

import asyncio
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from conformance.codecs import connect
from conformance.model.answer import Answer
from conformance.model.capabilities import Can
from conformance.model.http import Request
from conformance.model.http_stream import HttpStream
from conformance.model.script import Canned, Refusal, Reply
from conformance.wires.base import Wire
from conformance.wires.cursor import agent_pb2 as pb
from conformance.wires.cursor import rules
from conformance.wires.cursor.answer import parse_response
from conformance.wires.cursor.channel import Channel, handle_append, register_response_stream
from conformance.wires.cursor.reply import RunRenderer, encode_error_frame
from conformance.wires.cursor.request import parse_prompt
from conformance.wires.cursor.run import Run, parse_run
from conformance.wires.upstream_request import UpstreamRequest

RUN_PATH = "/agent.v1.AgentService/Run"
RUN_SSE = "/agent.v1.AgentService/RunSSE"
APPEND_PATH = "/aiserver.v1.BidiService/BidiAppend"
MODELS_PATH = "/agent.v1.AgentService/GetUsableModels"
NEW_MODEL = "composer-9"
# Per message. A gateway that returns no requested blob before this timeout violates rule CU1.
_READ_TIMEOUT_SECONDS = 8


class Cursor(Wire):
    """The Cursor wire."""

    name = "cursor"
    model = "composer-2"
    key_prefix = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJ3aXJlcHJvb2YifQ."  # its tokens are JWTs
    provisional = True
    is_duplex = True
    capabilities = (
        Can.SYSTEM_ROLE
        | Can.CALL_HISTORY
        | Can.CALL_IDS
        | Can.ERROR_RESULTS
        | Can.IMAGES
        | Can.RESULT_IMAGES
        | Can.FULL_SCHEMAS
        | Can.CREDENTIAL
        | Can.REASONING
        | Can.INTERLEAVED_CALLS
        | Can.TERMINAL_RECORD
        | Can.USAGE
        | Can.REASONING_USAGE
        | Can.KEEP_ALIVE
        | Can.QUOTA_ERROR
        | Can.OVERFLOW_ERROR
    )
    rules = rules.PROFILES

    def __init__(self) -> None:
        # Per key, the number of upcoming runs to leave unread for `Gateway.serve_auxiliary`.
        self.pending_rejection_counts: Counter[str | None] = Counter()
        # Per key, the last model list request. Gateways send it before any case starts.
        self.model_list_requests: dict[str | None, Request] = {}

    def is_inference_request(self, request: Request) -> bool:
        return request.method == "POST" and request.path.endswith((RUN_PATH, RUN_SSE))

    async def receive_request(self, stream: HttpStream) -> UpstreamRequest:
        if self.pending_rejection_counts[stream.head.bearer_token]:
            self.pending_rejection_counts[stream.head.bearer_token] -= 1
            return _build_upstream_request(stream.head, Run())
        if stream.head.path.endswith(RUN_SSE):
            await register_response_stream(stream)
        # Blobs are requested in the response body, so the head is sent before the script runs.
        headers = {"content-type": connect.STREAM_TYPE}
        stream.start_response(
            200, headers | (connect.GZIP_HEADERS if connect.accepts_gzip(stream.head) else {})
        )
        run, channel = Run(), Channel(stream)
        with suppress(TimeoutError):
            while not run.is_complete:
                async with asyncio.timeout(_READ_TIMEOUT_SECONDS):
                    payloads = await channel.read()
                if not payloads:
                    break
                await channel.send(
                    *(message for payload in payloads for message in run.process_message(payload))
                )
        return _build_upstream_request(replace(stream.head, body=bytes(stream.received_body)), run)

    def parse_request(self, request: Request) -> UpstreamRequest:
        return _build_upstream_request(request, parse_run(request.body))

    def render_reply(self, upstream_request: UpstreamRequest, reply: Reply) -> Canned:
        return RunRenderer(upstream_request, reply).render_stream()

    def render_rejection(self, upstream_request: UpstreamRequest, refusal: Refusal) -> Canned:
        headers = {"content-type": connect.STREAM_TYPE}
        return Canned(200, headers, [encode_error_frame(refusal.fault, refusal.message)])

    def parse_response(self, body: bytes) -> Answer:
        return parse_response(body)

    def is_inference_subrequest(self, request: Request) -> bool:
        return request.path.endswith(APPEND_PATH)

    async def handle_auxiliary_request(self, stream: HttpStream) -> Canned | None:
        if self.is_inference_subrequest(stream.head):
            return await handle_append(stream)
        if not stream.head.path.endswith(MODELS_PATH):
            return None
        self.model_list_requests[stream.head.bearer_token] = stream.head
        models = [pb.ModelDetails(id=name) for name in (self.model, NEW_MODEL)]
        return connect.build_unary_response(pb.Models(models=models))

    def format_body(self, data: bytes, *, from_gateway: bool) -> str:
        return connect.format_frames(data, pb.ClientMessage if from_gateway else pb.ServerMessage)


def _build_upstream_request(request: Request, run: Run) -> UpstreamRequest:
    return UpstreamRequest(request, run, parse_prompt(run), request.bearer_token)


WIRE = Cursor()
